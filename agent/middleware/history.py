"""Chooses what the model sees of the conversation, to fit that model's own window.

The stored conversation is never rewritten, so a summary that fails loses nothing.
"""

import asyncio
import json
import logging
import re
from collections.abc import Sequence

import openai
from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage

from agent.answer import KEY, Answer
from agent.middleware.calls import Handler, exchanges
from agent.models.chain import Endpoint
from agent.models.reader import ReportedError
from agent.prompts import prompt
from agent.turn import BYTES_PER_TOKEN, CURRENT, Turn, tokens

log = logging.getLogger(__name__)

FILL = 0.8
"""The rest of the window is for the tool schemas and the reply."""
MAX_CONTEXT = 100_000
"""Tokens. Even where more would fit, it would be paid for on every call."""
MIN_ROOM = 1000
SUMMARY_SECONDS = 20
OVERFLOW = re.compile(
    r"context[ _]?(?:length|window|size)|too (?:long|many tokens)|input tokens? .*exceed",
    re.IGNORECASE,
)
CLEARED = "[Cleared to make room. Run it again if you need it.]"


class History(AgentMiddleware):
    def __init__(self, endpoints: Sequence[Endpoint], *, remembers: bool) -> None:
        self._endpoints = endpoints
        self._remembers = remembers
        self._prompt = prompt("summary").template

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        endpoint = next(e for e in self._endpoints if e.model is request.model)
        fixed = tokens(request.system_prompt or "")
        room = max(int(min(endpoint.window, MAX_CONTEXT) * FILL) - fixed, MIN_ROOM)
        messages = await self._fit(request, endpoint, room)
        try:
            return await handler(request.override(messages=messages))
        except (openai.APIStatusError, ReportedError) as error:
            if not OVERFLOW.search(str(error)):
                raise
            log.warning("Too long for %s: set its context_window.", endpoint.settings.name)
        messages = await self._fit(request, endpoint, size(messages) // 2)
        return await handler(request.override(messages=messages))

    async def _fit(self, request: ModelRequest, endpoint: Endpoint, room: int) -> list[AnyMessage]:
        turn = CURRENT.get()
        *before, now = exchanges(request.messages)
        if not self._remembers:
            return clear_results(now, room)
        now = [HumanMessage(turn.question), *now[1:]]
        past = recalled(turn)
        if (
            turn.earlier
            and not turn.earlier[-1].withheld
            and (work := still_true(turn, before[-1]))
        ):
            whole = [*past[:-1], *work, *past[-1:], *now]
            if len(past) > 1 and size(whole) <= room:
                return whole
        if past and size(past + now) > room and size(past) > room // 3:
            await self._summarise(turn, endpoint, room)
            past = recalled(turn)
            while size(past) > max(room - size(now), room // 3):
                past = past[2:]
        return past + clear_results(now, room - size(past))

    async def _summarise(self, turn: Turn, endpoint: Endpoint, room: int) -> None:
        """Fold the oldest turns into the summary, as many at a time as the window holds."""
        limit = max(room, MIN_ROOM) * BYTES_PER_TOKEN
        while not turn.summary_failed:
            done = turn.summary["turns"] if turn.summary else 0
            if done == len(turn.earlier) or size(recalled(turn)) <= room // 3:
                return
            text = f"Earlier: {turn.summary['text']}\n\n" if turn.summary else ""
            # The latest turn is what a follow-up refers to, so it is folded in last and alone.
            for n, answer in enumerate(turn.earlier[done:-1] or turn.earlier[done:]):
                part = f"User: {answer.question}\nAssistant: {answer.draft}\n\n"
                if n and len((text + part).encode()) > limit:
                    break
                text, done = text + part, done + 1
            messages = [
                SystemMessage(self._prompt),
                HumanMessage(text.encode()[:limit].decode(errors="ignore")),
            ]
            try:
                async with asyncio.timeout(SUMMARY_SECONDS):
                    reply = await endpoint.model.ainvoke(messages, {"run_name": "summary"})
                turn.summary = {"text": reply.text.strip()[: limit // 6], "turns": done}
            except Exception as error:
                log.warning("The summary failed (%s); next turn tries again.", type(error).__name__)
                turn.summary_failed = True


def size(messages: Sequence[AnyMessage]) -> int:
    return sum(
        4 + tokens(m.text + json.dumps(getattr(m, "tool_calls", ""), ensure_ascii=False))
        for m in messages
    )


def recalled(turn: Turn) -> list[AnyMessage]:
    """Earlier turns, in pairs of a question and an answer."""
    messages: list[AnyMessage] = []
    if turn.summary:
        messages += [HumanMessage("What have we covered so far?"), AIMessage(turn.summary["text"])]
    for answer in turn.earlier[turn.summary["turns"] if turn.summary else 0 :]:
        messages += [HumanMessage(answer.question), AIMessage(answer.draft)]
    return messages


def still_true(turn: Turn, exchange: list[AnyMessage]) -> list[AnyMessage]:
    """The tool calls and results of the last turn, unless the docs or the caller's view moved."""
    record = exchange[-1].response_metadata.get(KEY)
    if not record or (answer := Answer(**record)).refused:
        return []
    same = answer.groups == turn.groups and answer.revision == turn.revision
    return exchange[1:-1] if same else []


def clear_results(messages: list[AnyMessage], room: int) -> list[AnyMessage]:
    """Clears this turn's oldest results until it fits. The newest is cut, not cleared."""
    messages, over = list(messages), size(messages) - room
    for n, message in enumerate(messages):
        if over > 0 and message.type == "tool":
            keep = max(tokens(message.text) - over, 200 if n == len(messages) - 1 else 0)
            start = message.text.encode()[: keep * BYTES_PER_TOKEN].decode(errors="ignore")
            if start != message.text:
                messages[n] = message.model_copy(update={"content": f"{start}\n{CLEARED}".strip()})
                over -= tokens(message.text) - keep
    return messages
