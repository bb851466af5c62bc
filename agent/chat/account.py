"""One question's model calls, paid for from the site's tokens for the day."""

import asyncio
from typing import Protocol
from uuid import UUID

from agent.answer import Usage
from agent.errors import ChatError, NoAnswer

QUESTION_TOKENS = 10_000
"""Enough for the topic check and a first answer."""
WAIT_SECONDS = 5
SPENT = "No model wrote this answer, because today's limit on its use has been reached."


class DailyTokens(Protocol):
    async def reserve(
        self, anonymous: bool, more: int, has: int = 0, seconds: float = 0
    ) -> bool: ...

    def release(self, anonymous: bool, reserved: int) -> None: ...

    def count(self, anonymous: bool, usage: Usage, is_first: bool) -> None: ...

    async def save(self) -> None: ...


class TokensSpent(ChatError, NoAnswer):
    """As a ChatError it rests no model, and as a NoAnswer it ends the turn in passages."""

    CAUSE = "Today's tokens are used up: see [limits] tokens_per_day."
    notice = SPENT


class Account:
    """Tokens are reserved before each call, so that many questions cannot all spend the last."""

    def __init__(self, daily: DailyTokens, anonymous: bool) -> None:
        self._daily = daily
        self._anonymous = anonymous
        self._reserved = 0
        self._is_open: bool | None = None
        self._has_counted = False
        self._running: dict[UUID, Usage] = {}
        """The estimate for each call that has not ended."""
        self._lock = asyncio.Lock()

    async def open(self) -> bool:
        """Whether the question may go to a model."""
        async with self._lock:
            if self._is_open is None:
                self._is_open = await self._reserve(QUESTION_TOKENS, WAIT_SECONDS)
            return self._is_open

    async def begin_call(self, call: UUID, estimate: Usage) -> None:
        """Raises TokensSpent."""
        is_open = await self.open()
        async with self._lock:
            lacking = sum(map(_size, [estimate, *self._running.values()])) - self._reserved
            if not is_open or (lacking > 0 and not await self._reserve(lacking)):
                raise TokensSpent(TokensSpent.CAUSE)
            self._running[call] = estimate

    def estimate_of(self, call: UUID) -> Usage | None:
        return self._running.get(call)

    def end_call(self, call: UUID, used: Usage | None) -> None:
        """`used` is None for a call that the provider did not take."""
        if self._running.pop(call, None) and used:
            self._daily.count(self._anonymous, used, not self._has_counted)
            self._has_counted = True
            self._release(min(_size(used), self._reserved))

    async def aclose(self) -> None:
        """A call that was stopped is billed although it reports nothing, so its estimate counts."""
        for call, estimate in list(self._running.items()):
            self.end_call(call, estimate)
        if self._is_open:
            self._is_open = False
            self._release(self._reserved)
            await self._daily.save()

    async def _reserve(self, more: int, seconds: float = 0) -> bool:
        if granted := await self._daily.reserve(self._anonymous, more, self._reserved, seconds):
            self._reserved += more
        return granted

    def _release(self, tokens: int) -> None:
        self._reserved -= tokens
        self._daily.release(self._anonymous, tokens)


def _size(usage: Usage) -> int:
    return usage.input_tokens + usage.output_tokens
