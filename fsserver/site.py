"""The snapshot being served, and its swap for the next one."""

import logging
import threading
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from fsserver.search.search import search
from fsserver.snapshot.loader import load
from fsserver.snapshot.snapshot import Snapshot
from fsserver.snapshot.view import View, Views
from store.chunk import Chunk, digest
from store.errors import DocshellError
from store.page import Access, Page
from store.status import Status, now
from store.store import Store

log = logging.getLogger(__name__)
NOTHING_STORED = "No docs are stored yet. Run `docshell sync SOURCE` first."


class NotReady(DocshellError):
    """There is no snapshot to answer from."""


class LiveSite:
    def __init__(self, store: Store, cache: Path | None = None) -> None:
        self.store = store
        self._views: Views | None = None
        self.progress: tuple[int, int] | None = None
        """Chunks embedded and chunks to embed, while a sync of our own runs."""
        self.sync_began: float | None = None
        """When a sync of our own was asked for or began, until it ends."""
        self.problem: str | None = None
        """Why the last reload failed."""
        self.failure: str | None = None
        """Why the first sync left nothing to serve."""
        self.sync_error: dict[str, str] | None = None
        """The last failure of our own worker, which the store may have been unable to note."""
        self._restrictions: Mapping[str, Access] = {}
        self._loaded: Snapshot | None = None
        """The snapshot before those restrictions."""
        self.settled = threading.Event()
        """Set once there is a snapshot, or none is on its way."""
        self._cache = cache
        self._lock = threading.Lock()

    @property
    def snapshot(self) -> Snapshot | None:
        return self._views.snapshot if self._views else None

    def current(self, wait: float = 0) -> Snapshot:
        return self.view(wait=wait).snapshot

    def view(self, groups: Set[str] = frozenset(), wait: float = 0) -> View:
        self.settled.wait(wait)
        if self._views:
            return self._views.of(groups)
        if not self.settled.is_set():
            raise NotReady("The docs are still loading. Try again in a moment.")
        raise NotReady(self.problem or self.failure or NOTHING_STORED)

    def reload(self) -> Snapshot | None:
        """Serve the head. On failure the old snapshot stays."""
        with self._lock:
            stored = self._loaded if self._loaded and self._loaded.semantic else None
            try:
                load(self.store, stored, self._cache, self._serve_head)
            except DocshellError as error:
                self.problem = str(error)
                raise
            self.problem = None
            return self.snapshot

    def _serve_head(self, snapshot: Snapshot) -> None:
        self.problem = None
        self.serve(snapshot)

    def preview(self, pages: Sequence[Page], chunks: Mapping[str, Chunk]) -> None:
        """Serve pages that the first sync is still embedding."""
        with self._lock:
            if not (self.snapshot and self.snapshot.semantic):
                revision = "preview-" + digest(*map(repr, pages))[:12]
                self.serve(Snapshot.of(revision, pages, chunks))

    def restrict(self, restrictions: Mapping[str, Access]) -> None:
        """Hide pages by ourselves, while the store cannot take the change. Empty ends it."""
        with self._lock:
            if restrictions != self._restrictions:
                self._restrictions = restrictions
                if self._loaded:
                    self.serve(self._loaded)

    def last_sync(self) -> Status:
        """As the store has it, with the failures that only this server knows of."""
        try:
            status, problem = self.store.board.read(), self.problem
        except DocshellError as error:
            status, problem = Status(), str(error)
        own = self.sync_error
        if own and own["time"] < (status.last_success or ""):
            own = None  # Another process has synced since.
        unloaded = {"time": now(), "message": problem} if problem else None
        return structs.replace(status, last_error=own or status.last_error or unloaded)

    def serve(self, snapshot: Snapshot) -> None:
        self._loaded = snapshot
        if more := self._restrictions:
            pages = tuple(
                replace(page, access=page.access + more[page.path]) if page.path in more else page
                for page in snapshot.pages
            )
            # Caches go by the revision, so other access needs another name.
            revision = f"{snapshot.revision}-{digest(repr(more))[:6]}"
            snapshot = replace(snapshot, revision=revision, pages=pages)
        views = Views(snapshot)
        views.of()  # Built before the swap, so that no request waits for the public view.
        self._views = views
        self.failure = None
        self.settled.set()
        log.debug("Serving revision %s", snapshot.revision)

    def warm(self) -> None:
        """Load now what the first search would otherwise wait for."""
        with suppress(DocshellError):
            snapshot = self.current()
            # An endpoint has nothing to load, and bills for the call.
            remote = snapshot.embedding and snapshot.embedding.base_url
            search(self.view(), "warm", mode="keyword" if remote else "hybrid")

    def refresh(self) -> None:
        """A reload that logs its failure, once for each cause."""
        before = self.problem
        try:
            self.reload()
        except DocshellError as error:
            if str(error) != before:
                log.warning("%s", error)
        except Exception:
            log.exception("The reload failed")

    @contextmanager
    def following(self, seconds: float, after: threading.Event | None) -> Iterator[None]:
        """Load the head and poll for the next. A sync of our own says when to start, by `after`."""
        stop = threading.Event()

        def follow() -> None:
            while after and not after.wait(0.1):
                if stop.is_set():
                    return
            self.refresh()
            if not after:
                self.settled.set()
            while not stop.wait(seconds):
                self.refresh()

        thread = threading.Thread(target=follow, name="poll", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join(5)
