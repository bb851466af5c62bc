"""The conversation as one model may be sent it."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

AUTHOR = "author"
"""Where a reply's `response_metadata` says which model wrote it."""
CACHE = {"type": "ephemeral"}


def history_for(author: str | None, messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """Only this author's replies keep their reasoning and their tool calls.

    Reasoning is signed for one provider, and thinking models refuse a call that comes without
    theirs. So what the other calls returned joins the user's turn before them.
    """
    kept: list[BaseMessage] = []
    is_own = False
    for message in messages:
        if isinstance(message, AIMessage):
            is_own = author is not None and message.response_metadata.get(AUTHOR) == author
            if is_own:
                kept.append(message)
            elif not message.tool_calls:
                kept.append(AIMessage(str(message.text)))
        elif message.type == "tool" and not is_own:
            asked = max(n for n, earlier in enumerate(kept) if earlier.type == "human")
            kept[asked] = HumanMessage(f"{message.text}\n\n{kept[asked].text}")
        else:
            kept.append(message)
    return kept


def with_cache_mark(messages: list[BaseMessage]) -> list[BaseMessage]:
    """Claude caches only up to a mark. The system prompt is the same for every question."""
    return [
        SystemMessage([{"type": "text", "text": str(message.text), "cache_control": CACHE}])
        if message.type == "system"
        else message
        for message in messages
    ]


def cache_options(messages: list[BaseMessage]) -> dict[str, object]:
    """Writing to Claude's cache costs extra, so it waits until a question takes several calls."""
    return {"cache_control": CACHE} if messages[-1].type == "tool" else {}
