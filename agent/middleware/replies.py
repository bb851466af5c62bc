"""Counts what each reply cost, and drops tool calls that nobody offered."""

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse

from agent.middleware.calls import Handler, reply_of
from agent.turn import CURRENT


class Replies(AgentMiddleware):
    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        response = await handler(request)
        reply, turn = reply_of(response), CURRENT.get()
        if reply.usage_metadata:
            turn.input_tokens += reply.usage_metadata["input_tokens"]
            turn.output_tokens += reply.usage_metadata["output_tokens"]
        # Text that came with calls nobody offered is the answer.
        if not request.tools and reply.text.strip():
            reply.tool_calls = []
        return response
