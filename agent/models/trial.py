"""A short test of a model, in the forms that a question takes."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import BaseTool

from agent.models.chat_model import streaming
from agent.models.factory import chat_models
from agent.models.failures import refuses_tools
from agent.models.settings import ModelSettings
from agent.models.windows import Window
from agent.models.wire import model_client
from agent.spending import Spending

SYSTEM = "Use the search tool first. Then answer in five words or fewer."
QUESTION = "Which colour is a widget?"
RESULT = "Every widget is green."


@dataclass(frozen=True)
class ModelTrial:
    tools: Literal["used", "ignored", "refused"]
    first_token: float
    """Seconds from the last request to the first piece of its answer."""
    window: Window
    cost: float | None


async def try_model(settings: ModelSettings, tools: Sequence[BaseTool]) -> ModelTrial:
    """A streamed tool call, its result and the answer. Raises whatever the model raises."""
    spending = Spending()
    times: list[float] = []

    async def note_time(text: str) -> None:
        times.append(time.monotonic())

    async with model_client() as client:
        (model,) = await asyncio.to_thread(chat_models, [settings], client)
        messages: list[BaseMessage] = [SystemMessage(SYSTEM), HumanMessage(QUESTION)]

        async def ask(tools: Sequence[BaseTool], choice: str | None = None) -> AIMessage:
            times[:] = [time.monotonic()]
            bound = streaming(model, note_time).bind_tools(tools, tool_choice=choice)
            spending.count(reply := await bound.ainvoke(messages))
            times.append(time.monotonic())
            return reply

        outcome: Literal["used", "ignored", "refused"] = "ignored"
        try:
            reply = await ask(tools)
        except Exception as error:
            if not refuses_tools(error):
                raise
            outcome, reply = "refused", await ask([])
        if reply.tool_calls:
            results = [ToolMessage(RESULT, tool_call_id=call["id"]) for call in reply.tool_calls]
            messages += [reply, *results]
            await ask(tools, "none")
            outcome = "used"
    return ModelTrial(outcome, times[1] - times[0], model.facts.window, spending.usage.cost)
