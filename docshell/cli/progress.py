"""The progress of embedding, on stderr."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)
LINE_SECONDS = 10


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A bar with the time left or, where stderr is no terminal, a line every ten seconds."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    terminal = sys.stderr.isatty()
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not terminal,
    )
    task = bar.add_task("Embedding", start=False)
    said = 0.0

    def update(done: int, total: int) -> None:
        nonlocal said
        if done >= total:
            said = 0.0
            bar.live.stop()
            return
        if not said:
            said = time.monotonic()
            bar.reset(task, total=total, completed=done)
            bar.start()
        bar.update(task, completed=done, total=total)
        left = bar.tasks[0].time_remaining
        if not terminal and left and time.monotonic() - said > LINE_SECONDS:
            said = time.monotonic()
            log.info("Embedded %d of %d chunks, about %d s left", done, total, left)

    try:
        yield update
    finally:
        bar.live.stop()
