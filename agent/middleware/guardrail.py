"""The topic check. It runs beside the first model call, whose output waits for the verdict."""

import asyncio
import json
import logging
import re
from collections.abc import Sequence

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import HumanMessage, SystemMessage

from agent.grounding.citations import Citations
from agent.middleware.calls import Handler, final
from agent.models.chain import Endpoint
from agent.prompts import prompt
from agent.settings import GuardrailSettings
from agent.turn import CURRENT, Turn

log = logging.getLogger(__name__)

REFUSAL = "I can only help with questions about these docs."
UNCHECKED = "I could not check that this question is about these docs. Please ask again."
MAX_REFUSAL = 240
RECENT = 3
VERDICT = re.compile(r"""(?<!\\)["']on_topic["']\s*:\s*["']?(true|false)""", re.IGNORECASE)
REPLY = re.compile(r'"reply"\s*:\s*("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")')


class Guardrail(AgentMiddleware):
    def __init__(self, settings: GuardrailSettings, endpoints: Sequence[Endpoint]) -> None:
        self._settings = settings
        self._endpoints = endpoints
        self._prompt = prompt("guardrail")
        self._deciding = True

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        turn = CURRENT.get()
        if turn.cleared or not (self._settings.enabled and self._endpoints):
            return await handler(request)
        turn.cleared = asyncio.Event()
        answering = asyncio.ensure_future(handler(request))
        try:
            turn.guardrail, refusal = await self._judge(turn)
            if refusal is None:
                turn.cleared.set()
                return await answering
        finally:
            answering.cancel()
            await asyncio.gather(answering, return_exceptions=True)
        text = await Citations(turn.docs, ()).feed(refusal, last=True)
        turn.say(text)
        return final(turn.answer(text, text, refused=True))

    async def _judge(self, turn: Turn) -> tuple[str, str | None]:
        """The verdict, and the refusal if it means one."""
        endpoint = next((e for e in self._endpoints if not e.resting), self._endpoints[0])
        recent = "".join(
            f"User: {answer.question[:500]}\nAssistant: {answer.draft[:500]}\n\n"
            for answer in turn.earlier[-RECENT:]
        )
        messages = [
            SystemMessage(self._prompt.substitute(topic=self._settings.topic, map=turn.map)),
            HumanMessage(f"{recent}New message:\n{turn.question}"),
        ]
        try:
            async with asyncio.timeout(self._settings.timeout):
                reply = await endpoint.model.ainvoke(messages, {"run_name": "guardrail"})
            on_topic, said = read_verdict(reply.text)
        except Exception as error:
            if self._deciding:
                log.info("The guardrail could not decide (%s).", type(error).__name__)
            self._deciding = False
            return "undecided", UNCHECKED if self._settings.undecided == "refuse" else None
        self._deciding = True
        if on_topic:
            return "allowed", None
        # A long refusal may be the very answer that was asked for.
        return "refused", said if 0 < len(said) <= MAX_REFUSAL else REFUSAL


def read_verdict(text: str) -> tuple[bool, str]:
    """Raises ValueError unless the text holds a verdict. It need not be good JSON."""
    verdict = VERDICT.search(text)
    if not verdict:
        raise ValueError("no verdict")
    reply = REPLY.search(text)
    return verdict[1].lower() == "true", json.loads(reply[1], strict=False).strip() if reply else ""
