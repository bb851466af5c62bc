"""A prompt's text from LangSmith's hub.

A commit there describes LangChain objects, models and their addresses among them. None is ever
built: the text is picked out of the JSON, and its placeholders are only renamed.
"""

import re
from string import Formatter
from typing import Any

import langsmith
from langsmith.utils import LangSmithError

from agent.errors import ChatError

SECONDS = 10
MUSTACHE = re.compile(r"\{\{\{?(.*?)\}?\}\}", re.DOTALL)


def pull(address: str) -> tuple[str, str]:
    """The text with `$name` placeholders, and its origin, which names the commit."""
    client = langsmith.Client(auto_batch_tracing=False, info={}, timeout_ms=SECONDS * 1000)
    try:
        # The danger in somebody else's prompt is in building its objects.
        commit = client.pull_prompt_commit(
            address, skip_cache=True, dangerously_pull_public_prompt=True
        )
    except (LangSmithError, ValueError, TypeError) as error:
        raise ChatError(
            f"Cannot pull the prompt {address} from LangSmith ({type(error).__name__}). Check "
            "[prompts] hub, LANGSMITH_API_KEY and LANGSMITH_ENDPOINT."
        ) from None
    try:
        text = _text(commit.manifest)
    except ValueError as error:
        raise ChatError(f"The prompt {address} on LangSmith cannot be used: {error}.") from None
    return text, f"langsmith:{address.partition(':')[0]}:{commit.commit_hash}"


def _text(manifest: Any) -> str:
    match manifest:
        case {"kwargs": {"template": str(template)} as given}:
            return _as_template(template, given.get("template_format", "f-string"))
        case {"kwargs": {"content": str(content)}}:
            return content.replace("$", "$$")
        case {"kwargs": {"messages": [_, _, *_]}}:
            raise ValueError("it has several messages, and must have one")
        case [inner] | {"kwargs": {"messages": inner} | {"prompt": inner} | {"first": inner}}:
            return _text(inner)
    raise ValueError("it must be one message of text")


def _as_template(text: str, dialect: Any) -> str:
    pieces: list[tuple[str, str | None]]
    if dialect == "f-string":
        pieces = [(words, name) for words, name, _, _ in Formatter().parse(text)]
    elif dialect == "mustache":
        split = MUSTACHE.split(text)
        pieces = list(zip(split[::2], [*split[1::2], None], strict=True))
    else:
        raise ValueError("its format must be f-string or mustache")
    return "".join(words.replace("$", "$$") + _placeholder(name) for words, name in pieces)


def _placeholder(name: str | None) -> str:
    if name is None:
        return ""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z\d_]*", name.strip()):
        raise ValueError(f"{name[:40]!r} in braces is no placeholder's name")
    return f"${{{name.strip()}}}"
