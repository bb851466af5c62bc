"""Gives the model its prompt, and the best passages with the question, so that it reads first."""

import hashlib

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import HumanMessage, SystemMessage

from agent.grounding.passages import shown
from agent.grounding.speech import is_small_talk
from agent.middleware.calls import Handler, Middleware
from agent.outcome import first_search
from agent.prompts import Prompts
from agent.turn import CURRENT

PASSAGE_CHARS = 11_000
"""With the prompt, the map and the tools, a first request stays under 16,000 characters."""
RESERVED = 4000
"""Passages get a character for each token beyond this: about a third of the rest of the window."""
SMALL_WINDOW, FEW_CHARS = 12_000, 2200
"""A model with a smaller window is mostly a small one. It is slow to read, is led astray by many
passages, and heeds the last one most."""


def passage_chars(window: int) -> int:
    return FEW_CHARS if window < SMALL_WINDOW else min(PASSAGE_CHARS, window - RESERVED)


class Briefing(Middleware):
    """The system prompt is the same for every question, so that providers can cache it."""

    def __init__(self, role: str, window: int, with_search: bool, prompts: Prompts) -> None:
        self._role = role
        self._prompt, self._question = prompts[role], prompts["question"]
        self._chars = passage_chars(window) * with_search
        self._best_last = window < SMALL_WINDOW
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
            is_new = asked.text not in turn.reading.found
            found = await first_search(turn, str(asked.text), self._chars)
            lines = shown(reversed(found.results) if self._best_last else found.results)
            turn.reading.lines += lines.read() if is_new else []
            rows = [*lines.rows, f"[{found.notice}]" if found.notice else ""]
            passages = "\n".join(rows).strip() or "[No passage matches.]"
            asked = HumanMessage(
                self._question.substitute(passages=passages, question=asked.text).strip()
            )
        return await handler(
            request.override(system_message=SystemMessage(system), messages=[asked, *work])
        )
