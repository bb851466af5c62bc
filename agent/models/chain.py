"""Tries the models in order: retries what is transient, and lets a failing model rest.

langchain's retry and fallback middleware know nothing of Retry-After, of rest or of a deadline.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

from langchain_core.language_models import BaseChatModel

from agent.errors import ChatError, NoAnswer
from agent.models.chat_model import ChatModel
from agent.models.failures import ModelFailure, diagnose, own_words
from agent.models.settings import ModelSettings
from agent.models.windows import UNKNOWN_WINDOW

log = logging.getLogger(__name__)

Result = TypeVar("Result")
PATIENCE = 6
"""Seconds into a call after which no retry starts, so that an outage is reported within ten."""
BACKOFF = (0.2, 0.4)
SHARE = 2 / 3
"""Of the time left, what one model may take while another could still answer."""
SILENCE = 5
"""Seconds without a word to anyone, after which a model that timed out is hung and not busy."""
OUT_OF_TIME = "The question ran out of time: raise [agent] max_seconds."


@dataclass(eq=False)
class Endpoint:
    """A model of the chain, and what this process has learnt about it."""

    model: ChatModel
    takes_tools: bool = True
    resting_until: float = 0
    failure: str = ""
    worth_probing: bool = True
    """False if trying it while it rests would be slow, or against its wishes."""

    @property
    def settings(self) -> ModelSettings:
        return self.model.settings

    @property
    def window(self) -> int:
        return self.model.facts.window.tokens

    @property
    def resting(self) -> bool:
        return time.monotonic() < self.resting_until

    @property
    def silent(self) -> bool:
        return time.monotonic() - self.model.facts.heard_at > SILENCE


class Chain:
    def __init__(self, models: Sequence[ChatModel], cooldown: float, max_seconds: float) -> None:
        self.endpoints = [Endpoint(model) for model in models]
        self._cooldown, self._max_seconds = cooldown, max_seconds
        self._logged: dict[str, float] = {}

    @property
    def window(self) -> int:
        """The smallest, so that what one model is given also fits the next.

        It is read once, so a cautious first guess does not count: each call is cut to fit anyway.
        """
        windows = (
            endpoint.window
            if endpoint.model.facts.window.settled
            else max(endpoint.window, endpoint.settings.context_window or UNKNOWN_WINDOW)
            for endpoint in self.endpoints
        )
        return min(windows, default=UNKNOWN_WINDOW)

    def endpoint_of(self, model: BaseChatModel) -> Endpoint:
        return next(endpoint for endpoint in self.endpoints if endpoint.model is model)

    async def call(
        self,
        attempt: Callable[[Endpoint], Awaitable[Result]],
        deadline: float,
        replacing: Callable[[], None] = lambda: None,
    ) -> Result:
        """What the first model that works gives. `replacing` is called as the next takes over.

        Raises:
            NoAnswer: every model failed, or the deadline has passed.
        """
        began = time.monotonic()
        # Resting models come last: one may have recovered, and there is nothing left to lose.
        order = sorted(self.endpoints, key=lambda endpoint: endpoint.resting)
        order = [endpoint for endpoint in order if not endpoint.resting or endpoint.worth_probing]
        while order and time.monotonic() < deadline:
            endpoint = order.pop(0)
            for tries in count():
                allowed = (deadline - time.monotonic()) * (SHARE if order else 1)
                try:
                    async with asyncio.timeout(allowed) as limit:
                        result = await attempt(endpoint)
                except ChatError:
                    raise  # The docs server failed, which says nothing of the model.
                except Exception as error:
                    failure = diagnose(error, endpoint.settings)
                    self._log(failure, own_words(error, endpoint.settings))
                else:
                    endpoint.resting_until = 0
                    return result
                address = endpoint.settings.url
                down = [e for e in order if failure.unreachable and e.settings.url == address]
                delay = _delay(failure, tries, began, is_last=len(down) == len(order))
                tired = endpoint.resting and not failure.unreachable
                if delay is None or tired or limit.expired() or time.monotonic() + delay > deadline:
                    break
                await asyncio.sleep(delay)
            # A model that was left only a moment has not shown that it is slow.
            hurried = limit.expired() and allowed < self._max_seconds / 5
            for failed in endpoint, *down:
                failed.failure = failure.text
                if not (failure.our_request or hurried):
                    failed.resting_until = time.monotonic() + (failure.wait or self._cooldown)
                    failed.worth_probing = not ((failure.slow and failed.silent) or failure.wait)
            if order := [endpoint for endpoint in order if endpoint not in down]:
                replacing()
        causes = dict.fromkeys(endpoint.failure for endpoint in self.endpoints if endpoint.failure)
        raise NoAnswer(" ".join([*causes, *[OUT_OF_TIME] * (time.monotonic() >= deadline)]))

    def _log(self, failure: ModelFailure, said: str) -> None:
        """Each cause once a minute, however many models, retries and questions meet it."""
        if time.monotonic() >= self._logged.get(failure.text, 0):
            self._logged[failure.text] = time.monotonic() + 60
            log.warning("%s", f"{failure.text} {said}".strip())


def _delay(failure: ModelFailure, tries: int, began: float, is_last: bool) -> float | None:
    """How long to wait before trying the same model again; None to move on."""
    if failure.transient and tries < (1 if failure.slow else len(BACKOFF)):
        delay = failure.wait or BACKOFF[tries]
        if time.monotonic() - began + delay <= PATIENCE:
            return delay
    if is_last and tries == 0 and not failure.permanent and not failure.wait:
        return 0
    return None
