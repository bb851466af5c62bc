"""Makes each link in an answer lead to lines that were read, or to a place that those name."""

import re
from collections.abc import Collection
from functools import cached_property
from urllib.parse import quote, unquote

from agent.answer import Answer, Citation
from agent.docs import LineRange, PageReply
from agent.grounding.context import context_of
from agent.grounding.evidence import Evidence
from agent.grounding.links import addresses, with_checked_links

CITATION = re.compile(
    r"(?!\w+://)(.*?)(?:#L|:L?)(\d{1,9})(?:[-:\u2010-\u2014]L?(\d{1,9}))?(?:,[ L\d,-]*)?"
)
"""Also as the shell prints lines (`path:10-24`), and with any dash. Of a list, the first range."""


def target(lines: LineRange) -> str:
    """Lines as a model cites them."""
    path = re.sub(r"[\s%#()<>\\`|]", lambda found: quote(found[0]), lines.file)
    return f"{path}#L{lines.first}-L{lines.last}"


def link(label: str, url: str) -> str:
    return f"[{label}]({quote(url, safe='%/:?#@!$&*+,;=')})"


def url_of(page: PageReply, anchor: str = "") -> str:
    base = page.url or "/pages" + quote(page.file)
    return f"{base.partition('#')[0]}#{anchor}" if anchor else base


def citation_order(answer: Answer) -> list[int]:
    """For each link of the answer that cites, its citation's number. Several may share a URL."""
    numbers = {target(one.range): n for n, one in enumerate(answer.citations, 1) if one}
    linked: list[str] = []
    with_checked_links(answer.draft, lambda _, address: linked.append(address))
    return [numbers[address] for address in linked if address in numbers]


class Citations:
    """Those of one answer, numbered in the order in which they are made."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._made: dict[str, Citation] = {}

    @property
    def made(self) -> list[Citation]:
        return list(self._made.values())

    def lines_at(self, address: str, wanted: Collection[tuple[str, int]] = ()) -> LineRange | None:
        """The lines that were read at an address. Of several runs, one that has a wanted line."""
        cited = CITATION.fullmatch(address)
        path, _, anchor = (cited[1], "", "") if cited else address.partition("#")
        if not (file := self._file(path)):
            return None
        page = self._evidence.pages[file]
        whole = 1, len(self._evidence.lines[file])
        span = (
            (int(cited[2]), int(cited[3] or cited[2])) if cited else page.section(anchor) or whole
        )
        return max(
            self._runs(file, *span),
            key=lambda run: (any(covers(run, *line) for line in wanted), run.last - run.first),
            default=None,
        )

    def paragraph_at(self, file: str, line: int) -> LineRange:
        """The lines around one that was read, as far as they hang together."""
        lines, read = self._evidence.lines[file], self._evidence.read[file]
        first = last = line
        if not lines[line - 1].lstrip().startswith("|"):
            while first - 1 in read and lines[first - 2].strip() and line - first < 8:
                first -= 1
            while last + 1 in read and lines[last].strip() and last - line < 8:
                last += 1
        return LineRange(file, self._evidence.pages[file].digest, first, last)

    def cite(self, lines: LineRange) -> int:
        """Returns the citation's number."""
        page, text = self._evidence.pages[lines.file], self._evidence.lines[lines.file]
        above = [h.anchor for h in page.headings if h.line <= lines.first and h.anchor]
        anchor = "".join(above[-1:]) if page.url else f"L{lines.first}-L{lines.last}"
        self._made[target(lines)] = Citation(
            page.file,
            f"{lines.first}:{lines.last}",
            url_of(page, anchor),
            page.title,
            page.digest,
            "\n".join(text[lines.first - 1 : lines.last]),
            context_of(page, lines.first, lines.last),
        )
        return list(self._made).index(target(lines)) + 1

    def shown(self, draft: str) -> str:
        """With each citation as its page's address, and no link that the docs do not have."""
        return with_checked_links(draft, self._link)

    def _link(self, label: str, address: str) -> str | None:
        if address in self._made:
            return link(label, self._made[address].url)
        if address not in self._addresses:
            return None
        if re.match(r"(?i)https?://|mailto:", address):
            return link(label, address)
        # The docs link to their own pages by path, and the docs server decides who may open one.
        return link(label, "/pages" + address) if re.match("/(?!/)", address) else None

    @cached_property
    def _addresses(self) -> set[str]:
        found = addresses(self._evidence.other)
        for file, read in self._evidence.read.items():
            page, lines = self._evidence.pages[file], self._evidence.lines[file]
            found |= addresses("\n".join(lines[n - 1] for n in read))
            found |= {page.url, *(url_of(page, heading.anchor) for heading in page.headings)}
        return found

    def _file(self, path: str) -> str | None:
        """The page that was read at a path or an address, however that is shortened."""
        read = self._evidence.read
        for name in path, unquote(path):
            end = "/" + re.sub(r"^(?:\.{0,2}/)*", "", name)
            files = [file for file in read if name in (file, url_of(self._evidence.pages[file]))]
            files = files or [file for file in read if end in (file, file.rpartition(".")[0])]
            if not files and not name.startswith("/"):
                files = [file for file in read if file.endswith(end)]
            if len(files) == 1:
                return files[0]
        return None

    def _runs(self, file: str, first: int, last: int) -> list[LineRange]:
        """The stretches between two lines in which each line with text was read."""
        lines, read = self._evidence.lines[file], self._evidence.read[file]
        runs: list[list[int]] = [[]]
        for n in range(max(first, 1), min(last, len(lines)) + 1):
            if lines[n - 1].strip():
                if n in read:
                    runs[-1].append(n)
                elif runs[-1]:
                    runs.append([])
        digest = self._evidence.pages[file].digest
        return [LineRange(file, digest, run[0], run[-1]) for run in runs if run]


def covers(lines: LineRange, file: str, line: int) -> bool:
    return lines.file == file and lines.first <= line <= lines.last
