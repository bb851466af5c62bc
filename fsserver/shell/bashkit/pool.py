"""Worker processes, started on demand and kept for the next call."""

import marshal
import socket
import subprocess
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

from fsserver.shell import limits
from fsserver.shell.core.call import ShellCall
from fsserver.shell.limits import LimitError

KEPT = 4
POLL_SECONDS = 0.05
USES = 2000
"""A worker is replaced after this many scripts, so that nothing can build up in it."""
START = (
    "import sys; sys.path[:] = sys.argv[1:]; import fsserver.shell.bashkit.worker as w; w.main()"
)


def _end(process: "subprocess.Popen[bytes]", connection: Connection) -> None:
    process.kill()
    process.wait()
    connection.close()


class InterpreterProcess:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-I", "-X", "utf8", "-c", START, *sys.path],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={},
                start_new_session=True,
            )
            self._connection = Connection(ours.detach())
        self.end = weakref.finalize(self, _end, self.process, self._connection)
        self.uses = 0

    def exchange(self, call: ShellCall, message: Any) -> Any:
        """Sends a message and waits for the next one, until the call ends."""
        try:
            self._connection.send_bytes(marshal.dumps(message))
            while not self._connection.poll(min(call.time_left(), POLL_SECONDS)):
                pass
            return marshal.loads(self._connection.recv_bytes(2 * limits.COLLECTED_BYTES))
        except (EOFError, OSError):
            raise LimitError(
                f"stopped at the limit of memory ({limits.WORKER_BYTES // 2**20} MB) or of depth."
            ) from None


_idle: list[InterpreterProcess] = []


def _take() -> InterpreterProcess:
    with suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None:
            worker.end()
        return worker
    return InterpreterProcess()


@contextmanager
def borrow() -> Iterator[InterpreterProcess]:
    worker = _take()
    try:
        yield worker
    except BaseException:
        worker.end()
        raise
    worker.uses += 1
    if worker.uses < USES and len(_idle) < KEPT:
        _idle.append(worker)
    else:
        worker.end()
