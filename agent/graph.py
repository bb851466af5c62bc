"""The deep agent. A run needs a current Turn, which says who asks."""

import openai
from deepagents import create_deep_agent
from deepagents.backends import StateBackend
from deepagents.middleware import SubAgentMiddleware
from langchain.agents import create_agent
from langgraph.graph.state import CompiledStateGraph

from agent.middleware.briefing import Briefing
from agent.middleware.budget import Budget
from agent.middleware.fallback import Fallback
from agent.middleware.guardrail import Guardrail
from agent.middleware.history import History
from agent.middleware.layers import Layers, Without
from agent.middleware.outcome import Outcome
from agent.middleware.replies import Replies
from agent.middleware.tool_calls import ToolCalls
from agent.middleware.verification import Verification
from agent.models.chain import Endpoint, chat_model
from agent.settings import AssistantSettings, ModelSettings
from agent.tools import docs_tools

NAME = "docs_agent"
TASK = 'Hand one self-contained part of a question to a researcher (subagent_type "research").'
UNUSED_DEFAULTS = (
    "FilesystemMiddleware",  # Its tools see an empty scratch disk, not the docs.
    "SummarizationMiddleware",  # History does this and the next, for each model's own window.
    "PatchToolCallsMiddleware",
    "AnthropicPromptCachingMiddleware",  # The rest are for other APIs, images and remote parents.
    "UnsupportedContentMiddleware",
    "_ParentNotifierMiddleware",
)


def build_graph(
    settings: AssistantSettings, client: openai.DefaultAsyncHttpxClient, *, search: bool = True
) -> CompiledStateGraph:
    """`client` carries the model calls. Without `search`, the only tool is the shell."""
    addresses = len({model.base_url for model in settings.chain()})
    chain = [Endpoint.of(model, client, addresses) for model in settings.chain()]
    own_judge = settings.guardrail.model
    judges = [Endpoint.of(own_judge, client)] if own_judge and chain else chain
    # Fallback picks the model of each call. With none, the graph still runs and gives passages.
    model = chain[0].model if chain else chat_model(ModelSettings(name="none"), client)
    window = min((endpoint.window for endpoint in chain), default=0)
    tools = docs_tools(settings.agent.max_tokens_read, window, search)
    budget, fallback = Budget(settings.agent), Fallback(chain, settings.agent)

    # Subagents inherit no middleware, so the researcher is given its share.
    researching = Layers(
        Briefing("research", settings, search),
        budget,
        fallback,
        History(chain, remembers=False),
        Replies(),
    )
    researcher = create_agent(model, tools, middleware=[researching, ToolCalls()])
    delegating = SubAgentMiddleware(
        backend=StateBackend(),
        subagents=[{"name": "research", "description": TASK, "runnable": researcher}],
        task_description=TASK,
    )
    answering = Layers(
        Outcome(),
        Briefing("answer", settings, search),
        Guardrail(settings.guardrail, judges),
        budget,
        fallback,
        History(chain, remembers=True),
        Verification(),
        Replies(),
    )
    middleware = [*map(Without, UNUSED_DEFAULTS), delegating, answering, ToolCalls()]
    return create_deep_agent(model, tools, middleware=middleware, name=NAME)
