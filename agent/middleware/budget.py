"""Limits on model calls, tokens read and time, shared by the agent and its subagents."""

import time

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, SystemMessage

from agent.errors import NoAnswer
from agent.middleware.calls import Handler, is_first, reply_of
from agent.prompts import prompt
from agent.settings import AgentSettings
from agent.tools import SPENT
from agent.turn import CURRENT, Turn


class Budget(AgentMiddleware):
    """When one runs out, the model gets a last call without tools, to answer from what it has."""

    def __init__(self, settings: AgentSettings) -> None:
        self._settings = settings
        self._wrap_up = prompt("wrap_up").template

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        turn = CURRENT.get()
        if is_first(request):
            is_subagent = turn.calls_reserved > 0
            if is_subagent and self._spent(turn, needed=2):
                return ModelResponse([AIMessage(SPENT)])
            turn.calls_reserved += 1
        last = self._spent(turn, needed=1)
        if last:
            turn.calls_reserved -= 1
            system = SystemMessage(f"{request.system_prompt}\n{self._wrap_up}")
            request = request.override(tools=[], system_message=system)
        turn.model_calls += 1
        goes_on = False
        try:
            response = await handler(request)
            goes_on = bool(reply_of(response).tool_calls)
        finally:
            if not last and not goes_on:
                turn.calls_reserved -= 1
        if last and goes_on:
            raise NoAnswer("No model wrote this answer: the model kept searching.")
        return response

    def _spent(self, turn: Turn, needed: int) -> bool:
        return (
            turn.model_calls + turn.calls_reserved + needed > self._settings.max_model_calls
            or turn.tokens_read >= self._settings.max_tokens_read
            or time.monotonic() - turn.started >= self._settings.max_seconds
        )
