"""Reads a Chat Completions reply, streamed or whole, as servers really send it.

The SDK and langchain build several objects for each piece of a stream, which costs more than the
rest of a turn. They also drop tool calls that have no index, and complete cut-off arguments.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, ToolCall
from langchain_core.messages.ai import UsageMetadata

from agent.errors import BadReply
from agent.models.errors import Declined, ReportedError

Json = dict[str, Any]
"""What a server sent, whose shape cannot be relied on."""

MAX_REPLY = 100_000
"""Characters. A model that loops would otherwise never fall silent."""
MAX_BYTES = 50_000_000
"""On the wire, where each token has an envelope and reasoning counts too."""
MAX_CALLS = 16
# Why a reply ended, in the words of every provider.
OUT_OF_TOKENS = re.compile(r"length|max_(?:output_)?tokens|.*context_window_exceeded")
FILTERED = re.compile(r".*(?:filter|safety|refusal|guardrail|prohibited|block|recitation|spii).*")
UNFINISHED = re.compile(r"|error|failed|incomplete|in_progress|other|malformed.*|unexpected.*")
REASONING_FIELDS = ("reasoning_content", "reasoning")
THINK, THOUGHT = "<think>", "</think>"
# Some chat templates open the thought in the prompt, so the reply only closes it.
UNOPENED = re.compile(rf"(?:(?!{THINK}|```).)*?^{THOUGHT}$\s*", re.DOTALL | re.MULTILINE)


@dataclass
class PartialToolCall:
    index: int | None
    id: str | None
    name: str = ""
    arguments: str = ""
    extra: Any = None


@dataclass
class Reader:
    events: int = 0
    done: bool = False
    _pending: bytearray = field(default_factory=bytearray)
    _plain: bytearray = field(default_factory=bytearray)
    """What is not an event: the whole body, if the server does not stream."""
    _bytes: int = 0
    _text: str = ""
    _given: int = 0
    """How much of the text `feed` has returned or skipped."""
    _reasoning: Json = field(default_factory=dict)
    _calls: list[PartialToolCall] = field(default_factory=list)
    _finish: str | None = None
    _refused: bool = False
    _usage: Json = field(default_factory=dict)

    def feed(self, data: bytes) -> str:
        """Takes the next bytes of the body, and returns the new text."""
        self._bytes += len(data)
        self._pending += data
        if b"\n" in data:
            *lines, self._pending = self._pending.split(b"\n")
            for line in lines:
                self._line(line)
        size = len(self._text) + sum(len(call.arguments) for call in self._calls)
        if size > MAX_REPLY or self._bytes > MAX_BYTES or len(self._calls) > 10 * MAX_CALLS:
            raise BadReply("did not stop")
        start = self._given or _after_thought(self._text)
        if start is None or start == len(self._text):
            return ""
        self._given = len(self._text)
        return self._text[start:]

    def message(self) -> AIMessage:
        """The reply, once the body has ended. Raises BadReply unless it is whole."""
        self.feed(b"\n")
        if not self.events and self._plain.strip():
            self._finish = "stop"
            self._take(json.loads(self._plain, strict=False))
            self.feed(b"")
        check_ending("refusal" if self._refused else self._finish)
        start = _after_thought(self._text)
        if start == 0 and (unopened := UNOPENED.match(self._text)):
            start = unopened.end()
        text, calls = "" if start is None else self._text[start:], self._calls[:MAX_CALLS]
        if not text.strip() and not calls:
            raise BadReply("sent an empty reply")
        if not all(call.name and is_object(call.arguments or "{}") for call in calls):
            raise BadReply("sent a malformed tool call")
        if len({call.id for call in calls if call.id}) < len(calls):
            for call in calls:
                call.id = f"call_{uuid4().hex[:24]}"
        cost = self._usage.get("cost")  # OpenRouter says what it charged.
        return AIMessage(
            text,
            tool_calls=[
                ToolCall(id=c.id, name=c.name, args=json.loads(c.arguments or "{}", strict=False))
                for c in calls
            ],
            usage_metadata=_usage(self._usage) if self._usage else None,
            response_metadata={"cost": cost if isinstance(cost, int | float) else None},
        )

    @property
    def reasoning(self) -> Json:
        """What thinking models demand back with their tool calls. `restore` puts it there."""
        return {"fields": self._reasoning, "extras": [call.extra for call in self._calls]}

    def _line(self, line: bytearray) -> None:
        if not line.startswith(b"data:"):
            if not self.events and not line.startswith(b":"):
                self._plain += line + b"\n"
        elif (data := line[5:].strip()) == b"[DONE]":
            self.done = True
        elif data and not self.done:
            self.events += 1
            self._take(json.loads(data, strict=False))

    def _take(self, body: Json) -> None:
        choices = (body.get("choices") or [])[:1]
        for part in body, *choices:
            if error := part.get("error"):
                code = error.get("code") if isinstance(error, dict) else None
                raise ReportedError(str(error), code)
        self._usage = body.get("usage") or self._usage
        for choice in choices:
            self._finish = choice.get("finish_reason") or self._finish
            # Some repeat the whole message beside a stream's last, empty delta.
            said = choice.get("delta") or (
                not self._text and not self._calls and choice.get("message")
            )
            if said:
                self._text += _text(said.get("content") or "")
                self._refused |= bool(said.get("refusal"))
                self._keep_reasoning(said)
                for piece in said.get("tool_calls") or ():
                    self._add(piece)

    def _keep_reasoning(self, said: Json) -> None:
        for name in REASONING_FIELDS:
            if isinstance(said.get(name), str):
                self._reasoning[name] = self._reasoning.get(name, "") + said[name]
        for piece in said.get("reasoning_details") or ():
            _add_detail(self._reasoning.setdefault("reasoning_details", []), piece)

    def _add(self, piece: Json) -> None:
        """Index and id may each be missing, or the same for every call."""
        function = piece.get("function") or {}
        index, id, name = piece.get("index"), piece.get("id"), function.get("name")
        arguments = function.get("arguments") or ""
        known = [call for call in self._calls if index is None or call.index == index]
        known = [call for call in known if id and call.id == id] or known
        call = known[-1] if known else None
        if call and name and call.name:
            other = id and call.id and id != call.id
            follows = (arguments or not id) and is_object(call.arguments)
            call = None if other or follows else call
        if not call:
            self._calls.append(call := PartialToolCall(index, id))
        call.id, call.name = call.id or id, call.name or name or ""
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
        call.extra = piece.get("extra_content") or call.extra


def restore(message: Json, reasoning: Json) -> None:
    """Gives a message on its way back to a model what `Reader.reasoning` kept of it."""
    message |= reasoning["fields"]
    for call, extra in zip(message.get("tool_calls", ()), reasoning["extras"], strict=False):
        if extra:
            call["extra_content"] = extra


def check_ending(reason: str | None) -> None:
    """Raises unless a reply that ended for this reason is whole."""
    word = str(reason or "").lower()
    if FILTERED.fullmatch(word):
        raise Declined(f"The reply ended with {reason}.")
    if OUT_OF_TOKENS.fullmatch(word):
        raise BadReply("stopped early: raise its max_tokens, or its window")
    if UNFINISHED.fullmatch(word):
        raise BadReply("stopped early")


def _add_detail(details: list[Json], piece: Json) -> None:
    """A signature is for the whole of a thought, which a stream sends in pieces."""
    last = details[-1] if details else {}
    key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
    if key and all(last.get(name) == piece.get(name) for name in ("type", "index")):
        whole = (last.get(key) or "") + (piece.get(key) or "")
        last |= {name: value for name, value in piece.items() if value} | {key: whole}
    else:
        details.append(piece)


def _after_thought(text: str) -> int | None:
    """Where the reply proper starts; None while that cannot be told."""
    opening = text.lstrip()
    if not opening.startswith(THINK):
        return None if THINK.startswith(opening) else 0
    _, closed, rest = opening.partition(THOUGHT)
    return len(text) - len(rest.lstrip()) if closed else None


def _text(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part.get("type") == "text")


def is_object(arguments: str) -> bool:
    try:
        return isinstance(json.loads(arguments, strict=False), dict)
    except ValueError:
        return False


def _usage(usage: Json) -> UsageMetadata:
    read, written = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
    details = usage.get("prompt_tokens_details") or {}
    return UsageMetadata(
        input_tokens=read,
        output_tokens=written,
        total_tokens=read + written,
        input_token_details={
            "cache_read": details.get("cached_tokens") or 0,
            "cache_creation": details.get("cache_write_tokens") or 0,
        },
    )
