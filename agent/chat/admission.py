"""What a question must pass before any model, trace or log sees it."""

import math
import time
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from agent.errors import ChatError
from agent.redact import redact


class TooManyQuestions(ChatError):
    def __init__(self, limit: int, wait: int, what: str) -> None:
        super().__init__(f"The limit is {limit} {what} a minute. Ask again in {wait} s.", 429)
        self.wait = wait


def admit(message: str, limit: int) -> str:
    """The message without its secrets."""
    if len(message) > limit:
        raise ChatError(
            f"The message is too long: {len(message):,} characters, and the limit is {limit:,}. "
            "Shorten it.",
            413,
        )
    if not message.strip():
        raise ChatError("The message is empty. Ask a question.", 422)
    return redact(message.replace("\0", "").encode(errors="replace").decode().strip())


class RateLimit:
    """At most `limit` questions in any minute for each asker; 0 means no limit."""

    def __init__(
        self, limit: int, clock: Callable[[], float] = time.monotonic, what: str = "questions"
    ) -> None:
        self._limit, self._what = limit, what
        self._clock = clock
        self._asked: OrderedDict[str, deque[float]] = OrderedDict()

    def count(self, asker: str) -> None:
        if not self._limit:
            return
        now = self._clock()
        while self._asked and next(iter(self._asked.values()))[-1] <= now - 60:
            self._asked.popitem(last=False)
        times = self._asked.setdefault(asker, deque(maxlen=self._limit))
        if len(times) == self._limit and times[0] > now - 60:
            raise TooManyQuestions(self._limit, math.ceil(times[0] + 60 - now), self._what)
        times.append(now)
        self._asked.move_to_end(asker)


class AtOnce:
    """At most `limit` at a time for each asker."""

    def __init__(self, limit: int, what: str) -> None:
        self._limit, self._what = limit, what
        self._held = Counter[str]()

    @contextmanager
    def hold(self, asker: str) -> Iterator[None]:
        if self._held[asker] >= self._limit:
            raise ChatError(f"The limit is {self._limit} {self._what} at once. Wait for one.", 429)
        self._held[asker] += 1
        try:
            yield
        finally:
            self._held -= Counter([asker])
