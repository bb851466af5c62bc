"""Opens the turn from the graph's messages, and passes on only those of this question."""

import time
from dataclasses import replace

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import AnyMessage

from agent.answer import KEY, Answer
from agent.docs import LineRange
from agent.grounding.revocation import visible
from agent.middleware.calls import Handler, Middleware, exchanges
from agent.redact import redact
from agent.settings import AgentSettings
from agent.turn import CURRENT, Conversation, Turn


class Opening(Middleware):
    def __init__(self, settings: AgentSettings) -> None:
        self._settings = settings

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        *earlier, latest = exchanges(request.messages)
        if not (turn := CURRENT.get()).conversation.question:
            await self._open(turn, earlier, latest)
        return await handler(request.override(messages=latest))

    async def _open(
        self, turn: Turn, earlier: list[list[AnyMessage]], latest: list[AnyMessage]
    ) -> None:
        turn.started, reading = time.monotonic(), turn.reading
        result = await turn.docs.run(f"map --chars {self._settings.map_chars} /")
        reading.map, reading.revision = result.stdout.strip(), result.revision
        reading.instructions = self._settings.instructions
        # A LangGraph client can run a turn again from its middle, with these lines already read.
        runs = (run for m in latest if m.type == "tool" for run in m.artifact or ())
        reading.lines += (LineRange(**run) for run in runs)
        answers = [one for one in map(_answer, earlier) if one and one.status != "refused"]
        answers = await visible(answers, turn.docs, reading.revision)
        summary = answers[-1].summary if answers else None
        turn.conversation = Conversation(str(latest[0].text), answers, summary)


def _answer(exchange: list[AnyMessage]) -> Answer | None:
    """None for a turn that was stopped: its question may not have passed the topic check."""
    question, last = str(exchange[0].text), exchange[-1]
    if KEY in last.response_metadata:
        # Other middleware may have redacted the message since.
        return replace(Answer.load(last.response_metadata[KEY]), question=question)
    if last.type == "ai" and not last.tool_calls:
        # A LangGraph client may bring a conversation of its own. Nothing in it was checked.
        return Answer(redact(question), str(last.text), redact(last.text), "partial")
    return None
