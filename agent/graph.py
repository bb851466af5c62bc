"""The deep agent. A run needs a current Turn, which says who asks."""

import logging
from typing import Any

import openai
from deepagents import create_deep_agent
from deepagents.backends import StateBackend
from deepagents.middleware import SubAgentMiddleware
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ToolCallRequest, ToolErrorMiddleware
from langgraph.graph.state import CompiledStateGraph

from agent.errors import ChatError, NoAnswer
from agent.middleware.briefing import Briefing
from agent.middleware.budget import Budget
from agent.middleware.fallback import Fallback
from agent.middleware.guardrail import Guardrail
from agent.middleware.history import History
from agent.middleware.outcome import Outcome
from agent.middleware.replies import Replies
from agent.middleware.verification import Verification
from agent.models import Endpoint, chat_model
from agent.settings import AssistantSettings, ModelSettings
from agent.tools import docs_tools
from agent.turn import CURRENT

log = logging.getLogger(__name__)

NAME = "docs_agent"
TASK = 'Hand one self-contained part of a question to a researcher (subagent_type "research").'
# Their file tools see an empty scratch disk; History does the work of the next two; the last
# reports to a parent on another server.
UNUSED_DEFAULTS = (
    "FilesystemMiddleware",
    "SummarizationMiddleware",
    "PatchToolCallsMiddleware",
    "_ParentNotifierMiddleware",
)


def build_graph(
    settings: AssistantSettings, client: openai.DefaultAsyncHttpxClient, *, search: bool = True
) -> CompiledStateGraph:
    """`client` carries the model calls. Without `search`, the only tool is the shell."""
    chain = [Endpoint.of(model, client) for model in settings.chain()]
    own_judge = settings.guardrail.model
    judges = [Endpoint.of(own_judge, client)] if own_judge and chain else chain
    # Fallback picks the model of each call. With none, the graph still runs and gives passages.
    model = chain[0].model if chain else chat_model(ModelSettings(name="none"), client)
    window = min((endpoint.window for endpoint in chain), default=0)
    tools = docs_tools(settings.agent.max_tokens_read, window, search)
    budget, fallback = Budget(settings.agent), Fallback(chain, settings.agent)
    tool_errors = ToolErrorMiddleware(_as_text)

    # Subagents inherit no middleware. The outermost comes first in both lists.
    researching: list[AgentMiddleware[Any, Any]] = [
        Briefing("research", settings, search),
        budget,
        fallback,
        History(chain, remembers=False),
        Replies(),
        tool_errors,
    ]
    researcher = create_agent(model, tools, middleware=researching)
    answering: list[AgentMiddleware[Any, Any]] = [
        *map(Without, UNUSED_DEFAULTS),
        SubAgentMiddleware(
            backend=StateBackend(),
            subagents=[{"name": "research", "description": TASK, "runnable": researcher}],
            task_description=TASK,
        ),
        Outcome(),
        Briefing("answer", settings, search),
        Guardrail(settings.guardrail, judges),
        budget,
        fallback,
        History(chain, remembers=True),
        Verification(),
        Replies(),
        tool_errors,
        TaskSteps(),
    ]
    return create_deep_agent(model, tools, middleware=answering, name=NAME)


class Without(AgentMiddleware):
    """Does nothing, in place of the default middleware of that name."""

    def __init__(self, name: str) -> None:
        self._name = name

    @property
    def name(self) -> str:
        return self._name


class TaskSteps(AgentMiddleware):
    """Shows a handed-over part as a step, as the docs tools show their own."""

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Any) -> Any:
        if request.tool_call["name"] == "task":
            CURRENT.get().step("task", str(request.tool_call["args"].get("description", "")))
        return await handler(request)


def _as_text(error: Exception, request: ToolCallRequest) -> str:
    if not isinstance(error, ChatError | NoAnswer | TypeError | ValueError):
        log.error("The tool %s failed.", request.tool_call["name"], exc_info=error)
    return f"Error: {error}"
