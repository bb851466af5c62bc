"""Passes what the model writes through the citation check, on its way to the asker."""

import hashlib

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse

from agent.citations import Citations
from agent.errors import BadReply
from agent.middleware.calls import Handler, final, reply_of
from agent.turn import CURRENT


class Verification(AgentMiddleware):
    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        turn = CURRENT.get()
        citations = Citations(turn.docs, turn.evidence)

        async def relay(text: str, last: bool = False) -> None:
            if turn.cleared:
                await turn.cleared.wait()
            turn.say(await citations.feed(text, last))

        model = request.model
        if turn.listener:
            streamed = {"streaming": True, "disable_streaming": False, "on_text": relay}
            model = model.model_copy(update=streamed)
        turn.prompt_hash = hashlib.sha256((request.system_prompt or "").encode()).hexdigest()[:16]
        response = await handler(request.override(model=model))
        reply = reply_of(response)
        await relay("" if turn.listener else reply.text, last=True)
        if reply.tool_calls:
            turn.restart("step")
            reply.content = citations.text
            return response
        if not citations.text.strip():
            raise BadReply("sent nothing but citations that do not hold")
        answer = turn.answer(
            citations.text,
            citations.draft,
            model=getattr(model, "model_name", None),
            citations=citations.valid,
            citations_removed=citations.removed,
        )
        return final(answer)
