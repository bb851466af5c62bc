"""Chooses what the model sees of the conversation, to fit that model's own window.

The stored conversation is never rewritten, so a summary that fails loses nothing.
"""

import asyncio
import json
import logging
from collections.abc import Sequence

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage

from agent.answer import Summary
from agent.middleware.calls import Handler, Middleware
from agent.models.chain import Chain, Endpoint
from agent.models.failures import is_too_long
from agent.prompts import Prompts
from agent.spending import BYTES_PER_TOKEN, tokens
from agent.turn import CURRENT, Conversation

log = logging.getLogger(__name__)

FILL = 0.8
"""The rest of the window is for the tool schemas and the reply."""
MAX_CONTEXT = 100_000
"""Tokens. Even where more would fit, it would be paid for on every call."""
MIN_ROOM = 1000
SUMMARY_SECONDS = 20
ONLY_PASSAGES = "I had no answer, and showed some passages."
QUESTION = "\n</passages>"
"""Where the passages end in the user's turn."""
CLEARED = "[Cleared to make room. Run it again if you need it.]"


class History(Middleware):
    def __init__(self, chain: Chain, prompts: Prompts, *, remembers: bool) -> None:
        self._chain = chain
        self._remembers = remembers
        self._prompt = prompts["summary"].substitute()

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        endpoint = self._chain.endpoint_of(request.model)
        fixed = tokens(request.system_prompt or "")
        room = max(int(min(endpoint.window, MAX_CONTEXT) * FILL) - fixed, MIN_ROOM)
        messages = await self._fit(request.messages, endpoint, room)
        try:
            return await handler(request.override(messages=messages))
        except Exception as error:
            if not is_too_long(error):
                raise
            log.warning("Too long for %s: set its context_window.", endpoint.settings.name)
        messages = await self._fit(request.messages, endpoint, size(messages) // 2)
        return await handler(request.override(messages=messages))

    async def _fit(self, now: list[AnyMessage], endpoint: Endpoint, room: int) -> list[AnyMessage]:
        conversation = CURRENT.get().conversation
        past = recalled(conversation) if self._remembers else []
        if past and size(past + now) > room and size(past) > room // 3:
            await self._summarise(conversation, endpoint, room)
            past = recalled(conversation)
            while size(past) > max(room - size(now), room // 3):
                past = past[2:]
        return past + cut_to_fit(now, room - size(past))

    async def _summarise(self, conversation: Conversation, endpoint: Endpoint, room: int) -> None:
        """Fold the oldest turns into the summary, as many at a time as fit the window."""
        limit, earlier = max(room, MIN_ROOM) * BYTES_PER_TOKEN, conversation.earlier
        while not conversation.summary_failed:
            summary = conversation.summary
            done = summary.turns if summary else 0
            if done == len(earlier) or size(recalled(conversation)) <= room // 3:
                return
            text = f"Earlier: {summary.text}\n\n" if summary else ""
            # The latest turn is what a follow-up refers to, so it is folded in last and alone.
            for n, answer in enumerate(earlier[done:-1] or earlier[done:]):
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
                CURRENT.get().spending.count(reply)
                conversation.summary = Summary(reply.text.strip()[: limit // 6], done)
            except Exception as error:
                log.warning("The summary failed (%s); next turn tries again.", type(error).__name__)
                conversation.summary_failed = True


def size(messages: Sequence[AnyMessage]) -> int:
    return sum(
        4 + tokens(m.text + json.dumps(getattr(m, "tool_calls", ""), ensure_ascii=False))
        for m in messages
    )


def recalled(conversation: Conversation) -> list[AnyMessage]:
    """Earlier turns, in pairs of a question and an answer."""
    messages: list[AnyMessage] = []
    if summary := conversation.summary:
        messages += [HumanMessage("What have we covered so far?"), AIMessage(summary.text)]
    for answer in conversation.earlier[summary.turns if summary else 0 :]:
        draft = ONLY_PASSAGES if answer.status == "passages" else answer.draft
        messages += [HumanMessage(answer.question), AIMessage(draft)]
    return messages


def cut_to_fit(messages: list[AnyMessage], room: int) -> list[AnyMessage]:
    """Clears this turn's oldest results, cuts the newest, and then cuts the last passages."""
    messages, over = list(messages), size(messages) - room
    for n in [*(n for n, m in enumerate(messages) if m.type == "tool"), 0]:
        text, heading, question = str(messages[n].text), "", ""
        if n == 0:
            text, heading, question = text.rpartition(QUESTION)
        keep = max(tokens(text) - over, 200 if n in (0, len(messages) - 1) else 0)
        start = text.encode()[: keep * BYTES_PER_TOKEN].decode(errors="ignore")
        if over > 0 and start != text:
            content = f"{start}\n{CLEARED}{heading}{question}".strip()
            messages[n] = messages[n].model_copy(update={"content": content})
            over -= tokens(text) - keep
    return messages
