"""Finds the links in Markdown that arrives in pieces, and lets none through unchecked."""

import re
from collections.abc import Awaitable, Callable

from markdown_it import MarkdownIt

Check = Callable[[str, str], Awaitable[str | None]]
"""From a link's label and target to the Markdown that replaces it; None leaves the label."""

ADDRESS = r"(?:(?i:https?|ftp)://|(?i:mailto:|www\.))[!#-&*-;=?-Z_a-z~\\^{}]+"
LABEL = r"(?:[^\[\]\\\n]|\\.|\[[^\[\]\n]{0,100}\]){0,300}+"
TARGET = r"(?:[^()\n]|\([^()\n]{0,200}\)){0,2000}+"
PATH = r"/(?u:[\w./%@+-]){0,300}+"
TOKEN = re.compile(
    rf"""(?P<escape>\\[!-/:-@\[-`{{-~])
       | (?P<ticks>`+)
       | (?P<space>\ ?)!?\[(?P<label>{LABEL})\]\((?P<target>{TARGET})\)
       | (?P<lead>\ ?[\[(]?)(?P<lines>{PATH}\#L\d+(?:-L?\d+)?)(?P<trail>[\])]?)
       | (?P<joint>\][(:])
       | <(?P<auto>[A-Za-z][\w+.-]{{1,31}}://[!-;=?-_a-~]{{1,2000}})>
       | (?P<angle><)(?=[A-Za-z][\w+.-]{{1,31}}:|[!-;=?-~]{{1,500}}@)
       | (?P<address>{ADDRESS})""",
    re.VERBOSE | re.ASCII,
)
UNFINISHED_LINK = re.compile(
    rf" ?!?\[{LABEL}(?:\\|\[[^\[\]\n]{{0,100}}|\](?:\({TARGET}(?:\([^()\n]{{0,200}})?)?)?\Z"
)
UNFINISHED_PATH = re.compile(rf"{PATH}\Z")
WORD = "".join(map(chr, range(0x21, 0x7F)))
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


def _settled(line: str) -> int:
    """The length of a line without its last word or path, which may yet grow into a link."""
    line = line.rstrip(WORD)
    if path := UNFINISHED_PATH.search(line):
        line = line[: path.start()].rstrip(WORD)
    return len(line.removesuffix(" "))


class LinkFilter:
    """Text comes out the same however it is cut into pieces. Code is left as it is."""

    def __init__(self, check: Check) -> None:
        self._check = check
        self._pending = ""
        self._block = ""
        """The output since the last top-level block began."""
        self._kind: str | None = None
        self._parsed = 0
        self._waiting = 0
        """The length of what was pending after the last scan."""

    async def feed(self, text: str, last: bool = False) -> str:
        """As much of the text so far as is settled."""
        self._pending += text.replace("\r", "")
        # Scanning a long unsettled stretch for each piece would take quadratic time.
        if not (last or "\n" in text or len(self._pending) > 1.5 * (self._waiting - 100)):
            return ""
        *lines, rest = self._pending.split("\n")
        settled = []
        for line in lines:
            settled += [(await self._scan(line, whole=True))[0], self._put("\n")]
            self._kind = None
        done, self._pending = await self._scan(rest, whole=last)
        self._waiting = len(self._pending)
        return "".join([*settled, done])

    async def _scan(self, line: str, whole: bool) -> tuple[str, str]:
        """The settled start of the rest of a line, and what must wait for more."""
        end = len(line) if whole else _settled(line)
        out: list[str] = []
        at = 0
        opened = None if whole else UNFINISHED_LINK.search(line)
        while True:
            found = TOKEN.search(line, at)
            if opened and opened.start() < at:
                opened = UNFINISHED_LINK.search(line, at)
            limit = min(end, opened.start()) if opened else end
            if not found or found.start() >= limit or found.end() > end:
                stop = max(at, min(limit, found.start()) if found else limit)
                return "".join([*out, self._put(line[at:stop])]), line[stop:]
            out.append(self._put(line[at : found.start()]))
            at = found.start()
            if found["ticks"] and not whole and not self._closer(found, line[:end]):
                return "".join(out), line[at:]
            if (kind := self._kind_of_line(line[at:])) != "prose":
                # The next line can still turn a fence's opening line into the head of a table.
                out.append(self._put(found[0] if kind == "code" or found["ticks"] else " "))
                at = found.end()
            elif found["ticks"]:
                span, at = self._code_span(found, line)
                out.append(self._put(span))
            else:
                out.append(self._put(await self._replace(found)))
                at = found.end()

    def _closer(self, ticks: re.Match[str], line: str) -> re.Match[str] | None:
        return re.compile(rf"(?<!`){ticks[0]}(?!`)").search(line, ticks.end())

    def _code_span(self, ticks: re.Match[str], line: str) -> tuple[str, int]:
        closer = self._closer(ticks, line)
        span = line[ticks.start() : closer.end()] if closer else ""
        # A table cuts its cells at bars, even within code, which would set a link free.
        if closer and not ("|" in span and re.search(r"\]\(|<\S+[:@]\S+>", span)):
            return self._apart(span), closer.end()
        return "\\`" * len(ticks[0]), ticks.end()

    def _apart(self, text: str) -> str:
        """Keeps new text from fusing with the output before it into other markup."""
        fuses = text[:1].strip() and self._block.endswith(("`", "\\", "!", "]"))
        return f" {text}" if fuses else text

    async def _replace(self, found: re.Match[str]) -> str:
        if found["escape"]:
            return found[0]
        if found["joint"]:
            return f"]\\{found[0][1]}"
        if found["angle"]:
            return "\\<"
        if found["target"] is not None:
            label = inert(found["label"])
            checked = await self._check(label, destination(found["target"]))
            text = label if checked is None else checked
            return self._apart(found["space"] + text) if text else ""
        if found["lines"]:
            return await self._bare_citation(found)
        address = found["auto"] or found["address"].rstrip(PUNCTUATION)
        after = "" if found["auto"] else found[0][len(address) :]
        return self._apart(await self._check(address, address) or f"`{address}`") + after

    async def _bare_citation(self, found: re.Match[str]) -> str:
        """Small models often write the target alone. It looks like a citation, so it is one."""
        lead, trail, before = found["lead"], found["trail"], self._block[-1:]
        if not lead and (before.isalnum() or before in ("/", ".")):
            return found[0]
        label = found["lines"].rpartition("/")[2].partition("#")[0]
        checked = await self._check(label, found["lines"])
        if checked:
            return self._apart(lead + checked + trail)
        return "" if bool(lead.strip()) == bool(trail) else lead.rstrip() + trail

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
