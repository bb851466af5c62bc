"""Gives the model its prompt, and the best passages with the question, so that it reads first."""

import hashlib
from collections.abc import Sequence

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import HumanMessage, SystemMessage

from agent.docs import PassageReply
from agent.grounding.passages import shown
from agent.grounding.speech import is_small_talk
from agent.middleware.calls import Handler, Middleware
from agent.outcome import first_search
from agent.prompts import Prompts
from agent.turn import CURRENT, Turn

PASSAGE_CHARS = 11_000
"""With the prompt, the map and the tools, a first request stays under 16,000 characters."""
RESERVED = 4000
"""Passages get a character for each token beyond this: about a third of the rest of the window."""
SMALL_WINDOW, FEW_CHARS = 12_000, 2200
"""A model with a smaller window is mostly a small one. It is slow to read, is led astray by many
passages, and heeds the last one most. It does not cite lines, so their numbers only distract it."""
FEW, NEARLY_BEST = 2, 0.87
"""It gets so many passages, and any other that scores this well beside the best."""


def passage_chars(window: int) -> int:
    return FEW_CHARS if window < SMALL_WINDOW else min(PASSAGE_CHARS, window - RESERVED)


class Briefing(Middleware):
    """The system prompt is the same for every question, so that providers can cache it."""

    def __init__(self, role: str, window: int, with_search: bool, prompts: Prompts) -> None:
        self._role = role
        self._prompt, self._question = prompts[role], prompts["question"]
        self._chars = passage_chars(window) * with_search
        self._small = window < SMALL_WINDOW
        self._method = prompts["method" if with_search else "method_shell"].substitute().strip()

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        turn = CURRENT.get()
        own = turn.reading.instructions.strip()
        system = self._prompt.substitute(
            method=self._method,
            instructions=f"\nFrom the owner of the docs\n{own}\n" if own else "",
            map=turn.reading.map,
        )
        if self._role == "answer":
            turn.reading.prompt_hash = hashlib.sha256(system.encode()).hexdigest()[:16]
        asked, *work = request.messages
        if self._chars and not is_small_talk(asked.text):
            asked = HumanMessage(await self._with_passages(turn, str(asked.text)))
        return await handler(
            request.override(system_message=SystemMessage(system), messages=[asked, *work])
        )

    async def _with_passages(self, turn: Turn, question: str) -> str:
        is_new = question not in turn.reading.found
        found = await first_search(turn, question, self._chars)
        lines = shown(_few(found.results, turn)[::-1] if self._small else found.results)
        turn.reading.lines += lines.read() if is_new else []
        rows = lines.plain_rows() if self._small else lines.rows
        passages = "\n".join([*rows, f"[{found.notice}]" if found.notice else ""]).strip()
        asked = self._question.substitute(
            passages=passages or "[No passage matches.]", question=question
        ).strip()
        # A small model finds more in the passages if it knows what to look for.
        return f"Question: {question}\n\n{asked}" if self._small else asked


def _few(found: Sequence[PassageReply], turn: Turn) -> list[PassageReply]:
    page = turn.docs.open_page
    return [
        one
        for n, one in enumerate(found)
        if n < FEW or one.score >= NEARLY_BEST * found[0].score or (page and one.file == page.file)
    ]
