"""Runs the graph for one question. Importing this module loads langchain, which takes seconds."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

import httpx
import openai
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig

from agent.answer import KEY, Answer
from agent.chat.admission import admit
from agent.docs import Docs, DocsCaller, Json, Sign
from agent.graph import build_graph
from agent.middleware.calls import exchanges
from agent.settings import AssistantSettings
from agent.tracing import Tracing
from agent.turn import Emit, Turn

WORK = {"type", "content", "name", "tool_calls", "tool_call_id"}


class Assistant:
    def __init__(
        self,
        settings: AssistantSettings,
        docs: httpx.AsyncClient,
        sign: Sign,
        *,
        search: bool = True,
    ) -> None:
        self._settings = settings
        self._docs = docs
        self._sign = sign
        self._client = openai.DefaultAsyncHttpxClient()
        self.graph = build_graph(settings, self._client, search=search)
        self.tracing = Tracing()

    @contextmanager
    def turn(self, caller: DocsCaller, listener: Emit | None = None) -> Iterator[None]:
        """Within this, one run of `graph` acts as the caller."""
        turn = Turn(Docs(self._docs, self._sign, caller), listener)
        with turn.running(), self.tracing.run():
            yield

    async def ask(self, question: str, caller: DocsCaller) -> Answer:
        """One question, outside any conversation."""
        question = admit(question, self._settings.chat.max_message)
        return (await self.follow_up(question, caller))[0]

    async def follow_up(
        self,
        question: str,
        caller: DocsCaller,
        earlier: Sequence[Answer] = (),
        work: Sequence[Json] = (),
        listener: Emit | None = None,
        ids: tuple[str, str] | None = None,
    ) -> tuple[Answer, list[Json]]:
        """The answer to an admitted question, and its work: the tool calls and their results.

        `work` is that of the last earlier answer. `ids` name the conversation and the answer.
        """
        messages: list[AnyMessage] = []
        for answer in earlier:
            messages.append(HumanMessage(answer.question))
            if answer is earlier[-1]:
                messages += convert_to_messages(work)  # type: ignore[arg-type]
            messages.append(AIMessage(answer.answer, response_metadata={KEY: vars(answer)}))
        config: RunnableConfig = {}
        if ids:
            config = {"metadata": {"session_id": ids[0]}, "run_id": UUID(ids[1])}
        with self.turn(caller, listener):
            state = await self.graph.ainvoke(
                {"messages": [*messages, HumanMessage(question)]}, config
            )
        _, *steps, last = exchanges(state["messages"])[-1]
        answer = Answer(**last.response_metadata[KEY])
        return answer, [message.model_dump(include=WORK) for message in steps]

    async def aclose(self) -> None:
        await self._client.aclose()
        await asyncio.to_thread(self.tracing.close)
