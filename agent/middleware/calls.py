"""What the middleware shares about a model call."""

from collections.abc import Awaitable, Callable, Sequence
from typing import cast

from langchain.agents.middleware import (
    AgentMiddleware,
    ModelRequest,
    ModelResponse,
    TracePolicy,
    omit_payload,
)
from langchain_core.messages import AIMessage, AnyMessage

Handler = Callable[[ModelRequest], Awaitable[ModelResponse]]


class Middleware(AgentMiddleware):
    """Its span in a trace has no copy of the conversation, which the model's own span has."""

    trace_policy = TracePolicy(process_inputs=omit_payload)


def reply_of(response: ModelResponse) -> AIMessage:
    return cast(AIMessage, response.result[0])


def exchanges(messages: Sequence[AnyMessage]) -> list[list[AnyMessage]]:
    """Each question with the messages that follow it."""
    groups: list[list[AnyMessage]] = []
    for message in messages:
        if message.type == "human":
            groups.append([message])
        elif groups:
            groups[-1].append(message)
    return groups
