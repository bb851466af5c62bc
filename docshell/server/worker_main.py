"""The child process behind `SyncWorker`: syncs on a schedule, on an edit, and when asked."""

import logging
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

from docshell.config.loading import Config
from docshell.logs import start_logs
from docshell.process import collect_less_at_first
from docshell.server.discovery import notify
from docshell.server.worker import messages
from ingest.report import SyncReport
from ingest.sources.above import configs_near
from ingest.sources.location import kind
from ingest.status import Stopped
from ingest.sync import Syncer
from ingest.triggers.scheduler import Scheduler
from ingest.triggers.watch import watch
from store.errors import DocshellError

log = logging.getLogger("docshell.worker")


class WorkerProcess:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._clock = Scheduler(self.sync_all, cron=config.sync.schedule)
        # Whatever a library prints must not reach the pipe.
        self._out = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self._lock = threading.RLock()
        self._last: SyncReport | None = None
        self._watching: tuple[list[Path], threading.Event] = ([], threading.Event())
        self._fetch_due = True
        self._runs = Scheduler(self._sync)
        self._syncer = Syncer(
            config.data,
            self._fresh,
            notify=self._committed,
            progress=lambda done, total: self._send("progress", done, total),
            preview=lambda pages, chunks: self._send("preview", list(pages), dict(chunks)),
            say=log.info,
            enforced=lambda: self._send("enforced"),
            hide=lambda restrictions: self._send("hide", restrictions),
        )

    def start(self) -> None:
        self._watch()
        self._runs.start()
        self._clock.start()

    def sync_all(self) -> None:
        """An edit in a folder, by contrast, does not fetch the git and web sources again."""
        self._fetch_due = True
        self._runs.trigger()

    def end(self) -> None:
        """A sync is safe to end at any point. The wait only lets it give its lease back."""
        self._syncer.stop()
        self._runs.stop(wait=2)
        os._exit(0)

    def _sync(self) -> None:
        local, self._fetch_due = not self._fetch_due, False
        self._send("started")
        try:
            report = self._syncer.run(local=local)
        except Stopped:
            return
        except Exception as error:
            if not isinstance(error, DocshellError):
                log.exception("The sync failed")
            self._send("failed", str(error) or type(error).__name__)
        else:
            changed = report.added or report.changed or report.removed
            news = [report.summary()] if changed or not self._last else []
            self._send("synced", [*news, *report.notes(self._last)])
            self._last = report

    def _fresh(self) -> Config:
        with self._lock:
            self.config = self.config.readable()
            self._watch()
            return self.config

    def _watch(self) -> None:
        folders = [source for source in self.config.sources if kind(source) == "folder"]
        tops = {Path(each.location, root) for each in folders for root in ("", each.root or "")}
        above = {file for each in folders for file in configs_near(Path(each.location))}
        paths = [*sorted(tops | above), *self.config.files]
        if paths != self._watching[0]:
            self._watching[1].set()
            self._watching = (paths, threading.Event())
            arguments = (paths, self._runs.trigger, self._watching[1], [self.config.folder.path])
            threading.Thread(target=watch, args=arguments, daemon=True).start()

    def _committed(self) -> None:
        self._send("committed")
        if self.config.sync.notify:
            notify(self.config, local=False)

    def _send(self, *event: object) -> None:
        with self._lock, suppress(BrokenPipeError):
            pickle.dump(event, self._out)
            self._out.flush()


def main() -> None:
    # Ctrl-C reaches the whole process group, and the server decides when this ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(10)
    collect_less_at_first()
    inbox = messages(sys.stdin.buffer)
    config = next(inbox)
    try:
        child = WorkerProcess(config)
    except DocshellError as error:
        pickle.dump(("failed", str(error)), sys.stdout.buffer)
        return
    signal.signal(signal.SIGTERM, lambda *_: child.end())
    start_logs(child.config.server.log)
    child.start()
    for _ in inbox:
        child.sync_all()
    child.end()


if __name__ == "__main__":
    main()
