"""The bot's messages, as arguments for Slack's methods that post."""

import json
from collections.abc import Mapping
from typing import Any

from docshell.integrations.slack.mrkdwn import ATOM, MAX_SECTION, escape, link, packed, sections

SECTIONS_PER_MESSAGE = 3
"""Slack refuses blocks that are very long in all, and does not say from which length."""
PREVIEW_CHARS = 300
VOTES = {"vote_up": 1, "vote_down": -1}
LABELS = {"vote_up": "👍 Helpful", "vote_down": "👎 Not helpful"}
WARNING = "The docs do not support the parts marked ⚠. Do not rely on them."
QUIET = {"parse": "none", "link_names": False, "unfurl_links": False, "unfurl_media": False}

Payload = dict[str, Any]


def note(text: str) -> Payload:
    return {"text": escape(text[:1000]), **QUIET}


def answer(reply: Mapping[str, Any], ballot: Mapping[str, str], base: str | None) -> list[Payload]:
    """`reply` is that of /query. `ballot` comes back with a click on a thumb."""
    texts, step = sections(reply["answer"], base) or ["…"], SECTIONS_PER_MESSAGE
    # A notification shows no blocks, and its few words could lose their warning.
    messages: list[Payload] = [
        note(WARNING) if reply["unsupported"] else {"text": _preview(texts[start]), **QUIET}
        for start in range(0, len(texts), step)
    ]
    for n, message in enumerate(messages):
        own = texts[n * step :][:step]
        message["blocks"] = [{"type": "section", "text": _mrkdwn(text)} for text in own]
    lines = [WARNING] * bool(reply["unsupported"])
    lines += (_source(n, one, base) for n, one in enumerate(reply["citations"], 1))
    footer = packed((f"{line}\n" for line in lines), MAX_SECTION)[:10]
    blocks = messages[-1]["blocks"]
    blocks += ({"type": "context", "elements": [_mrkdwn(text.strip())]} for text in footer if text)
    if reply["status"] not in ("small_talk", "refused"):
        blocks.append({"type": "actions", "elements": [_button(id, ballot) for id in VOTES]})
    return messages


def _preview(text: str) -> str:
    return packed(ATOM.findall(text), PREVIEW_CHARS)[0] or "…"


def _source(number: int, citation: Mapping[str, str], base: str | None) -> str:
    linked = link(citation["title"][:100] or citation["file"][:100], citation["url"], base)
    place = escape(f"{citation['file'][:100]}:{citation['lines']}")
    return f"[{number}] {linked}" if linked.startswith("<") else f"[{number}] {linked} ({place})"


def _mrkdwn(text: str) -> Payload:
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _button(action: str, ballot: Mapping[str, str]) -> Payload:
    label = {"type": "plain_text", "text": LABELS[action]}
    return {"type": "button", "action_id": action, "text": label, "value": json.dumps(ballot)}
