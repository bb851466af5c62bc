"""What chat clients ask their model besides the user's questions: titles, tags and the like.

These are no questions about the docs. They are answered here, so that they cost no tokens, use up
nobody's questions, and never show as gaps.
"""

import json
import re
import textwrap

from agent.chat.completions.request import CompletionBody

TITLE_CHARS = 50
OUTPUT_KEY = re.compile(r'\{\s{0,20}"(title|tags|follow_ups|queries|text|prompt)"\s?:')
LIBRECHAT_TITLE = re.compile(r"\A(?:Provide|Please generate) a concise, 5-word-or-less title")
FIRST_QUESTION = re.compile(r'^(?:\|\|>)?user:\s{0,3}"?(.+)', re.IGNORECASE | re.MULTILINE)


def chore_reply(body: CompletionBody) -> str | None:
    """None for a real question."""
    first, last = body.messages[0], body.messages[-1].text
    if LIBRECHAT_TITLE.match(last):
        return _title(last)
    if first.role == "system" and first.text.startswith("Available Tools:"):
        return json.dumps({"tool_calls": []}) if '"tool_calls"' in first.text else None
    task, has_history, history = last.partition("<chat_history>")
    if not (task.startswith("### Task:") and has_history and (key := OUTPUT_KEY.search(task))):
        return None
    values = {"title": _title(history), "text": "", "prompt": ""}
    return json.dumps({key[1]: values.get(key[1], [])}, ensure_ascii=False)


def _title(history: str) -> str:
    """The start of the first question."""
    asked = FIRST_QUESTION.search(history)
    words = " ".join(asked[1][:1000].split()).strip('"') if asked else ""
    start, *rest = textwrap.wrap(words, TITLE_CHARS) or ["Docs"]
    return start + "…" * bool(rest)
