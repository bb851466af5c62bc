"""Gives the model one chance, with its tools, to put right what the docs do not support."""

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, HumanMessage

from agent.grounding.check import CheckedText
from agent.grounding.speech import is_small_talk
from agent.middleware.calls import Handler, Middleware
from agent.outcome import is_chat
from agent.prompts import Prompts
from agent.turn import CURRENT, Attempt

STEP = "The draft says something that the docs do not, so the model is correcting it"
MAX_FAULTS = 8


class Repair(Middleware):
    """The faulty draft never enters the graph's state, where a LangGraph client would see it."""

    def __init__(self, prompts: Prompts) -> None:
        self._repair, self._reread = prompts["repair"], prompts["reread"]

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        turn = CURRENT.get()
        if not turn.attempts:
            response = await handler(request)
            if not turn.attempts or _stands(turn.attempts[0].checked):
                return response
            if is_chat(turn, turn.attempts[0]) or is_small_talk(turn.conversation.question):
                return response
            turn.stream.restart("step")
            turn.step("check", STEP)
        return await handler(self._with_faults(request, turn.attempts[0]))

    def _with_faults(self, request: ModelRequest, draft: Attempt) -> ModelRequest:
        told = HumanMessage(self._note(draft.checked).strip())
        before, after = request.messages[: draft.after], request.messages[draft.after :]
        return request.override(messages=[*before, AIMessage(draft.written), told, *after])

    def _note(self, checked: CheckedText) -> str:
        # A small model that is only told of its fault writes the same again.
        if checked.closest:
            return self._reread.substitute(line=checked.closest, question=checked.evidence.question)
        faults = "\n".join(f"- {fault}" for fault in checked.faults[:MAX_FAULTS])
        return self._repair.substitute(faults=faults or "- all of it")


def _stands(checked: CheckedText) -> bool:
    return checked.status == "answered" or (checked.status == "not_found" and not checked.closest)
