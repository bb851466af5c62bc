"""Counts what each reply cost, and drops tool calls that nobody offered."""

from langchain.agents.middleware import ModelRequest, ModelResponse

from agent.middleware.calls import Handler, Middleware, reply_of
from agent.turn import CURRENT


class Replies(Middleware):
    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        reply = reply_of(response := await handler(request))
        CURRENT.get().spending.count(reply)
        # Text that came with calls nobody offered is the answer.
        if (not request.tools or request.tool_choice == "none") and reply.text.strip():
            reply.tool_calls = []
        return response
