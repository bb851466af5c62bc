"""Records in an OpenSearch cluster: an index a collection, a document a record."""

import logging
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence, Set
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from store.backends.records import Record, batches
from store.errors import StoreError
from store.settings import StoreSettings

BATCH = 300
"""Records in one request, which keeps it under the 10 MB that small managed nodes accept."""
_NO_INDEX = "index_not_found_exception"
# Records are only ever read by id, so no field is indexed, and no k-NN plugin is needed.
_INDEX = {
    "settings": {"number_of_shards": 1, "auto_expand_replicas": "0-1"},
    "mappings": {"enabled": False},
}


class OpenSearch:
    def __init__(self, settings: StoreSettings) -> None:
        try:
            import opensearchpy
        except ImportError as error:
            raise StoreError(
                "The OpenSearch store is an extra. Run: pip install 'docshell[opensearch]'"
            ) from error
        if not settings.url:
            raise StoreError('The OpenSearch store needs [store] url, as in "https://host:9200".')
        # The client logs a traceback for every failure, and each is raised as well.
        logging.getLogger("opensearch").setLevel(logging.ERROR)
        self._library = opensearchpy
        self._prefix = f"{settings.prefix}."
        self._place = urlsplit(settings.url).netloc.rpartition("@")[2]
        self._client: Any = opensearchpy.OpenSearch(
            settings.url,
            timeout=settings.timeout_seconds,
            max_retries=1,
            pool_maxsize=8,  # a sync, its lease and the poll call at once
            headers=_authorization(settings.key()),
        )

    def session(self) -> AbstractContextManager[object]:
        return nullcontext()

    def collections(self) -> list[str]:
        with self._calling():
            names = self._client.indices.get_alias(index=f"{self._prefix}*")
        return [name.removeprefix(self._prefix) for name in names]

    def drop(self, collection: str) -> None:
        with self._calling():
            self._client.indices.delete(index=self._prefix + collection, ignore_unavailable=True)

    def ids(self, collection: str) -> Set[str]:
        index = self._prefix + collection
        with self._calling():
            # Unlike a read by id, a search sees only what was written before the last refresh.
            try:
                refreshed = self._client.indices.refresh(index=index)
            except self._library.NotFoundError as error:
                if error.error == _NO_INDEX:  # and not the 404 of some other server
                    return set()
                raise
            if refreshed["_shards"]["failed"]:
                raise self._failure(f"a shard of {index} cannot be refreshed")
            hits = self._library.helpers.scan(
                self._client,
                {"_source": False},
                index=index,
                size=10_000,
                preference="_primary",
                allow_partial_search_results=False,
            )
            with closing(hits):
                return {hit["_id"] for hit in hits}

    def get(self, collection: str, ids: Sequence[str]) -> dict[str, Record]:
        found = self._read(collection, ids, "text,note")
        return {doc["_id"]: Record(doc["_id"], **doc["_source"]) for doc in found}

    def vectors(
        self, collection: str, ids: Sequence[str], verify: bool = False
    ) -> dict[str, np.ndarray]:
        return {
            doc["_id"]: np.frombuffer(b64decode(doc["_source"]["vector"]), "<f4")
            for doc in self._read(collection, ids, "vector")
        }

    def put(
        self,
        collection: str,
        records: Sequence[Record],
        epoch: int,
        vectors: np.ndarray | None = None,
    ) -> None:
        rows: Any = [()] * len(records) if vectors is None else vectors
        if records:
            self._create(collection)
        for some in batches(list(zip(records, rows, strict=True)), BATCH):
            lines = []
            for record, vector in some:
                lines += [{"index": {"_id": record.id}}, _document(record, epoch, vector)]
            self._bulk(collection, lines)

    def add(self, collection: str, record: Record, epoch: int) -> None:
        self._create(collection)
        lines = [{"create": {"_id": record.id}}, _document(record, epoch)]
        self._bulk(collection, lines, allow=(409,))

    def delete(self, collection: str, ids: Sequence[str], epoch: int) -> None:
        for some in batches(ids, BATCH):
            # A record written again since it was read has a new sequence number, and stays.
            lines = [
                {
                    "delete": {
                        "_id": doc["_id"],
                        "if_seq_no": doc["_seq_no"],
                        "if_primary_term": doc["_primary_term"],
                    }
                }
                for doc in self._read(collection, some, "epoch")
                if doc["_source"]["epoch"] <= epoch
            ]
            if lines:
                self._bulk(collection, lines, allow=(404, 409))

    def _create(self, collection: str) -> None:
        index = self._prefix + collection
        with self._calling():
            if not self._client.indices.exists(index=index):
                reply = self._client.indices.create(index=index, body=_INDEX, ignore=400)
                error = reply.get("error")
                if error and error["type"] != "resource_already_exists_exception":
                    raise self._failure(error["reason"])

    def _read(self, collection: str, ids: Sequence[str], fields: str) -> Iterator[dict[str, Any]]:
        for some in batches(ids, BATCH):
            with self._calling():
                reply = self._client.mget(
                    index=self._prefix + collection,
                    body={"ids": list(some)},
                    _source_includes=fields,
                    preference="_primary",  # a replica may lag
                )
            for doc in reply["docs"]:
                # The reply is a success even when a shard is down. That is not "no such record".
                if "error" in doc and doc["error"]["type"] != _NO_INDEX:
                    raise self._failure(doc["error"]["reason"])
                if doc.get("found"):
                    yield doc

    def _bulk(self, collection: str, lines: Sequence[object], allow: Sequence[int] = ()) -> None:
        with self._calling():
            reply = self._client.bulk(index=self._prefix + collection, body=lines)
        for item in reply["items"]:
            (result,) = item.values()
            if "error" in result and result["status"] not in allow:
                raise self._failure(result["error"]["reason"])

    @contextmanager
    def _calling(self) -> Iterator[None]:
        errors = self._library.exceptions
        try:
            yield
        except (errors.AuthenticationException, errors.AuthorizationException) as error:
            raise self._failure(
                f"status {error.status_code}",
                f"Set [store] api_key_env to a user:password with access to {self._prefix}*.",
            ) from error
        except errors.SSLError as error:
            raise self._failure(
                error.error, "Check the URL's scheme, or name the cluster's CA in SSL_CERT_FILE."
            ) from error
        except errors.ConnectionError as error:
            raise self._failure("no answer", "Check [store] url, and that it runs.") from error
        except (errors.OpenSearchException, errors.ImproperlyConfigured) as error:
            raise self._failure(str(error)) from error

    def _failure(
        self, cause: str, fix: str = "Check [store] url and the cluster's health."
    ) -> StoreError:
        cause = " ".join(str(cause).split())[:200].rstrip(".")
        return StoreError(f"OpenSearch at {self._place} failed: {cause}. {fix}")


def _document(record: Record, epoch: int, vector: Any = ()) -> dict[str, object]:
    packed = b64encode(np.asarray(vector, "<f4").tobytes()).decode()
    return {"text": record.text, "note": record.note, "epoch": epoch, "vector": packed}


def _authorization(key: str) -> dict[str, str]:
    value = f"Basic {b64encode(key.encode()).decode()}" if ":" in key else f"Bearer {key}"
    return {"authorization": value} if key else {}
