"""Keeps a heavy command from starving the other threads of the GIL.

A thread that lets the GIL go, as every NumPy and RE2 call does, waits 5 ms to get it back from one
that computes in Python. So one heavy command would make a grep of 2 ms take seconds.
"""

import time

HEAVY = 0.25
"""Seconds of processor time after which a call gives way."""
TURN, PAUSE = 0.001, 0.004


class CpuThrottle:
    def __init__(self) -> None:
        self._start = time.thread_time()
        self._others = 0.0
        self.due = time.monotonic() + HEAVY

    def give_way(self) -> None:
        """Pauses a heavy call, for longer if another thread has run since the last time."""
        own = time.thread_time()
        if own - self._start > HEAVY:
            time.sleep(0)
            before, self._others = self._others, time.process_time() - time.thread_time()
            if self._others - before > TURN / 20:
                time.sleep(PAUSE)
        self.due = time.monotonic() + TURN
