"""Opens a turn, and writes the system prompt around a map of the caller's view."""

import time

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AnyMessage, SystemMessage

from agent.answer import KEY, Answer
from agent.chat.admission import admit
from agent.grounding.revocation import visible
from agent.middleware.calls import Handler, exchanges
from agent.prompts import prompt
from agent.redact import redact
from agent.settings import AssistantSettings
from agent.turn import CURRENT, Turn


class Briefing(AgentMiddleware):
    """Nothing in the prompt changes from call to call, so that providers can cache it."""

    def __init__(self, role: str, settings: AssistantSettings, with_search: bool) -> None:
        self._settings = settings
        self._prompt = prompt(role)
        self._opens = role == "answer"
        start = "`search`" if with_search else "`grep -rniE` for its likely words"
        self._method = prompt("method").substitute(start=start).strip()

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        turn = CURRENT.get()
        if self._opens and not turn.question:
            await self._open(turn, request.messages)
        own = self._settings.agent.instructions.strip()
        text = self._prompt.substitute(
            method=self._method,
            instructions=f"\nFrom the owner of the docs\n{own}\n" if own else "",
            map=turn.map,
        )
        return await handler(request.override(system_message=SystemMessage(text)))

    async def _open(self, turn: Turn, messages: list[AnyMessage]) -> None:
        *earlier, latest = exchanges(messages) or [[]]
        turn.started = time.monotonic()
        turn.question = admit(latest[0].text if latest else "", self._settings.chat.max_message)
        turn.read += [run for m in latest if m.type == "tool" for run in m.artifact or ()]
        result = await turn.docs.run(f"map --chars {self._settings.agent.map_chars} /")
        turn.map, turn.revision = result["stdout"].strip(), result["revision"]
        answers = [answer for answer in map(_answer, earlier) if answer and not answer.refused]
        turn.earlier = await visible(answers, turn.docs, turn.revision)
        turn.summary = turn.earlier[-1].summary if turn.earlier else None


def _answer(exchange: list[AnyMessage]) -> Answer | None:
    """None for a turn that was stopped: its question may not have passed the guardrail."""
    last = exchange[-1]
    if KEY in last.response_metadata:
        return Answer(**last.response_metadata[KEY])
    if last.type == "ai" and not last.tool_calls:
        # A LangGraph client may bring a conversation of its own. It proves no lines.
        return Answer(redact(exchange[0].text), last.text, redact(last.text))
    return None
