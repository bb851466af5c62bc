"""Embeddings from an OpenAI-compatible endpoint."""

import base64
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import httpx
import numpy as np
from tenacity import RetryCallState, Retrying, retry_if_exception_type
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from store.embedding.settings import EmbeddingSettings
from store.embedding.vectors import unit_rows
from store.errors import EmbeddingError

BATCH = 128
PARALLEL = 4
BATCH_SECONDS = 120.0
QUERY_SECONDS = 3.0
REST_SECONDS = 10.0
"""After a query times out, queries fail at once for this long, or until it is answered."""
ATTEMPTS = 4
RATE_LIMIT_ATTEMPTS = 9
"""Their waits add up to more than the minute over which most quotas are counted."""


class TransientFailure(EmbeddingError):
    """The same request may work later."""

    def __init__(self, message: str, *, status: int = 0, wait: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.wait = wait
        """The reply's Retry-After header."""


class Refused(EmbeddingError):
    """A smaller request may work. Servers disagree on the status for one that is too large."""


class EndpointEmbedder:
    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = settings
        base = httpx.URL(settings.base_url or "")
        self._url = base.copy_with(path=base.path.rstrip("/") + "/embeddings")
        self._name = f"The embedding endpoint {base.copy_with(userinfo=b'', query=None)}"
        self._client = httpx.Client()
        self._batch = BATCH
        self._resting_until = 0.0

    def documents(self, texts: Sequence[str]) -> np.ndarray:
        texts = [self._settings.document_prefix + text for text in texts]
        batches = [texts[n : n + self._batch] for n in range(0, len(texts), self._batch)]
        with ThreadPoolExecutor(PARALLEL) as pool:
            vectors = [vector for batch in pool.map(self._fitted, batches) for vector in batch]
        return unit_rows(vectors, self._name)

    def query(self, text: str) -> np.ndarray:
        """One short attempt, because someone is waiting and keyword results are at hand."""
        if time.monotonic() < self._resting_until:
            raise TransientFailure(
                f"{self._name} timed out a moment ago. Check that it is running."
            )
        reply: Future[list[np.ndarray]] = Future()

        def ask() -> None:
            try:
                reply.set_result(self._request([self._settings.query_prefix + text], BATCH_SECONDS))
                self._resting_until = 0
            except Exception as error:
                reply.set_exception(error)

        # The request outlives our wait: Ollama stops loading a model if its client hangs up.
        threading.Thread(target=ask, daemon=True).start()
        try:
            return unit_rows(reply.result(QUERY_SECONDS), self._name)[0]
        except TimeoutError:
            self._resting_until = time.monotonic() + REST_SECONDS
            raise TransientFailure(
                f"{self._name} is slow to answer (Timeout). It may be loading its model."
            ) from None

    def reads(self, text: str) -> float:
        """An endpoint does not show its vocabulary, so it is trusted with every script."""
        return 1.0

    def _fitted(self, texts: list[str], patient: bool = True) -> list[np.ndarray]:
        """Halves a batch until the endpoint takes it, and remembers the size.

        After retries that failed, the first half gets one try, so a dead endpoint is soon known.
        """
        retrying = Retrying(
            retry=retry_if_exception_type(TransientFailure), stop=_give_up, wait=_wait, reraise=True
        )
        try:
            if not patient:
                return self._request(texts, BATCH_SECONDS)
            return retrying(self._request, texts, BATCH_SECONDS)
        except (Refused, TransientFailure) as error:
            # Local servers tend to answer 500 when a batch overflows.
            if len(texts) == 1 or (isinstance(error, TransientFailure) and error.status != 500):
                raise
            waited = isinstance(error, TransientFailure)
        half = (len(texts) + 1) // 2
        vectors = self._fitted(texts[:half], not waited) + self._fitted(texts[half:])
        self._batch = min(self._batch, half)
        return vectors

    def _request(self, texts: list[str], seconds: float) -> list[np.ndarray]:
        # The official client asks for base64 too; a server that ignores this sends numbers.
        body = {"model": self._settings.model, "input": texts, "encoding_format": "base64"}
        try:
            reply = self._client.post(self._url, json=body, headers=self._key(), timeout=seconds)
        except httpx.HTTPError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise EmbeddingError(
                    f"{self._name} has a certificate that is not trusted. Export SSL_CERT_FILE."
                ) from error
            raise TransientFailure(
                f"{self._name} cannot be reached ({type(error).__name__}). "
                "Check that it is running, and [embedding] base_url."
            ) from error
        if not reply.is_success:
            raise self._failure(reply)
        try:
            items = sorted(reply.json()["data"], key=lambda item: item.get("index") or 0)
            vectors = [_decode(item["embedding"]) for item in items]
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise EmbeddingError(
                f"{self._name} did not answer with embeddings. Check [embedding] base_url."
            ) from error
        if len(vectors) != len(texts):
            raise EmbeddingError(
                f"{self._name} returned {len(vectors)} vectors for {len(texts)} texts. "
                "Check the model."
            )
        return vectors

    def _key(self) -> dict[str, str]:
        name = self._settings.api_key_env
        if not name:
            return {}
        key = os.environ.get(name, "").strip()
        if not key or not key.isascii():
            raise EmbeddingError(f"Set {name} to the key of the embedding endpoint.")
        return {"Authorization": f"Bearer {key}"}

    def _failure(self, reply: httpx.Response) -> EmbeddingError:
        status = reply.status_code
        if status in (401, 403):
            # The body is left out because some servers quote the key in it.
            return EmbeddingError(
                f"{self._name} refused the key ({status}). Check [embedding] api_key_env."
            )
        said = f"{self._name} answered {status}: {' '.join(reply.text[:200].split())}"
        if status in (408, 429) or status >= 500:
            wait = reply.headers.get("Retry-After", "")
            return TransientFailure(f"{said}. Try again later.", status=status, wait=wait)
        kind = Refused if status in (400, 413, 422) else EmbeddingError
        return kind(f"{said}. Check [embedding] model and base_url.")


def _decode(embedding: str | list[float]) -> np.ndarray:
    if isinstance(embedding, str):
        return np.frombuffer(base64.b64decode(embedding), "<f4")
    return np.array(embedding, np.float64)


def _error(state: RetryCallState) -> TransientFailure:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, TransientFailure)
    return error


def _give_up(state: RetryCallState) -> bool:
    limit = RATE_LIMIT_ATTEMPTS if _error(state).status == 429 else ATTEMPTS
    return state.attempt_number >= limit


def _wait(state: RetryCallState) -> float:
    try:
        return Retry(retry_after_max=60).parse_retry_after(_error(state).wait)
    except InvalidHeader:
        return min(60.0, 2.0**state.attempt_number / 4)
