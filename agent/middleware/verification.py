"""Passes what the model writes through the citation check, on its way to the asker."""

import hashlib

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse

from agent.errors import BadReply
from agent.grounding.citations import Citations
from agent.middleware.calls import Handler, final, reply_of
from agent.turn import CURRENT


class Verification(AgentMiddleware):
    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        turn = CURRENT.get()
        citations, streamed = Citations(turn.docs, turn.evidence), []

        async def relay(text: str, last: bool = False) -> None:
            if turn.cleared:
                await turn.cleared.wait()
            streamed.append(text)
            turn.say(await citations.feed(text, last))

        model = request.model
        if turn.listener:
            model = model.model_copy(update={"on_text": relay})
        turn.prompt_hash = hashlib.sha256((request.system_prompt or "").encode()).hexdigest()[:16]
        response = await handler(request.override(model=model))
        reply, said = reply_of(response), "".join(streamed)
        if not reply.text.startswith(said):
            # Only its end showed that the start was the model's thinking.
            turn.restart("step")
            citations, said = Citations(turn.docs, turn.evidence), ""
        await relay(reply.text[len(said) :], last=True)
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
