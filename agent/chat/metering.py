"""Tells a question's account of every model call, whichever part of the agent makes it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.outputs import LLMResult
from langchain_core.tracers.context import register_configure_hook

from agent.answer import Usage
from agent.chat.account import Account
from agent.models.errors import NotSetUp, ReportedError, causes
from agent.models.failures import UNREACHABLE
from agent.spending import tokens

REPLY_TOKENS = 500
"""Stands for a reply that has yet to come, or that never came whole."""

# langchain adds the handler in this variable to every run that starts while it is set.
_CURRENT: ContextVar["CallMeter | None"] = ContextVar("meter", default=None)
register_configure_hook(_CURRENT, inheritable=True)


class CallMeter(AsyncCallbackHandler):
    raise_error = True
    run_inline = True

    def __init__(self, account: Account, after_step: Callable[[bool], None] | None = None) -> None:
        """`after_step` is told whether the step that has ended is the whole graph."""
        self._account = account
        self._after_step = after_step

    @contextmanager
    def running(self) -> Iterator[None]:
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)

    async def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **more: Any
    ) -> None:
        call = more["invocation_params"]
        if call["_type"] != "docshell":
            return  # A provider's own model, at work inside a call that is already counted.
        sent = sum(map(_size, messages[0])) + tokens(str(call.get("tools", "")))
        await self._account.begin_call(run_id, Usage(1, sent, REPLY_TOKENS))

    async def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        generation: Any = response.generations[0][0]
        reply, estimate = generation.message, self._account.estimate_of(run_id) or Usage()
        used = reply.usage_metadata or {}
        sent = max(used.get("input_tokens", 0), 0) or estimate.input_tokens
        written = max(used.get("output_tokens", 0), 0) or _size(reply)
        self._account.end_call(run_id, Usage(1, sent, written, reply.response_metadata.get("cost")))

    async def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        estimate = self._account.estimate_of(run_id)
        self._account.end_call(run_id, None if _was_not_taken(error) else estimate)

    async def on_chain_end(
        self, outputs: Any, *, parent_run_id: UUID | None = None, **_: Any
    ) -> None:
        if self._after_step:
            self._after_step(parent_run_id is None)


def _size(message: BaseMessage) -> int:
    return tokens(f"{message.content}{getattr(message, 'tool_calls', '')}")


def _was_not_taken(error: BaseException) -> bool:
    """Providers bill no request that they refuse or never get, so an outage uses up nothing."""
    if isinstance(error, ReportedError):
        return error.status is not None
    kinds = {kind.__name__ for cause in causes(error) for kind in type(cause).__mro__}
    return isinstance(error, NotSetUp) or bool(kinds & UNREACHABLE)
