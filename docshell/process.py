"""A quick start and a quick end for a command's process."""

import atexit
import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

START_SECONDS = 15
STARTING, RUNNING = 1_000_000, 20_000
"""How many new objects the collector waits for."""


def collect_less_at_first(seconds: float = START_SECONDS) -> threading.Timer:
    """Imports and a large tree are a million objects and no garbage, and looking for some took a
    fifth of a start. A command that runs for long does leave garbage.
    """

    def as_usual() -> None:
        # This makes every object old at once, where collections would take two passes over each.
        gc.freeze()
        gc.unfreeze()
        gc.set_threshold(RUNNING)

    gc.set_threshold(STARTING)
    timer = threading.Timer(seconds, as_usual)
    timer.daemon = True
    timer.start()
    return timer


@contextmanager
def quick_exit() -> Iterator[None]:
    """After a SystemExit from within, the process ends without taking the interpreter apart.

    That takes a second, and a native thread that calls Python meanwhile can crash it. Threads are
    still waited for, exit handlers run, and the standard streams are flushed.
    """
    try:
        yield
    except SystemExit as ending:
        # Python prints any other code, and then exits with 1.
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        atexit.register(_leave, status)
        raise


def _leave(status: int) -> None:
    """The last handler to be registered runs first, so it has to run the others."""
    atexit.unregister(_leave)
    atexit._run_exitfuncs()
    try:
        for stream in filter(None, [sys.stdout, sys.stderr]):
            stream.flush()
    except (OSError, ValueError):
        return  # The usual exit reports it.
    os._exit(status)
