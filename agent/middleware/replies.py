"""Counts what each reply cost, and mends what careless servers get wrong in it."""

from uuid import uuid4

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse

from agent.errors import BadReply
from agent.middleware.calls import Handler, reply_of
from agent.turn import CURRENT

MAX_CALLS = 16


class Replies(AgentMiddleware):
    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        response = await handler(request)
        reply, turn = reply_of(response), CURRENT.get()
        if reply.usage_metadata:
            turn.input_tokens += reply.usage_metadata["input_tokens"]
            turn.output_tokens += reply.usage_metadata["output_tokens"]
        if not all(call["name"] for call in reply.tool_calls):
            raise BadReply("sent a malformed tool call")
        # Some servers repeat ids, and a message would replace the earlier one with its id.
        reply.id = str(uuid4())
        calls = reply.tool_calls[:MAX_CALLS]
        if len({call["id"] for call in calls} - {None, ""}) < len(calls):
            calls = [call | {"id": f"call_{uuid4().hex[:24]}"} for call in calls]
        # Text that came with calls nobody offered is the answer.
        reply.tool_calls = [] if not request.tools and reply.text.strip() else calls
        reply.additional_kwargs.pop("tool_calls", None)
        return response
