"""Sends a tool's failure back to the model as text, and shows a hand-over as a step."""

import asyncio
import logging
import time
from typing import Any

from langchain.agents.middleware import ToolCallRequest, ToolErrorMiddleware
from langchain_core.messages import ToolMessage

from agent.errors import ChatError, NoAnswer
from agent.turn import CURRENT

log = logging.getLogger(__name__)


class ToolCalls(ToolErrorMiddleware):
    def __init__(self) -> None:
        super().__init__(_as_text)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Any) -> Any:
        turn = CURRENT.get()
        # The docs tools announce their own steps, one for each query.
        if (call := request.tool_call)["name"] == "task":
            turn.step("task", str(call["args"].get("description", "")))
            # There is only one kind, so a model that names none or another still gets it.
            arguments = call["args"] | {"subagent_type": "research"}
            request = request.override(tool_call=call | {"args": arguments})

        async def in_time(request: ToolCallRequest) -> Any:
            async with asyncio.timeout(turn.deadline - time.monotonic()):
                return await handler(request)

        before = len(turn.reading.lines)
        result: Any = await super().awrap_tool_call(request, in_time)
        # A LangGraph client can run again from here, as a new Turn that needs these lines.
        message = result if isinstance(result, ToolMessage) else result.update["messages"][-1]
        message.artifact = [vars(lines) for lines in turn.reading.lines[before:]]
        return result


def _as_text(error: Exception, request: ToolCallRequest) -> str:
    if not isinstance(error, ChatError | NoAnswer | TimeoutError | TypeError | ValueError):
        log.error("The tool %s failed.", request.tool_call["name"], exc_info=error)
    return f"Error: {error}"
