"""Gets the topic check's verdict from a model, and reads it."""

import asyncio
import json
import re

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.messages.ai import UsageMetadata

from agent.grounding.words import language
from agent.models.chat_model import ChatModel, streaming
from agent.models.prices import price
from agent.spending import tokens

MAX_REFUSAL = 240
MAX_JUDGEMENT = 2500
REFUSING = re.compile(r"(?i)\b(?:I|sorry)\b.*\b(?:only|can.?not|can.t|unable|help)\b")
VERDICT = re.compile(r"""(?<!\\)["']on_topic["']\s*:\s*["']?(true|false)""", re.IGNORECASE)
REPLY = re.compile(r'"reply"\s*:\s*("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")')
OPENS = re.compile(r"\s*(?:```\w*\s*)?\{")
"""A reply that opens otherwise may be thinking aloud, so a verdict in it may be a draft."""
PAST_THE_END = re.compile(r"\}[\s`]*[^\s`]")


async def judgement(model: ChatModel, messages: list[BaseMessage]) -> AIMessage:
    """The model's reply, which is cut off if it goes on after its verdict or comes to none.

    A small model may invent further examples without end. On a server with one slot the answer
    would wait behind that until it timed out, and the model would be put to rest for everyone.
    """
    said = ""

    async def add(piece: str) -> None:
        nonlocal said
        said += piece
        if _goes_on(said) and not limit.expired():
            limit.reschedule(0)

    try:
        async with asyncio.timeout(None) as limit:
            return await streaming(model, add).ainvoke(messages, {"run_name": "guardrail"})
    except TimeoutError:
        if not limit.expired():
            raise
    # A server reports its count only at the end of a reply.
    read, written = sum(tokens(message.text) for message in messages), tokens(said)
    used = UsageMetadata(input_tokens=read, output_tokens=written, total_tokens=read + written)
    cost = price(model.facts.listing, used)
    text = said if OPENS.match(said) else ""
    return AIMessage(text, usage_metadata=used, response_metadata={"cost": cost})


def only_refuses(words: str) -> bool:
    """A small model puts its answer where the refusal belongs, and nothing would check it there."""
    if not 0 < len(words) <= MAX_REFUSAL or re.search(r"[\n\d`]", words):
        return False
    return language(words) != "english" or len(words) < 20 or bool(REFUSING.search(words))


def read_verdict(text: str) -> tuple[bool, str]:
    """Raises ValueError unless the text holds a verdict. It need not be good JSON."""
    verdict = VERDICT.search(text)
    if not verdict:
        raise ValueError("no verdict")
    reply = REPLY.search(text)
    return verdict[1].lower() == "true", json.loads(reply[1], strict=False).strip() if reply else ""


def _goes_on(text: str) -> bool:
    verdict = OPENS.match(text) and VERDICT.search(text)
    return len(text) > MAX_JUDGEMENT or bool(verdict and PAST_THE_END.search(text, verdict.end()))
