"""The child process behind `Worker`: syncs on a schedule, on an edit, and when asked."""

import logging
import os
import pickle
import signal
import sys
import threading
from pathlib import Path

from docshell.config import Config
from docshell.logs import start_logs
from docshell.worker import messages
from ingest.scheduler import Scheduler
from ingest.sync import Syncer
from ingest.watch import watch
from store.errors import DocshellError

log = logging.getLogger("docshell.worker")


class Child:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._out = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self._lock = threading.Lock()
        self._said: str | None = None
        self._watching: tuple[list[Path], threading.Event] = ([], threading.Event())
        self.scheduler = Scheduler(self.sync, cron=config.sync.schedule)
        self.syncer = Syncer(
            config.data,
            self.fresh,
            notify=self.committed,
            progress=lambda done, total: self.send("progress", done, total),
            preview=lambda pages, chunks: self.send("preview", list(pages), dict(chunks)),
            say=log.info,
        )

    def send(self, *event: object) -> None:
        with self._lock:
            pickle.dump(event, self._out)
            self._out.flush()

    def fresh(self) -> Config:
        self.config = self.config.fresh()
        self.watch()
        return self.config

    def watch(self) -> None:
        folders = [Path(source.location) for source in self.config.sources if source.is_folder]
        paths = [*folders, self.config.file]
        if paths != self._watching[0]:
            self._watching[1].set()
            self._watching = (paths, threading.Event())
            arguments = (
                paths,
                self.scheduler.trigger,
                self._watching[1],
                [self.config.folder.path],
            )
            threading.Thread(target=watch, args=arguments, daemon=True).start()

    def committed(self) -> None:
        self.send("committed")
        if self.config.sync.notify:
            from docshell.site import notify

            notify(self.config, local=False)

    def sync(self) -> None:
        try:
            report = self.syncer.run()
        except Exception as error:
            if not isinstance(error, DocshellError):
                log.exception("The sync failed")
            self.send("failed", str(error) if str(error) != self._said or not self._said else "")
            self._said = str(error)
        else:
            changed = report.added or report.changed or report.removed
            self.send("synced", report.summary() if changed or self._said != "" else "")
            self._said = ""


def main() -> None:
    # Ctrl-C reaches the whole process group, and the server decides when this ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)
    inbox = messages(sys.stdin.buffer)
    child = Child(next(inbox))
    start_logs(child.config.server.log)
    child.watch()
    child.scheduler.start()
    for _ in inbox:
        child.scheduler.trigger()
    # The server is gone. A sync is safe to end at any point.
    os._exit(0)


if __name__ == "__main__":
    main()
