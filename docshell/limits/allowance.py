"""Decides whether there are tokens left today, and counts those that are used."""

import asyncio
import logging
import math
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import UTC, datetime

from agent.answer import Usage
from agent.errors import ChatError
from agent.spending import tokens
from docshell.limits.ledger import Ledger
from docshell.limits.tally import Tally
from fsserver.http.tokens import ANONYMOUS
from store.errors import DocshellError

log = logging.getLogger(__name__)

ANONYMOUS_SHARE = 0.5
MAX_AGE = 1.0
"""Seconds for which a server goes by its copy of the other servers' tallies."""
PATIENCE = 1.0
"""Seconds that a request waits for the ledger."""
RETRY_SECONDS = 0.1


def utc_day() -> str:
    return datetime.now(UTC).date().isoformat()


class Allowance:
    """Thread-safe. While the ledger fails, its last copy stands and this process counts on."""

    def __init__(self, limit: int, ledger: Ledger, today: Callable[[], str] = utc_day) -> None:
        self.limit = limit
        self.ledger = ledger
        self.failure: str | None = None
        """Why the ledger cannot be read or written."""
        self._today = today
        self._process = secrets.token_hex(8)
        self._own: dict[str, Tally] = {}
        self._reserved = Tally()
        self._written: dict[str, Tally] = {}
        self._others: dict[str, Tally] = {}
        self._read_at = -math.inf
        self._logged: tuple[str, str] | None = None
        self._lock = threading.RLock()
        self._exchanger = ThreadPoolExecutor(1, "ledger")
        self._exchange: Future[None] | None = None

    async def reserve(self, anonymous: bool, more: int, has: int = 0, seconds: float = 0) -> bool:
        """Sets `more` tokens aside for a question that already `has` some, if any are left.

        While other questions have reserved all that is left, it waits `seconds` for them to end.
        """
        deadline = time.monotonic() + seconds
        while not await self._try_to_reserve(anonymous, more, has):
            if self.is_spent(anonymous) or time.monotonic() >= deadline:
                return False
            await asyncio.sleep(RETRY_SECONDS)
        return True

    def release(self, anonymous: bool, reserved: int) -> None:
        with self._lock:
            self._reserved += _reservation(anonymous, -reserved)
        self._start_exchange()

    def count(self, anonymous: bool, usage: Usage, is_first: bool) -> None:
        """`is_first` says that these are a question's first calls."""
        used = Tally(
            questions=int(is_first),
            model_calls=usage.model_calls,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cost=usage.cost or 0,
            unpriced_calls=usage.model_calls if usage.cost is None else 0,
        )
        self._add(anonymous, used)

    def pay_for_embedding(self, share: str, text: str) -> bool:
        """Blocks. Counts the text, unless the tokens are spent."""
        anonymous = share.startswith(ANONYMOUS)
        self.today()
        with self._lock:
            if self.is_spent(anonymous):
                return False
            self._add(anonymous, Tally(embedding_tokens=tokens(text) + 1))
        return True

    async def save(self) -> None:
        """Waits a moment for the ledger to have all that was counted, and to be read again."""
        exchange = self._start_exchange()
        if not self.failure:
            await asyncio.wait([asyncio.wrap_future(exchange)], timeout=PATIENCE)

    def today(self) -> Tally:
        """Blocks for a moment if the copy of the ledger is old."""
        if time.monotonic() - self._read_at > MAX_AGE:
            wait([self._start_exchange()], 0 if self.failure else PATIENCE)
            self._log_if_spent()
        return self._total()

    def is_spent(self, anonymous: bool) -> bool:
        total = self._total()
        return not self._fits(anonymous, total.tokens, total.anonymous_tokens)

    def spent_warning(self) -> str | None:
        if not self.is_spent(anonymous=True):
            return None
        cause = (
            f"Today's {self.limit:,} tokens are used up. Until midnight UTC, all"
            if self.is_spent(anonymous=False)
            else f"Anonymous callers have used their half of today's {self.limit:,} tokens. "
            "Until midnight UTC, their"
        )
        return (
            f"{cause} questions get passages, and no query goes to an embedding endpoint. "
            "To allow more, raise [limits] tokens_per_day and restart."
        )

    def close(self) -> None:
        """Blocks while the last tally is written."""
        self._exchanger.submit(self.ledger.close).result()

    async def _try_to_reserve(self, anonymous: bool, more: int, has: int) -> bool:
        # Write first and read after: of two servers that reserve at once, one sees the other.
        with self._lock:
            if is_reserved := self._has_room(anonymous, has):
                self._reserved += _reservation(anonymous, more)
            own = self._reserved
        granted = False
        try:
            if self.limit:
                await self.save()
            self._log_if_spent()
            # Questions of this process that came later have already made room for this one.
            granted = is_reserved and self._has_room(anonymous, has + more, own)
            return granted
        finally:
            if is_reserved and not granted:
                self.release(anonymous, more)

    def _has_room(self, anonymous: bool, has: int, reserved_here: Tally | None = None) -> bool:
        total = self._total() + (reserved_here or self._reserved) + _reservation(anonymous, -has)
        by_anonymous = total.anonymous_tokens + total.anonymous_reserved
        return self._fits(anonymous, total.tokens + total.reserved, by_anonymous)

    def _fits(self, anonymous: bool, used: int, by_anonymous: int) -> bool:
        over_share = anonymous and by_anonymous >= self.limit * ANONYMOUS_SHARE
        return not self.limit or not (used >= self.limit or over_share)

    def _total(self) -> Tally:
        """Without what this process has reserved."""
        day = self._today()
        return self._own.get(day, Tally()) + self._others.get(day, Tally())

    def _add(self, anonymous: bool, used: Tally) -> None:
        used += Tally(anonymous_tokens=used.tokens * anonymous)
        with self._lock:
            day = self._today()
            self._own[day] = self._own.get(day, Tally()) + used
        self._start_exchange()
        self._log_if_spent()

    def _log_if_spent(self) -> None:
        with self._lock:
            if (warning := self.spent_warning()) and self._logged != (self._today(), warning):
                self._logged = self._today(), warning
                log.warning("%s", warning)

    def _start_exchange(self) -> Future[None]:
        """One that has yet to begin serves everybody who asks before it does."""
        with self._lock:
            if not self._exchange or self._exchange.running() or self._exchange.done():
                self._exchange = self._exchanger.submit(self._write_and_read)
            return self._exchange

    def _write_and_read(self) -> None:
        with self._lock:
            today, own = self._today(), dict(self._own)
            own[today] = own.get(today, Tally()) + self._reserved
        try:
            for day, tally in own.items():
                if tally != self._written.get(day, Tally()):
                    self.ledger.write(f"{day}.{self._process}", tally)
                    self._written[day] = tally
            entries = self.ledger.read(today)
        except (DocshellError, ChatError) as error:
            failure = f"This server counts tokens by itself, and a restart forgets them. {error}"
            if failure != self.failure:
                log.warning("%s", failure)
            self.failure = failure
        else:
            entries.pop(f"{today}.{self._process}", None)
            self._others, self.failure = {today: sum(entries.values(), Tally())}, None
        self._read_at = time.monotonic()


def _reservation(anonymous: bool, reserved: int) -> Tally:
    return Tally(reserved=reserved, anonymous_reserved=reserved * anonymous)
