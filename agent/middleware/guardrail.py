"""The topic check. It runs beside the first model call, whose output waits for the verdict."""

import asyncio
import logging

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import HumanMessage, SystemMessage

from agent.answer import Verdict
from agent.errors import NoAnswer, OffTopic
from agent.grounding.speech import is_small_talk
from agent.middleware.calls import Handler, Middleware
from agent.middleware.verdict import judgement, only_refuses, read_verdict
from agent.models.chain import Chain, Endpoint
from agent.prompts import Prompts
from agent.settings import GuardrailSettings
from agent.turn import CURRENT, Turn

log = logging.getLogger(__name__)

REFUSAL = "I can only help with questions about these docs."
UNCHECKED = "I could not check that this question is about these docs. Please ask again."
RECENT = 3


class Guardrail(Middleware):
    def __init__(self, settings: GuardrailSettings, chain: Chain, prompts: Prompts) -> None:
        self._settings = settings
        self._chain = chain
        self._prompt = prompts["guardrail"]
        self._deciding = True

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        turn = CURRENT.get()
        if turn.verdict != "off" or not (self._settings.enabled and self._chain.endpoints):
            return await handler(request)
        if is_small_talk(turn.conversation.question):
            turn.verdict = "allowed"
            return await handler(request)
        turn.stream.paused = True
        judging = asyncio.ensure_future(self._judge(turn))
        answering = asyncio.ensure_future(handler(request))
        try:
            # A server with one slot takes the two calls in turn, so the check is only late once
            # the answer has had to wait for it.
            await asyncio.wait([judging, answering], return_when=asyncio.FIRST_COMPLETED)
            in_time, _ = await asyncio.wait([judging], timeout=self._settings.timeout)
            turn.verdict, refusal = judging.result() if in_time else ("undecided", "")
            judging.cancel()
            if turn.verdict == "undecided" and self._deciding:
                why = "Its model failed or wrote none" if in_time else "It was late"
                log.warning("The topic check gave no verdict. %s. See [guardrail].", why)
            self._deciding = turn.verdict != "undecided"
            if turn.verdict == "refused":
                raise OffTopic(refusal)
            if turn.verdict == "undecided" and self._settings.undecided == "refuse":
                raise OffTopic(UNCHECKED)
            turn.stream.paused = False
            return await answering
        finally:
            for task in judging, answering:
                task.cancel()
            await asyncio.gather(judging, answering, return_exceptions=True)

    async def _judge(self, turn: Turn) -> tuple[Verdict, str]:
        """The verdict, and the words of a refusal."""
        recent = "".join(
            f"User: {answer.question[:500]}\nAssistant: {answer.draft[:500]}\n\n"
            for answer in turn.conversation.earlier[-RECENT:]
        )
        system = self._prompt.substitute(topic=self._settings.topic, map=turn.reading.map)
        message = f"{recent}New message: {turn.conversation.question}"
        messages = [SystemMessage(system), HumanMessage(message)]

        async def attempt(endpoint: Endpoint) -> str:
            reply = await judgement(endpoint.model, messages)
            turn.spending.count(reply)
            return reply.text

        try:
            on_topic, said = read_verdict(await self._chain.call(attempt, turn.deadline))
        except (NoAnswer, ValueError):
            return "undecided", ""
        return "allowed" if on_topic else "refused", said if only_refuses(said) else REFUSAL
