"""The sync worker of a server. It runs in a child process, so that requests never wait for it."""

import logging
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import IO, TYPE_CHECKING, Any

from docshell.config.loading import Config
from docshell.terminal import inert
from store.status import now

if TYPE_CHECKING:
    from fsserver.site import LiveSite

log = logging.getLogger(__name__)
RESTART_SECONDS = 3


class SyncWorker:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.on_progress: Callable[[int, int], None] = lambda done, total: None
        self._child: subprocess.Popen[bytes] | None = None
        self.enforced = threading.Event()
        """Set once the head is under the config's access rules, which may be newer than it."""
        self._failure: str | None = None
        self._has_previewed = False
        """Whether the run under way has sent a preview."""
        self._stopped = threading.Event()

    @classmethod
    def of(cls, config: Config) -> "SyncWorker | None":
        """None for a server that only reads what other machines sync."""
        return cls(config) if config.sources and not config.server.docs_url else None

    def spawn(self) -> "subprocess.Popen[bytes]":
        """Start the child unless it runs. Called early, it renders while the server imports."""
        if not self._child or self._child.poll() is not None:
            # -P keeps the working folder, which may be someone's docs repo, off the import path.
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "docshell.server.worker_main"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            self._send(self.config)
        return self._child

    def start_sync(self) -> None:
        self._send("sync")

    @contextmanager
    def feeding(self, site: "LiveSite") -> Iterator[None]:
        thread = threading.Thread(target=self._supervise, args=[site], name="worker", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self.stop()
            thread.join(5)

    def stop(self) -> None:
        self._stopped.set()
        if self._child:
            self._child.terminate()
            try:
                self._child.wait(3)
            except subprocess.TimeoutExpired:
                self._child.kill()
                self._child.wait()

    def _send(self, message: object) -> None:
        if self._child and self._child.stdin:
            with suppress(BrokenPipeError):
                self._child.stdin.write(pickle.dumps(message))
                self._child.stdin.flush()

    def _supervise(self, site: "LiveSite") -> None:
        while not self._stopped.is_set():
            child = self.spawn()
            for event, *details in messages(child.stdout):
                self._handle(site, event, details)
                del details  # A preview is large, and must not stay until the next message.
            # Status 0 means that it has said why it cannot run.
            if child.wait() == 0 and self._failure:
                return
            if not self._stopped.is_set():
                reason = f"The sync worker ended with status {child.returncode}. Starting it again."
                self._ended(site, reason)
                self._stopped.wait(RESTART_SECONDS)

    def _handle(self, site: "LiveSite", event: str, details: list[Any]) -> None:
        match event:
            case "started":
                site.sync_began = time.time()
            case "preview":
                site.preview(*details)
                self._has_previewed = True
            case "hide":
                site.restrict(*details)
            case "committed":
                site.refresh()
            case "enforced":
                self.enforced.set()
            case "progress":
                site.progress = (details[0], details[1])
                self.on_progress(*details)
            case "synced":
                self._ended(site, None)
                for line in details[0]:
                    log.info("%s", inert(line))
            case "failed":
                self._ended(site, details[0])

    def _ended(self, site: "LiveSite", failure: str | None) -> None:
        self.enforced.set()
        site.progress = None
        self.on_progress(0, 0)
        site.refresh()
        site.sync_error = {"time": now(), "message": failure} if failure else None
        if not failure and not site.problem:
            site.restrict({})
        if failure and site.snapshot and not self._has_previewed:
            site.preview([], {})  # The preview of an earlier run may show what is hidden by now.
        self._has_previewed = False
        if failure and not site.snapshot:
            site.failure = failure
        elif failure and failure != self._failure:
            log.error("%s", inert(failure))
        self._failure = failure
        site.sync_began = None
        site.settled.set()


@contextmanager
def kept_current(config: Config, site: "LiveSite", worker: SyncWorker | None) -> Iterator[None]:
    with (
        site.following(config.server.poll, worker.enforced if worker else None),
        worker.feeding(site) if worker else nullcontext(),
    ):
        yield


def messages(pipe: IO[bytes] | None) -> Iterator[Any]:
    """What the other process sends, until it ends."""
    with suppress(EOFError, pickle.UnpicklingError):
        while pipe:
            yield pickle.load(pipe)
