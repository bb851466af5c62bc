"""Finds the links in Markdown, and lets none through unchecked."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt

Check = Callable[[str, str], str | None]
"""From a link's label and target to the Markdown that replaces it; None leaves the label."""

ADDRESS = r"(?:(?i:https?|ftp)://|(?i:mailto:|www\.))[!#-&*-;=?-Z_a-z~\\^{}]+"
LABEL = r"(?:[^\[\]\\\n]|\\.|\[[^\[\]\n]{0,100}\]){0,300}+"
TARGET = r"(?:[^()\n]|\([^()\n]{0,200}\)){0,2000}+"
LINK = re.compile(rf"!?\[(?P<label>{LABEL})\]\((?P<target>{TARGET})\)")
TOKEN = re.compile(
    rf"""(?P<escape>\\[!-/:-@\[-`{{-~])
       | (?P<ticks>`+)
       | (?P<space>\ ?){LINK.pattern}
       | (?P<joint>\][(:])
       | <(?P<auto>[A-Za-z][\w+.-]{{1,31}}://[!-;=?-_a-~]{{1,2000}})>
       | (?P<angle><)(?=[A-Za-z][\w+.-]{{1,31}}:|[!-;=?-~]{{1,500}}@)
       | (?P<address>{ADDRESS})""",
    re.VERBOSE | re.ASCII,
)
PUNCTUATION = ".,;:!?*_~"
CODE_SIGNS = ("```", "~~~", "    ", "\t")
MAX_PARSED = 2_000_000
"""Characters parsed for one text. Past it code is taken for prose, which is the safe side."""
BLOCKS = MarkdownIt("js-default").disable("inline")


def addresses(text: str) -> set[str]:
    """Every link target and bare address in a page."""
    bare = {found.rstrip(PUNCTUATION) for found in re.findall(ADDRESS, text)}
    return bare | {destination(found) for found in re.findall(rf"\]\(({TARGET})\)", text)}


def destination(target: str) -> str:
    """A link's target without its title and angle brackets."""
    return re.sub(r"""\s(?:"[^"]*"|'[^']*')\Z""", "", target.strip()).strip().strip("<>")


def inert(label: str) -> str:
    """A label that cannot open a link or swallow the text after it."""
    if label.count("`") % 2 or "``" in label or re.search(r"\\`|\]\(|\||://|www\.|@|<", label):
        label = re.sub(r"\\(.)", r"\1", label).replace("`", "")
        return f"`{label}`" if "|" not in label and label.strip() else ""
    return label


def with_checked_links(markdown: str, check: Check) -> str:
    """Code is left as it is."""
    links = LinkFilter(check)
    return "".join(links.line(line) for line in markdown.replace("\r", "").split("\n"))[:-1]


class LinkFilter:
    """Judges each line by the output so far, since a change to one line can end a code block."""

    def __init__(self, check: Check) -> None:
        self._check = check
        self._block = ""
        """The output since the last top-level block began."""
        self._kind: str | None = None
        self._parsed = 0

    def line(self, line: str) -> str:
        out: list[str] = []
        at, self._kind = 0, None
        while found := TOKEN.search(line, at):
            out.append(self._put(line[at : found.start()]))
            at = found.end()
            if (kind := self._kind_of_line(line[found.start() :])) != "prose":
                # The next line can still turn a fence's opening line into the head of a table.
                out.append(self._put(found[0] if kind == "code" or found["ticks"] else " "))
            elif found["ticks"]:
                span, at = self._code_span(found, line)
                out.append(self._put(span))
            else:
                out.append(self._put(self._replace(found)))
        return "".join([*out, self._put(line[at:] + "\n")])

    def _code_span(self, ticks: re.Match[str], line: str) -> tuple[str, int]:
        closer = re.compile(rf"(?<!`){ticks[0]}(?!`)").search(line, ticks.end())
        span = line[ticks.start() : closer.end()] if closer else ""
        # A table cuts its cells at bars, even within code, which would set a link free.
        if closer and not ("|" in span and re.search(r"\]\(|<\S+[:@]\S+>", span)):
            return self._apart(span), closer.end()
        return "\\`" * len(ticks[0]), ticks.end()

    def _apart(self, text: str) -> str:
        """Keeps new text from fusing with the output before it into other markup."""
        fuses = text[:1].strip() and self._block.endswith(("`", "\\", "!", "]"))
        return f" {text}" if fuses else text

    def _replace(self, found: re.Match[str]) -> str:
        if found["escape"]:
            return found[0]
        if found["joint"]:
            return f"]\\{found[0][1]}"
        if found["angle"]:
            return "\\<"
        if found["target"] is not None:
            label = inert(found["label"])
            checked = self._check(label, destination(found["target"]))
            text = label if checked is None else checked
            return self._apart(found["space"] + text) if text else ""
        address = found["auto"] or found["address"].rstrip(PUNCTUATION)
        after = "" if found["auto"] else found[0][len(address) :]
        return self._apart(self._check(address, address) or f"`{address}`") + after

    def _kind_of_line(self, rest: str) -> str:
        """Prose, code, or the opening of a fence. With nested lists, only a parser knows."""
        if self._kind is None:
            self._kind, text = "prose", self._block + rest
            if self._parsed < MAX_PARSED and any(sign in text for sign in CODE_SIGNS):
                self._parsed += len(text)
                line, start = text.count("\n"), 0
                for token in BLOCKS.parse(text):
                    first, after = token.map or (0, 0)
                    start = max(start, first) if token.level == 0 else start
                    if token.type in ("fence", "code_block") and first <= line < after:
                        self._kind = "fence" if token.markup and first == line else "code"
                self._block = self._block.split("\n", start)[-1]
        return self._kind

    def _put(self, text: str) -> str:
        # Removing a link must not bring a bracket and a parenthesis together.
        prose = self._kind in (None, "prose")
        if prose and text.startswith(("(", ":")) and self._block.endswith("]"):
            text = "\\" + text
        elif prose and text.startswith("`") and self._block.endswith("`"):
            text = " " + text
        self._block += text
        return text


def escaped(title: str) -> str:
    """A page's title as the label of a link."""
    return re.sub(r"[\\\[\]*_`<|]", r"\\\g<0>", title[:120])
