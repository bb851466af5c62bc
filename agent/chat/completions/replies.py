"""The replies under /v1, in OpenAI's shapes."""

from typing import Literal

from pydantic import BaseModel

from agent.answer import Citation, Status


class ModelCard(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int
    owned_by: str


class ModelList(BaseModel):
    object: Literal["list"] = "list"
    data: list[ModelCard]


class TokensUsed(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0


class CheckResult(BaseModel):
    """What `POST /query` tells beyond OpenAI's fields."""

    status: Status
    unsupported: list[str]
    citations: list[Citation]
    answer_id: str


class WrittenMessage(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str
    refusal: None = None


class CompletionChoice(BaseModel):
    index: int = 0
    message: WrittenMessage
    logprobs: None = None
    finish_reason: Literal["stop"] = "stop"


class ChatCompletion(BaseModel):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    choices: list[CompletionChoice]
    usage: TokensUsed
    docshell: CheckResult | None
    """Null for a client's own request, such as that for a title."""


class OpenAiFault(BaseModel):
    message: str
    type: str
    param: None = None
    code: str | None


class OpenAiFailure(BaseModel):
    error: OpenAiFault
