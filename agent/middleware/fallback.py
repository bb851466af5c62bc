"""Sends each call down the chain of models, and without tools to an endpoint that refuses them."""

import logging
from typing import Any

from langchain.agents.middleware import ModelRequest, ModelResponse

from agent.middleware.calls import Handler, Middleware
from agent.models.chain import Chain, Endpoint
from agent.models.failures import refuses_tools
from agent.models.messages import history_for
from agent.stream import REPLACED
from agent.turn import CURRENT

log = logging.getLogger(__name__)


class Fallback(Middleware):
    def __init__(self, chain: Chain) -> None:
        self._chain = chain

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        turn = CURRENT.get()

        async def attempt(endpoint: Endpoint) -> ModelResponse:
            turn.stream.restart("fallback")
            own = request.override(model=endpoint.model)
            if endpoint.takes_tools:
                try:
                    return await handler(own)
                except Exception as error:
                    if not refuses_tools(error):
                        raise
            messages: list[Any] = history_for(None, own.messages)
            response = await handler(own.override(tools=[], tool_choice=None, messages=messages))
            # One bad history must not cost every later question its tools.
            if endpoint.takes_tools and len(request.messages) == 1:
                endpoint.takes_tools = False
                log.warning("%s refuses tools. Run `docshell doctor`.", endpoint.settings.name)
            return response

        return await self._chain.call(
            attempt, turn.deadline, lambda: turn.stream.restart("fallback", REPLACED)
        )
