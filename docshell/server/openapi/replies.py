"""The shapes of the replies that routes write by hand, which FastAPI therefore cannot see.

A test holds real replies against them, and fails for a public route that has none.
"""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from agent.answer import Citation, Status, Step, Usage, Verdict
from agent.docs import PageHeading, PrintedRange
from fsserver.search.search import Hit, Receipt


class Failure(BaseModel):
    detail: str


class CommandOutput(BaseModel):
    """`read` and `touched` come only with `evidence`."""

    stdout: str
    stderr: str
    exit_code: int
    truncated: bool
    revision: str
    read: list[PrintedRange] = []
    touched: list[str] = []


@dataclass(frozen=True)
class SearchHit(Hit):
    digest: str


@dataclass(frozen=True)
class SearchReceipt(Receipt):
    results: list[SearchHit]  # type: ignore[assignment]


class PageEntry(BaseModel):
    file: str
    title: str
    position: int | None = None


class PageList(BaseModel):
    revision: str
    pages: list[PageEntry]


class PageBox(BaseModel):
    first: int
    last: int
    tone: str


class WholePage(BaseModel):
    file: str
    title: str
    url: str
    language: str
    digest: str
    revision: str
    text: str
    headings: list[PageHeading]
    anchors: dict[str, int]
    boxes: list[PageBox]


class Health(BaseModel):
    status: Literal["ok", "starting"]
    revision: str | None
    pages: int
    semantic: bool
    progress: dict[Literal["done", "total"], int] | None


class AboutCaller(BaseModel):
    id: str
    name: str | None
    groups: list[str]
    admin: bool
    anonymous: bool
    via: Literal["token", "gateway", "session"] | None
    site: str
    required: bool
    login: bool


class ResourceMetadata(BaseModel):
    resource: str
    authorization_servers: list[str]
    scopes_supported: list[str]
    bearer_methods_supported: list[str]


class AboutChat(BaseModel):
    model: str | None
    retention_days: float
    max_message: int


class LostCitation(BaseModel):
    """Its lines can no longer be read."""

    unavailable: Literal[True]


class AnswerIds(BaseModel):
    session_id: str
    answer_id: str


class ShownAnswer(BaseModel):
    answer: str
    status: Status
    unsupported: list[str]
    citations: list[Citation | LostCitation]
    citations_removed: int
    citation_order: list[int]
    notice: str | None


class OwnAnswer(ShownAnswer, AnswerIds):
    model: str | None
    usage: Usage
    refused: bool


class QueryReply(OwnAnswer):
    latency_ms: int


class AnswerReceipt(OwnAnswer):
    question: str
    path: str
    revision: str | None
    guardrail: Verdict
    steps: list[Step]
    withheld: bool
    edited: bool
    changed: list[str]
    time: str
    vote: Literal[1, -1, 0]
    comment: str | None


class ListedConversation(BaseModel):
    id: str
    title: str
    updated: str


class PendingQuestion(BaseModel):
    answer_id: str
    question: str
    path: str


class ShareLink(BaseModel):
    id: str
    until: str


class WholeConversation(BaseModel):
    id: str
    turns: list[AnswerReceipt]
    pending: list[PendingQuestion]
    share: ShareLink | None


class SharedTurn(ShownAnswer):
    question: str
    withheld: Literal[False]
    changed: list[str]


class WithheldTurn(BaseModel):
    withheld: Literal[True]


class SharedConversation(BaseModel):
    turns: list[SharedTurn | WithheldTurn]


class SavedVote(BaseModel):
    answer_id: str
    vote: Literal[1, -1, 0]


class McpMessage(BaseModel, extra="allow"):
    """JSON-RPC, as the Model Context Protocol defines it."""

    jsonrpc: Literal["2.0"]
