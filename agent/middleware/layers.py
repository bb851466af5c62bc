"""Adapters between our middleware and the stack that deepagents builds."""

from functools import partial

from langchain.agents.middleware import (
    AgentMiddleware,
    ModelRequest,
    ModelResponse,
    TracePolicy,
    omit_payload,
)

from agent.middleware.calls import Handler


class Layers(AgentMiddleware):
    """Several model-call middlewares as one, the outermost first.

    langchain gives each a thread hop and a span with a copy of the conversation, on every call.
    """

    trace_policy = TracePolicy(process_inputs=omit_payload)

    def __init__(self, *layers: AgentMiddleware) -> None:
        self._layers = layers

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        for layer in reversed(self._layers):
            handler = partial(layer.awrap_model_call, handler=handler)
        return await handler(request)


class Without(AgentMiddleware):
    """Does nothing, in place of the default middleware of that name."""

    def __init__(self, name: str) -> None:
        self._name = name

    @property
    def name(self) -> str:
        return self._name
