"""Bytes to text, and text to values, for files that anyone may have written."""

import json
import math
import re
import tomllib
from itertools import accumulate, chain
from typing import Any

import yaml

MAX_NESTING = 200
MAX_ALIASED = 200_000
"""Characters that YAML's aliases may add to a file, beyond ten times its own size."""
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]+")
UNSAFE = re.compile("[\0\ud800-\udfff]")


class Unreadable(Exception):
    """One file cannot be made into a page. The message says why."""


def decode(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"Not UTF-8 (line {line}). Save it as UTF-8.") from None
    if "\0" in text[:4]:
        raise Unreadable("Not UTF-8. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")


def clean(text: str) -> str:
    """A parser's escapes can spell NUL, which starts a placeholder, or an invalid character."""
    return UNSAFE.sub("\ufffd", text)


def parse(text: str, syntax: str, *, typed: bool = False) -> Any:
    """JSON, TOML or YAML. Unless `typed`, YAML scalars stay strings and its tags are ignored."""
    try:
        if syntax == "json":
            return json.loads(text)
        if syntax == "toml":
            return tomllib.loads(text)
        return _yaml(text, typed)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"Not valid {syntax.upper()}: {' '.join(str(error).split())}") from None


def _yaml(text: str, typed: bool) -> Any:
    # libyaml recurses on the C stack, so deep nesting would end the process.
    depths = accumulate(1 if mark in "[{" else -1 for mark in re.findall(r"[][{}]", text))
    if max(depths, default=0) > MAX_NESTING or re.search(rf"(?:[-?] +){{{MAX_NESTING}}}", text):
        raise ValueError(f"nested over {MAX_NESTING} deep")
    loader = (yaml.CSafeLoader if typed else yaml.CBaseLoader)(text)
    try:
        if not (node := loader.get_single_node()):
            return None
        if "*" in text and _expanded(node, {})[0] > MAX_ALIASED + 10 * len(text):
            raise ValueError("its aliases repeat too much. Use fewer of them")
        return loader.construct_document(node)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" (line {mark.line + 1})" if mark else ""
        raise ValueError(f"{getattr(error, 'problem', None) or error}{where}") from None


def _expanded(node: yaml.Node, known: dict[int, tuple[float, int]]) -> tuple[float, int]:
    """The size and depth of a node with every alias spelled out."""
    if isinstance(node, yaml.ScalarNode):
        return len(node.value) + 1, 0
    if id(node) not in known:
        known[id(node)] = math.inf, 0  # for an alias of the node inside the node itself
        children = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
        measures = [_expanded(child, known) for child in children]
        depth = 1 + max((depth for _, depth in measures), default=0)
        size = 1 + sum(size for size, _ in measures) if depth <= MAX_NESTING else math.inf
        known[id(node)] = size, depth
    return known[id(node)]


def string(value: Any) -> str:
    """A scalar as text; anything else is empty."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or isinstance(value, dict | list) else clean(str(value))


def line(value: Any) -> str:
    return " ".join(string(value).split())


def truthy(value: Any) -> bool:
    return string(value).strip().lower() in ("true", "yes", "y", "on", "1")


def falsy(value: Any) -> bool:
    return string(value).strip().lower() in ("false", "no", "n", "off", "0")


def table(value: Any, *keys: str) -> dict[Any, Any]:
    """The mapping at `keys`, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    """A list; a single value is a list of one."""
    return value if isinstance(value, list) else [] if value is None or value == "" else [value]


def lowered(value: Any) -> dict[str, Any]:
    return {visible(string(key)).strip().lower(): item for key, item in table(value).items()}


def visible(text: str) -> str:
    """Without the characters of no width that come along when text is pasted."""
    return INVISIBLE.sub("", text)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
