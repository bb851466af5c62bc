"""A second opinion on what a page holds. It shares no code with the renderer."""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u3040-\u30ff\u4e00-\u9fff]+")
FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n.*?^\1 *$", re.DOTALL | re.MULTILINE)
SPAN = r"(?<!`)(?P<ticks>`++)(?:[^\n]|\n(?!\n))+?(?<!`)(?P=ticks)(?!`)"
UNSEEN = re.compile(
    rf"{SPAN}|<!--.*?-->|\{{/\*.*?\*/\}}|<(?P<tag>style|script|svg)\b.*?</(?P=tag)>"
    r'|\{%-? for .*?endfor -?%\}|<Visibility for="agents">.*?</Visibility>'
    r"|\{\{< (?P<code>code-toggle|highlight)[^}]*(?<!/)>\}\}.*?/ ?(?P=code) >\}\}",
    re.DOTALL,
)
BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
SYNTAX = re.compile(
    rf"{SPAN}|^import .*from .*|^export (?:.|\n(?!\n[^ \n]))*"
    rf"""|</?[A-Za-z][\w.]*(?:\s+[\w:-]+(?:=(?:"[^"]*"|'[^']*'|{BRACES}))?)*\s*/?>"""
    r"|\{\{[<%][^}]*\}\}|\{[%*!].*[%*!]\}|\{ ?[#.:][^{}\n]*\}|\{[a-z]+=[^{}\n]*\}"
    r"|^ *(?::::+ ?[\w.]*|///+ ?\w*)|\[![A-Za-z]+\]|^ {4}(?:options:| {4}.*)$",
    re.MULTILINE,
)
LEFTOVER = re.compile(
    r"</[A-Za-z][\w.]*>|<[A-Za-z][\w.]*\s+[\w-]+=|<[A-Za-z][\w.]*\s*/>|<(?:br|div|p)>|<!--|\{/\*"
    r"|^import .* from ['\"]|^export (?:const|default|function)|\{\{[<%]|\{%|\{[*!]|\{ ?#[\w-]+ ?\}"
    r"|^ *(?::::|///|!!! |\?\?\? )|\[![A-Z]+\]"
    r"|^ *\.\. [\w:-]+::|:[a-z]+:`|\{[a-z]+\}`|;base64,\w{40}",
    re.MULTILINE,
)
RST_CODE = re.compile(
    r"^( *)(?:\.\. (?:code-block|sourcecode|code)::.*(?:\n +:.*)*|(?!\.\. )\S.*::|::)\n\n+"
    r"(( +).*\n(?:\n|\3.*\n)*)",
    re.MULTILINE,
)
RST_SYNTAX = re.compile(
    r"^ *\.\. (?:toctree|auto\w+|image|(?:literal)?include)::.*(?:\n+ {3,}.*)*|^ *\.\. [_|].*"
    r"|^ *\d+\. "
    r"|^ *\.\. (?:currentmodule|module|rst-class)::.*|^ *\.\. [\w:-]+::|^ +:[\w-]+:(?!`).*"
    r"|:[\w:]+:`~[\w.]*\.|:(?:doc|ref):`[^`<]*`|:[\w:]+:(?=`)|<[^<>\s]+>(?=`)",
    re.MULTILINE,
)


@dataclass
class Seen:
    code: Counter[str] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)
    prose: str = ""
    """Outside code, with its markup."""
    links: list[str] = field(default_factory=list)


@cache
def _parser(mdx: bool) -> MarkdownIt:
    """Without HTML blocks, which would swallow the fences inside a component."""
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).disable("html_block")
    parser.block.ruler.before("fence", "comment", _comment, {"alt": ["paragraph"]})
    if mdx:
        parser.disable("code")
        # A fence at any depth ends a paragraph, which is simplest if each line is one.
        parser.block.ruler.at("paragraph", _one_line)
    return parser


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    at = state.bMarks[start] + state.tShift[start]
    found = re.compile(r"\{/\*.*?\*/\}|<!--.*?-->", re.DOTALL).match(state.src, at)
    if found and not silent:
        state.line = min(start + found[0].count("\n") + 1, end)
    return bool(found)


def _one_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    state.line = start + 1
    return True


def read_markdown(text: str, source: bool, mdx: bool = False) -> Seen:
    """Of a source only what a visitor reads; of a rendered page, all of it."""
    seen = Seen()
    text = FRONT_MATTER.sub("", text) if source else text
    text = re.sub(r"(;base64,[\w+/=]{40})[\w+/=]+(?=[)\"])", r"\1", text)
    lines, blocks = text.split("\n"), {}
    for token in _parser(mdx).parse(text):
        if token.type == "fence" and token.map:
            start, end = token.map
            lines[start:end] = [f"\n\x02{start}\x02\n"] + [""] * (end - start - 1)
            blocks[str(start)] = token.content
    text = "\n".join(lines)
    if source:
        text = UNSEEN.sub(lambda found: found[0] if found["ticks"] else "", text)
        text = SYNTAX.sub(lambda found: found[0] if found["ticks"] else " ", text)
    for number in re.findall(r"\x02(\d+)\x02", text):
        code = blocks[number]
        if source:
            code = re.sub(r"(\{\{[<%])/\*|\*/([>%]\}\})", r"\1\2", code)
        seen.code[code] += 1
    text = re.sub(r"\x02\d+\x02", "", text)
    seen.prose = re.sub(SPAN, lambda found: "`" if found[0][1] != "`" else "", text)
    for block in _parser(False).parse(re.sub(r"(?m)^[ \t]+", "", text)):
        for token in block.children or ():
            if token.type == "link_open":
                seen.links.append(str(token.attrs["href"]))
            elif token.type in ("text", "code_inline", "image") or not source:
                seen.words.update(WORD.findall(token.content.lower()))
    return seen


def read_rst(text: str) -> Seen:
    seen = Seen()

    def take(found: re.Match[str]) -> str:
        seen.code[textwrap.dedent(found[2]).rstrip("\n") + "\n"] += 1
        return "\n" if ".. " in found[0].partition("\n")[0] else found[0][: -len(found[2])]

    text = RST_CODE.sub(take, text + "\n")
    text = RST_SYNTAX.sub(" ", re.sub(r"(?m)^()(>>> .*\n(?:.+\n)*)", take, text))
    seen.words.update(WORD.findall(text.lower()))
    return seen
