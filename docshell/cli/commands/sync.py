"""`docshell sync`."""

import json
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from docshell.cli.options import ConfigOption, JsonOption, SourceArgument
from docshell.terminal import inert, write
from store.errors import DocshellError

if TYPE_CHECKING:
    from docshell.config.loading import Config
    from ingest.report import SyncReport
    from ingest.sync import Syncer

log = logging.getLogger(__name__)


def sync(
    source: SourceArgument = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and write nothing.")
    ] = False,
    as_json: JsonOption = False,
    every: Annotated[
        float | None, typer.Option(metavar="S", help="Keep running, and sync every S seconds.")
    ] = None,
    cron: Annotated[
        str | None, typer.Option(metavar="EXPR", help="Keep running, on this cron schedule.")
    ] = None,
    force: Annotated[
        bool,
        typer.Option("--force", help="Accept mass removals, open moved pages, end a rollback."),
    ] = False,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check the content of every stored chunk too.")
    ] = False,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Embed everything anew while the old revision serves.")
    ] = False,
    config_file: ConfigOption = None,
) -> None:
    """Bring the store up to date with the sources."""
    from docshell.cli.progress import progress_bar
    from docshell.config.loading import load_config
    from ingest.sync import Syncer

    config = load_config(config_file, source, lenient=True)
    # A repeating sync applies these only until its first run succeeds.
    once = {"force": force, "rebuild": rebuild}
    repeats = every is not None or cron is not None
    last: SyncReport | None = None

    with progress_bar() as progress:
        syncer = Syncer(
            config.data, config.readable, lambda: notify(config), progress, say=log.info
        )

        def run() -> None:
            nonlocal last
            report = syncer.run(dry_run=dry_run, verify=verify, **once)
            once.clear()
            if not dry_run and not last:
                config.remember()
            _show(report, as_json, last)
            last = report

        if repeats:
            _repeat(run, syncer, every, cron)
        else:
            signal.signal(signal.SIGTERM, _unwind)
            run()


def notify(config: "Config") -> None:
    from docshell.server import discovery

    try:
        discovery.notify(config.readable())
    except DocshellError as error:
        log.warning(
            "Could not notify the servers, which will see the change when they poll. %s", error
        )


def _unwind(number: int, _: object) -> None:
    """Gives the lease back, unless a request hangs: then the alarm ends the process."""
    signal.alarm(5)
    sys.exit(128 + number)


def _repeat(
    run: Callable[[], None], syncer: "Syncer", every: float | None, cron: str | None
) -> None:
    from ingest.triggers.scheduler import Scheduler

    if cron is not None and not cron.strip():
        raise DocshellError('--cron is empty. Give a schedule, as in "*/10 * * * *".')
    scheduler, ending = Scheduler(run, every=every, cron=cron), threading.Event()
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, lambda *_: ending.set())
    scheduler.start()
    while not ending.wait(1):
        pass
    syncer.stop()
    if not scheduler.stop():
        # It is stuck in a download or the embedder, and a sync is safe to end at any point.
        sys.stdout.flush()
        os._exit(0)


def _show(report: "SyncReport", as_json: bool, last: "SyncReport | None") -> None:
    if as_json:
        write(sys.stdout, json.dumps(report.as_json()) + "\n")
    else:
        lines = [report.summary()]
        if report.dry_run:
            marked = zip("+~-", (report.added, report.changed, report.removed), strict=True)
            lines[:0] = [f"{mark} {path}" for mark, paths in marked for path in paths]
        write(sys.stdout, "".join(f"{line}\n" for line in lines))
    for note in report.troubles(last):
        log.warning("%s", inert(note))
    if not as_json:
        # Not on stderr, which cron would mail after every run.
        write(sys.stdout, f"{report.check_line()}\n")
