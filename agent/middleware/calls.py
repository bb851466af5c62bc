"""What the middleware shares about a model call."""

from collections.abc import Awaitable, Callable, Sequence
from typing import cast

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, AnyMessage

from agent.answer import KEY, Answer
from agent.turn import CURRENT

Handler = Callable[[ModelRequest], Awaitable[ModelResponse]]


def is_first(request: ModelRequest) -> bool:
    """Whether the agent has yet to do anything about its question."""
    return request.state["messages"][-1].type != "tool"


def reply_of(response: ModelResponse) -> AIMessage:
    return cast(AIMessage, response.result[0])


def final(answer: Answer) -> ModelResponse:
    """The message that ends a turn."""
    message = AIMessage(
        answer.answer, id=CURRENT.get().message_id, response_metadata={KEY: vars(answer)}
    )
    return ModelResponse([message])


def exchanges(messages: Sequence[AnyMessage]) -> list[list[AnyMessage]]:
    """Each question with the messages that follow it."""
    groups: list[list[AnyMessage]] = []
    for message in messages:
        if message.type == "human":
            groups.append([message])
        elif groups:
            groups[-1].append(message)
    return groups
