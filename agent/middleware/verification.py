"""Checks what the model writes. The asker sees a sentence only once it has passed."""

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.runnables import ensure_config
from langgraph.constants import TAG_NOSTREAM

from agent.grounding.check import Checker
from agent.grounding.sentences import finished
from agent.middleware.calls import Handler, Middleware, reply_of
from agent.models.chain import Chain
from agent.models.chat_model import streaming
from agent.turn import CURRENT, Attempt, Turn

NO_FINDINGS = "The researcher found nothing that the docs support."
RECHECK = 1.05
"""A text is checked again once it has grown by this much, so that the work stays linear."""


class Verification(Middleware):
    def __init__(self, chain: Chain) -> None:
        self._chain = chain

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        turn = CURRENT.get()
        relay, name = Relay(turn), self._chain.endpoint_of(request.model).settings.name
        if turn.stream.listener:
            request = request.override(model=streaming(request.model, relay.add))
        reply = reply_of(response := await handler(request))
        if reply.tool_calls:
            turn.stream.restart("step")
            reply.content = without_text(reply.content)
            return response
        checked = (await checker_for(turn)).check(reply.text)
        messages = request.state["messages"]
        after = next(n for n, m in enumerate(reversed(messages), 1) if m.type == "human")
        turn.attempts.append(Attempt(name, str(reply.text), checked, after))
        return response


class ReportVerification(Middleware):
    """Marks what a researcher's report says and the docs do not, before the agent reads it."""

    async def awrap_model_call(self, request: ModelRequest, handler: Handler) -> ModelResponse:
        reply = reply_of(response := await handler(request))
        if not reply.tool_calls:
            checked = (await checker_for(CURRENT.get())).check(reply.text)
            reply.content = NO_FINDINGS if checked.status == "passages" else checked.draft
        return response


class Relay:
    """Shows each finished sentence of a reply, until one comes that is in doubt."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._checker: Checker | None = None
        self._text = ""
        self._tried = 0
        self._in_doubt = False

    async def add(self, piece: str) -> None:
        turn = self._turn
        self._text += piece
        if self._in_doubt or len(self._text) < RECHECK * self._tried or _is_kept_off_streams():
            return
        self._tried = len(self._text)
        if turn.verdict == "undecided" or turn.stream.paused:
            return
        if not (start := finished(self._text)):
            return
        self._checker = self._checker or await checker_for(turn)
        checked = self._checker.check(start, whole=False)
        # A marker that leads nowhere yet may get its target in a list at the end.
        self._in_doubt = not checked.firm or checked.removed > 0
        if not self._in_doubt and checked.status != "passages":
            turn.stream.show(checked.text)


async def checker_for(turn: Turn) -> Checker:
    conversation = turn.conversation
    return Checker(
        await turn.reading.evidence(turn.docs, conversation.question, conversation.earlier)
    )


def without_text(content: str | list[str | dict]) -> str | list[str | dict]:
    """Words beside a tool call were never checked. Reasoning stays: providers need it back."""
    if isinstance(content, str):
        return ""
    return [block for block in content if isinstance(block, dict) and block.get("type") != "text"]


def _is_kept_off_streams() -> bool:
    """By langchain's convention, as when PIIMiddleware has yet to redact the reply."""
    return TAG_NOSTREAM in getattr(ensure_config().get("callbacks"), "inheritable_tags", ())
