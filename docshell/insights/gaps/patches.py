"""Edits to a file's text, and the diff that `git apply` accepts for them."""

import difflib
import json
import re
from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Edits at one place follow each other in their order."""
    parts, at = [], 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        parts += [text[at : edit.start], edit.text]
        at = edit.end
    return "".join([*parts, text[at:]])


def lines_of(text: str) -> list[str]:
    """As git counts them: only a line feed ends one."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def diff(path: str, text: str, edits: Iterable[Edit]) -> str:
    old, new = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    tab = "\t" * (" " in path)
    lines = difflib.unified_diff(
        lines_of(text), lines_of(edited(text, edits)), old + tab, new + tab
    )
    ended = (
        line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
    return f"diff --git {old} {new}\n" + "".join(ended)


def is_same_change(one: str, other: str) -> bool:
    """Whether two diffs differ in nothing but their line numbers."""
    return re.sub(r"(?m)^@@ .*", "", one) == re.sub(r"(?m)^@@ .*", "", other)


def _quoted(path: str) -> str:
    """A source lists no name with a control character, and git escapes the rest as JSON does."""
    return json.dumps(path, ensure_ascii=False) if re.search(r'["\\]', path) else path
