"""Tries the models in order: retries what is transient, and lets a failing model rest.

langchain's retry and fallback middleware know nothing of Retry-After, of rest, or of text that
has already been streamed.
"""

import asyncio
import logging
import time
from collections.abc import Collection, Sequence
from itertools import count

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse

from agent.errors import NoAnswer
from agent.grounding.passages import NO_MODEL
from agent.middleware.calls import Handler
from agent.models.chain import Endpoint
from agent.models.failures import ModelFailure, diagnose
from agent.redact import redact
from agent.settings import AgentSettings
from agent.turn import CURRENT

log = logging.getLogger(__name__)

PATIENCE = 6
"""Seconds into a call after which no retry starts, so that an outage is reported within ten."""
BACKOFF = (0.2, 0.4)


class Fallback(AgentMiddleware):
    def __init__(self, endpoints: Sequence[Endpoint], settings: AgentSettings) -> None:
        self._endpoints = endpoints
        self._settings = settings
        self._logged: dict[str, float] = {}

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        if not self._endpoints:
            raise NoAnswer(NO_MODEL)
        turn, began = CURRENT.get(), time.monotonic()
        # Resting models come last: one may have recovered, and there is nothing left to lose.
        order = sorted(self._endpoints, key=lambda endpoint: endpoint.resting)
        order = [endpoint for endpoint in order if not endpoint.resting or endpoint.worth_probing]
        unreachable: dict[str, ModelFailure] = {}
        for endpoint in order:
            if known := unreachable.get(endpoint.settings.base_url):
                self._rest(endpoint, known)
                continue
            for attempt in count():
                # However slowly a model drips, a turn ends one timeout after its budget.
                ends = turn.started + self._settings.max_seconds
                left = max(ends - time.monotonic(), 0) + endpoint.settings.timeout
                try:
                    async with asyncio.timeout(left):
                        response = await handler(request.override(model=endpoint.model))
                except Exception as error:
                    failure = diagnose(error, endpoint.settings)
                    self._log(failure, error)
                    turn.restart("fallback")
                    is_last = not _worth_trying(order, endpoint, failure, unreachable)
                    delay = self._delay(failure, attempt, began, is_last)
                    tired = endpoint.resting and not failure.unreachable
                    if delay is None or tired or time.monotonic() > ends:
                        self._rest(endpoint, failure)
                        if failure.unreachable:
                            unreachable[endpoint.settings.base_url] = failure
                        break
                    await asyncio.sleep(delay)
                else:
                    endpoint.resting_until = 0
                    return response
        causes = dict.fromkeys(endpoint.failure for endpoint in self._endpoints)
        raise NoAnswer(" ".join(["No model wrote this answer.", *causes]))

    def _delay(
        self, failure: ModelFailure, attempt: int, began: float, is_last: bool
    ) -> float | None:
        """How long to wait before trying the same model again; None to move on."""
        if failure.transient and attempt < (1 if failure.slow else len(BACKOFF)):
            delay = failure.wait or BACKOFF[attempt]
            if time.monotonic() - began + delay <= PATIENCE:
                return delay
        if is_last and attempt == 0 and not failure.permanent and not failure.wait:
            return 0
        return None

    def _rest(self, endpoint: Endpoint, failure: ModelFailure) -> None:
        endpoint.failure = failure.text
        if not failure.our_request:
            endpoint.resting_until = time.monotonic() + (failure.wait or self._settings.cooldown)
            endpoint.worth_probing = not (failure.slow or failure.wait)

    def _log(self, failure: ModelFailure, error: Exception) -> None:
        """Each cause once a minute, however many models, retries and questions meet it."""
        if time.monotonic() >= self._logged.get(failure.text, 0):
            self._logged[failure.text] = time.monotonic() + 60
            said = " ".join(redact(str(error)[:2000]).split()) if failure.our_request else ""
            log.warning("%s", f"{failure.text} {said[:300]}".strip())


def _worth_trying(
    order: list[Endpoint], failed: Endpoint, failure: ModelFailure, unreachable: Collection[str]
) -> list[Endpoint]:
    """The models after the one that failed, less those at an address that cannot be reached."""
    down = {*unreachable, failed.settings.base_url} if failure.unreachable else unreachable
    return [e for e in order[order.index(failed) + 1 :] if e.settings.base_url not in down]
