"""Sends a tool's failure back to the model as text, and shows a hand-over as a step."""

import logging
from typing import Any

from langchain.agents.middleware import ToolCallRequest, ToolErrorMiddleware

from agent.errors import ChatError, NoAnswer
from agent.turn import CURRENT

log = logging.getLogger(__name__)


class ToolCalls(ToolErrorMiddleware):
    def __init__(self) -> None:
        super().__init__(_as_text)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Any) -> Any:
        # The docs tools announce their own steps, one for each query.
        if request.tool_call["name"] == "task":
            CURRENT.get().step("task", str(request.tool_call["args"].get("description", "")))
        return await super().awrap_tool_call(request, handler)


def _as_text(error: Exception, request: ToolCallRequest) -> str:
    if not isinstance(error, ChatError | NoAnswer | TypeError | ValueError):
        log.error("The tool %s failed.", request.tool_call["name"], exc_info=error)
    return f"Error: {error}"
