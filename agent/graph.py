"""The deep agent. A run needs a current Turn, which says who asks."""

from collections.abc import Sequence

import httpx2
from deepagents import create_deep_agent
from deepagents.backends import StateBackend
from deepagents.middleware import SubAgentMiddleware
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langgraph.graph.state import CompiledStateGraph

from agent.middleware.briefing import Briefing
from agent.middleware.budget import Budget
from agent.middleware.fallback import Fallback
from agent.middleware.guardrail import Guardrail
from agent.middleware.history import History
from agent.middleware.opening import Opening
from agent.middleware.outcome import Outcome
from agent.middleware.repair import Repair
from agent.middleware.replies import Replies
from agent.middleware.tool_calls import ToolCalls
from agent.middleware.verification import ReportVerification, Verification
from agent.middleware.without import Without
from agent.models.chain import Chain
from agent.models.factory import chat_model, chat_models, no_model
from agent.prompts import Prompts
from agent.settings import AssistantSettings
from agent.tools import docs_tools

NAME = "docs_agent"
UNUSED_DEFAULTS = (
    "FilesystemMiddleware",  # Its tools see an empty scratch disk, not the docs.
    "SummarizationMiddleware",  # History does this and the next, for each model's own window.
    "PatchToolCallsMiddleware",
    "UnsupportedContentMiddleware",  # This and the next are for images and remote parents.
    "_ParentNotifierMiddleware",
)


def build_graph(
    settings: AssistantSettings,
    client: httpx2.AsyncClient,
    prompts: Prompts,
    *,
    search: bool = True,
    extra: Sequence[AgentMiddleware] = (),
) -> CompiledStateGraph:
    """`client` carries the model calls. Without `search`, the only way to read is the shell.

    `extra` middleware, such as langchain's own, runs closest to the model.
    """
    limits, models = settings.agent, chat_models(settings.chain(), client)
    chain = Chain(models, limits.cooldown, limits.max_seconds)
    # A chain of its own, so that a check that fails never rests the model that answers.
    judge = settings.guardrail.model
    judging = [chat_model(judge, client), *models] if judge and models else models
    judges = Chain(judging, limits.cooldown, limits.max_seconds)
    # Fallback picks the model of each call. With none, the graph still runs and gives passages.
    model = models[0] if models else no_model()
    tools = docs_tools(limits.max_tokens_read, chain.window, search)

    # Subagents inherit no middleware, so the researcher is given its share.
    researching = [
        Briefing("research", chain.window, search, prompts),
        Budget(limits, prompts),
        Fallback(chain),
        History(chain, prompts, remembers=False),
        ReportVerification(),
        Replies(),
        ToolCalls(),
        *extra,
    ]
    task = prompts["task"].substitute().strip()
    researcher = create_agent(model, tools, middleware=researching)
    delegating = SubAgentMiddleware(
        backend=StateBackend(),
        subagents=[{"name": "research", "description": task, "runnable": researcher}],
        task_description=task,
    )
    # The outermost first.
    answering = [
        Outcome(),
        Opening(limits),
        Repair(prompts),
        Guardrail(settings.guardrail, judges, prompts),
        Briefing("answer", chain.window, search, prompts),
        Budget(limits, prompts),
        Fallback(chain),
        History(chain, prompts, remembers=True),
        Verification(chain),
        Replies(),
        ToolCalls(),
        *extra,
    ]
    middleware = [*map(Without, UNUSED_DEFAULTS), delegating, *answering]
    return create_deep_agent(model, tools, middleware=middleware, name=NAME)
