"""Runs the graph for one question. Importing this module loads langchain, which takes seconds."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langchain_core.runnables import RunnableConfig

from agent.answer import KEY, Answer
from agent.docs import Docs
from agent.graph import build_graph
from agent.models.wire import model_client
from agent.prompts import Prompts, load_prompts
from agent.settings import AssistantSettings
from agent.stream import Listener, Stream
from agent.tracing import Tracing
from agent.turn import Turn


class Assistant:
    def __init__(
        self,
        settings: AssistantSettings,
        prompts: Prompts | None = None,
        *,
        search: bool = True,
        extra: Sequence[AgentMiddleware] = (),
    ) -> None:
        prompts = prompts or load_prompts(settings.prompts)
        self._origins = prompts.origins
        self._seconds = settings.agent.max_seconds
        self._client = model_client()
        self.graph = build_graph(settings, self._client, prompts, search=search, extra=extra)
        self.tracing = Tracing()

    @contextmanager
    def turn(self, docs: Docs, listener: Listener | None = None) -> Iterator[Turn]:
        """Within this, one run of `graph` reads these docs."""
        turn = Turn(docs, Stream(listener), self._seconds)
        with turn.running(), self.tracing.run(self._origins):
            yield turn

    async def ask(
        self,
        question: str,
        docs: Docs,
        earlier: Sequence[Answer] = (),
        listener: Listener | None = None,
        ids: tuple[str, str] | None = None,
    ) -> Answer:
        """The answer to an admitted question. `ids` name the conversation and the answer."""
        messages: list[AnyMessage] = []
        for answer in earlier:
            messages.append(HumanMessage(answer.question))
            messages.append(AIMessage(answer.answer, response_metadata={KEY: answer.record}))
        config: RunnableConfig = {}
        if ids:
            config = {"metadata": {"session_id": ids[0]}, "run_id": UUID(ids[1])}
        with self.turn(docs, listener) as turn:
            await self.graph.ainvoke({"messages": [*messages, HumanMessage(question)]}, config)
        assert turn.answer
        return turn.answer

    async def aclose(self) -> None:
        await self._client.aclose()
        await asyncio.to_thread(self.tracing.close)
