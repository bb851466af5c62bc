"""Sends each call down the chain of models, and without tools to an endpoint that refuses them."""

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage

from agent.middleware.calls import Handler, Middleware
from agent.models.chain import Chain, Endpoint
from agent.models.failures import refuses_tools
from agent.stream import REPLACED
from agent.turn import CURRENT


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
            messages = as_plain_talk(own.messages)
            response = await handler(own.override(tools=[], tool_choice=None, messages=messages))
            # One bad history must not cost every later question its tools.
            endpoint.takes_tools = endpoint.takes_tools and len(request.messages) > 1
            return response

        return await self._chain.call(
            attempt, turn.deadline, lambda: turn.stream.restart("fallback", REPLACED)
        )


def as_plain_talk(messages: list[AnyMessage]) -> list[AnyMessage]:
    """What another model's tool calls returned joins the user's turn before it."""
    plain: list[AnyMessage] = []
    for message in messages:
        if message.type == "tool":
            plain[-1] = HumanMessage(f"{message.text}\n\n{plain[-1].text}")
        elif not (isinstance(message, AIMessage) and message.tool_calls):
            plain.append(message)
    return plain
