"""Recognises a plain command: pipelines of literal words and globs, with no variable or loop.

Most of what agents type is plain. It runs without bashkit's interpreter, as a chain of
generators, which is what lets `| head` stop a scan.
"""

import re
from collections.abc import Container
from dataclasses import dataclass, field

from fsserver.shell.core import globs

# A dollar sign that starts no expansion is an ordinary character.
PART = (
    r"""'[^']*+'|"(?:\\[^\n]|[^"\\$`]|\$(?=["\s|)/\\.,]))*+\""""
    r"""|\\[^\n]|[^\s|&;<>()$`'"\\]++|\$(?=\s|\Z)"""
)
TOKEN = re.compile(
    r"(?:[ \t]|\\\n)*+(?:"
    r"(?P<redirect>(?:[12&]?>>?[ ]*/dev/null|2>&1|1?>&2)(?![^\s|&;]))"
    r"|(?P<operator>&&|\|\||\|(?!&)|;|\n|<(?![<(&>]))"
    r"|(?P<comment>#[^\n]*+|\Z)"
    rf"|(?P<word>(?!~|[0-9]+[<>])(?:{PART})++(?![$`(]|\\\n)))"
)


@dataclass
class Stage:
    words: list[str] = field(default_factory=list)
    """As glob patterns: what was quoted is escaped."""
    source: str | None = None
    targets: dict[int, int | None] = field(default_factory=lambda: {1: 1, 2: 2})
    """Where standard output and standard error go. None is /dev/null."""


@dataclass
class Pipeline:
    after: str
    """The operator before it."""
    stages: list[Stage] = field(default_factory=lambda: [Stage()])


def parse(command: str, names: Container[str]) -> list[Pipeline] | None:
    """None unless the command is plain and starts only programs with these names."""
    pipelines = [Pipeline(";")]
    position, redirected = 0, False
    while position < len(command):
        if not (token := TOKEN.match(command, position)):
            return None
        position, kind = token.end(), token.lastgroup or ""
        text, stage = token[kind], pipelines[-1].stages[-1]
        if kind == "word" and redirected:
            stage.source, redirected = re.sub(PART, _unquote, text), False
        elif kind == "word":
            if not stage.words and re.sub(r"^(/usr)?/bin/", "", text) not in names:
                return None
            stage.words.append(re.sub(PART, _unquote, text))
        elif redirected or (not stage.words and kind != "comment" and text != "\n"):
            return None
        elif kind == "redirect":
            _redirect(stage.targets, text)
        elif text == "<":
            redirected = True
        elif text == "|":
            pipelines[-1].stages.append(Stage())
        elif kind == "operator" and stage.words:
            pipelines.append(Pipeline(text))
    if pipelines[-1] in (Pipeline(";"), Pipeline("\n")):
        pipelines.pop()
    stages = [(stage, pipeline) for pipeline in pipelines for stage in pipeline.stages]
    if redirected or not all(_is_plain(stage, pipeline) for stage, pipeline in stages):
        return None
    return pipelines


def _is_plain(stage: Stage, pipeline: Pipeline) -> bool:
    if stage.words[:1] != ["cd"]:
        return bool(stage.words) and len(pipeline.stages) <= 32
    return len(pipeline.stages) == 1 and not any("-" in word[:2] for word in stage.words[1:])


def _redirect(targets: dict[int, int | None], text: str) -> None:
    target = None if text.endswith("null") else targets[int(text[-1])]
    for stream in {"&": (1, 2), "2": (2,)}.get(text[0], (1,)):
        targets[stream] = target


def _unquote(found: re.Match[str]) -> str:
    part = found[0]
    if part[0] == "'":
        return globs.escape(part[1:-1])
    if part[0] == '"':
        return globs.escape(re.sub(r'\\([$`"\\])', r"\1", part[1:-1]))
    return part
