"""Counts the terms of many batches in a second process, while this one reads the next batch."""

import gc
import logging
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

from fsserver.snapshot.index.terms import TermCounts, Vocabulary, count_terms

log = logging.getLogger(__name__)

WORTH_A_PROCESS = 30_000
"""Fewer texts are counted before a process has started."""
PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as c; c.main()"


@contextmanager
def term_counter(total: int) -> Iterator[Callable[[Sequence[str]], Future[TermCounts]]]:
    """For so many texts in all. If the process fails, this one counts the rest itself."""
    vocabulary, child = Vocabulary(), None

    def count(texts: Sequence[str]) -> TermCounts:
        nonlocal child
        if child and child.stdin and child.stdout:
            try:
                pickle.dump(texts, child.stdin)
                child.stdin.flush()
                return pickle.load(child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                log.debug("The process that counts terms has failed: %r", error)
                child = None
        return count_terms(texts, vocabulary)

    with ExitStack() as stack:
        if total >= WORTH_A_PROCESS:
            with suppress(OSError):
                child = stack.enter_context(_process())
        thread = stack.enter_context(ThreadPoolExecutor(1, "terms"))
        yield lambda texts: thread.submit(count, texts)


@contextmanager
def _process() -> Iterator["subprocess.Popen[bytes]"]:
    command = [sys.executable, "-I", "-c", PROGRAM, *sys.path]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    try:
        yield child
    finally:
        child.kill()
        child.communicate()


def main() -> None:
    # Ctrl-C reaches the whole process group. This process ends when its pipes are closed.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    vocabulary = Vocabulary()
    with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
        while True:
            pickle.dump(count_terms(pickle.load(sys.stdin.buffer), vocabulary), sys.stdout.buffer)
            sys.stdout.buffer.flush()
