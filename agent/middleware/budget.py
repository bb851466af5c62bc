"""Limits on model calls, tokens read and time, shared by the agent and its researchers."""

import time

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, SystemMessage

from agent.errors import NoAnswer
from agent.middleware.calls import Handler, Middleware, reply_of
from agent.prompts import Prompts
from agent.settings import AgentSettings
from agent.tools import SPENT
from agent.turn import CURRENT, Turn

RESEARCH_SHARE = 0.7
"""Of `max_seconds`. The rest is kept for writing the answer."""


class Budget(Middleware):
    """When one runs out, the model gets a last call, in which it must answer from what it has."""

    def __init__(self, settings: AgentSettings, prompts: Prompts) -> None:
        self._settings = settings
        self._wrap_up = prompts["wrap_up"].substitute()

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        turn = CURRENT.get()
        spending = turn.spending
        if request.messages[-1].type == "human":
            is_researcher = spending.calls_reserved > 0
            if is_researcher and self._spent(turn, needed=2):
                return ModelResponse([AIMessage(SPENT)])
            if spending.calls >= self._settings.max_model_calls:
                raise NoAnswer("No call was left for a repair: raise [agent] max_model_calls.")
            spending.calls_reserved += 1
        if last := self._spent(turn, needed=1):
            spending.calls_reserved -= 1
            # The tools stay declared: some providers refuse a history of calls without them.
            system = SystemMessage(f"{request.system_prompt}\n{self._wrap_up}")
            request = request.override(tool_choice="none", system_message=system)
        spending.calls += 1
        goes_on = False
        try:
            response = await handler(request)
            goes_on = bool(reply_of(response).tool_calls)
        finally:
            if not last and not goes_on:
                spending.calls_reserved -= 1
        if last and goes_on:
            raise NoAnswer("The model kept searching: raise [agent] max_model_calls.")
        return response

    def _spent(self, turn: Turn, needed: int) -> bool:
        spending, settings = turn.spending, self._settings
        return (
            spending.calls + spending.calls_reserved + needed > settings.max_model_calls
            or spending.tokens_read >= settings.max_tokens_read
            or time.monotonic() - turn.started >= RESEARCH_SHARE * settings.max_seconds
        )
