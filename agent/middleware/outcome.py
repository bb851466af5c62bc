"""Ends the turn in an Answer, whatever the models did, and tells the trace how it went."""

from dataclasses import replace

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import AIMessage

from agent.answer import KEY
from agent.errors import NoAnswer, OffTopic
from agent.middleware.calls import Handler, Middleware, reply_of
from agent.outcome import NO_MODEL, conclude, refuse
from agent.tracing import annotate
from agent.turn import CURRENT


class Outcome(Middleware):
    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        turn = CURRENT.get()
        try:
            response = await handler(request)
            if reply_of(response).tool_calls:
                return response
            answer = await conclude(turn)
        except OffTopic as refusal:
            answer = refuse(turn, str(refusal))
        except NoAnswer as failure:
            cause = str(failure) or None
            answer = await conclude(turn, failure.notice if cause else NO_MODEL, cause)
        annotate(answer, turn.reading.prompt_hash)
        turn.answer = answer
        # A LangGraph client can read the message, and the cause of a failure is for the owner.
        id, metadata = turn.stream.message_id, {KEY: replace(answer, cause=None).record}
        return ModelResponse([AIMessage(answer.answer, id=id, response_metadata=metadata)])
