"""Sees that a turn ends in an answer, and tells the trace how it went."""

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse

from agent.answer import KEY, Answer
from agent.errors import NoAnswer
from agent.grounding.passages import passages
from agent.middleware.calls import Handler, final, reply_of
from agent.tracing import annotate
from agent.turn import CURRENT


class Outcome(AgentMiddleware):
    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        turn = CURRENT.get()
        try:
            response = await handler(request)
        except NoAnswer as cause:
            response = final(await passages(turn, str(cause)))
        if record := reply_of(response).response_metadata.get(KEY):
            annotate(Answer(**record), turn.prompt_hash)
        return response
