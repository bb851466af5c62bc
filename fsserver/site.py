"""The snapshot being served, and its swap for the next one."""

import logging
import threading
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from pathlib import Path

from fsserver.search.search import search
from fsserver.snapshot.loader import load
from fsserver.snapshot.snapshot import Snapshot
from fsserver.snapshot.view import View, Views
from store.chunk import Chunk, digest
from store.errors import DocshellError
from store.page import Page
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
        self.problem: str | None = None
        """Why the last reload failed."""
        self.failure: str | None = None
        """Why the first sync left nothing to serve."""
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
            stored = self.snapshot if self.snapshot and self.snapshot.semantic else None
            try:
                snapshot = load(self.store, stored, self._cache)
            except DocshellError as error:
                self.problem = str(error)
                raise
            self.problem = None
            if snapshot and snapshot is not stored:
                self.serve(snapshot)
            return self.snapshot

    def preview(self, pages: Sequence[Page], chunks: Mapping[str, Chunk]) -> None:
        """Serve pages that the first sync is still embedding."""
        with self._lock:
            if not (self.snapshot and self.snapshot.semantic):
                revision = "preview-" + digest(*map(repr, pages))[:12]
                self.serve(Snapshot.of(revision, pages, chunks))

    def serve(self, snapshot: Snapshot) -> None:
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
