"""Checks each link in an answer against what the caller's tools really returned."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from agent.docs import Docs, Json
from agent.errors import ChatError
from agent.grounding.links import LinkFilter, addresses

CITATION = re.compile(
    r"(?!\w+:)(?:\.?/)?(.*?)(?:#L|:L?)(\d{1,9})(?:[-:\u2010-\u2014]L?(\d{1,9}))?(?:,[ L\d,-]*)?"
)
"""Also as the shell prints lines (`path:10-24`), and with any dash. Of a list, the first range."""
MARKER = re.compile(r"[\W\d]*|\W*(?:sources?|refs?|cite|citation|lines?|L)[\W\dL]*", re.IGNORECASE)


def target(file: str, first: int, last: int) -> str:
    """Lines as a model cites them."""
    path = re.sub(r"[\s%#()<>\\`|]", lambda found: quote(found[0]), file)
    return f"{path}#L{first}-L{last}"


def hit_lines(hit: Json) -> Json:
    """The run of lines that a search hit shows."""
    first, last = map(int, hit["lines"].split(":"))
    last = min(last, first + hit["content"].count("\n"))
    return {"file": hit["file"], "digest": hit["digest"], "first": first, "last": last}


def link(label: str, url: str) -> str:
    return f"[{label}]({quote(url, safe='%/:?#@!$&*+,;=')})"


class Citations:
    """The links of one message. `feed` takes its text, and returns the text to show."""

    def __init__(self, docs: Docs, evidence: Iterable[Json]) -> None:
        self.valid: list[Json] = []
        self.removed = 0
        self.text = ""
        self._docs = docs
        self._filter = LinkFilter(self._check)
        self._read: dict[str, list[Json]] = {}
        for run in evidence:
            self._read.setdefault(run["file"], []).append(run)
        self._pages: dict[str, Json | None] = {}
        self._addresses: dict[str, set[str]] = {}
        self._rewritten: list[tuple[str, str]] = []

    @property
    def draft(self) -> str:
        """The text with each citation as lines again. Shown URLs would teach a model to cite so."""
        parts, rest = [], self.text
        for shown, written in self._rewritten:
            before, _, rest = rest.partition(shown)
            parts += [before, written]
        return "".join([*parts, rest])

    async def feed(self, text: str, last: bool = False) -> str:
        shown = await self._filter.feed(text.encode(errors="replace").decode(), last)
        self.text += shown
        return shown

    async def _check(self, label: str, address: str) -> str | None:
        if cited := CITATION.fullmatch(address):
            file = self._file("/" + cited[1])
            first, last = int(cited[2]), int(cited[3] or cited[2])
            citation = await self._cite(file, first, last)
            if citation:
                if citation not in self.valid:
                    self.valid.append(citation)
                label = label or str(self.valid.index(citation) + 1)
                shown = link(label, citation["url"])
                self._rewritten.append((shown, f"[{label}]({target(file, first, last)})"))
                return shown
            self.removed += 1
            # Words of the sentence stay. A mere marker, or the name of the page, goes.
            names_page = file.rpartition("/")[2] in label
            return "" if names_page or MARKER.fullmatch(label) else None
        url = await self._known(address)
        return link(label, url) if url else None

    def _file(self, path: str) -> str:
        return path if path in self._read else unquote(path)

    async def _cite(self, file: str, first: int, last: int) -> Json | None:
        page = await self._page(file) if file in self._read else None
        if not page:
            return None
        lines = page["text"].split("\n")
        if not 1 <= first <= last <= len(lines):
            return None
        unread = {n for n in range(first, last + 1) if lines[n - 1].strip()}
        start = min(unread, default=0)
        for run in self._read[file]:
            if run["digest"] == page["digest"]:
                unread.difference_update(range(run["first"], run["last"] + 1))
        if unread or not start:
            return None
        above = [h["anchor"] for h in page["headings"] if h["line"] <= start and h["anchor"]]
        anchor = (above[-1] if above else "") if page["url"] else f"L{first}-L{last}"
        return {
            "file": file,
            "lines": f"{first}:{last}",
            "url": _url(page, anchor),
            "title": page["title"],
            "digest": page["digest"],
            "text": "\n".join(lines[first - 1 : last]),
        }

    async def _known(self, address: str) -> str | None:
        """Where a link that is no citation may lead: to a page read, or where such a page leads."""
        path, _, anchor = address.partition("#")
        if path.startswith("/") and not path.startswith("//"):
            file = self._file(path)
            known = file in self._read or await self._appears(address) or await self._appears(path)
            page = await self._page(file) if known else None
            if not page:
                return None
            return _url(
                page, anchor if any(h["anchor"] == anchor for h in page["headings"]) else ""
            )
        if re.match(r"(?i)https?://|mailto:", address) and await self._appears(address):
            return address
        return None

    async def _appears(self, address: str) -> bool:
        for file in reversed(self._read):
            if file not in self._addresses:
                page = await self._page(file)
                own = {_url(page, h["anchor"]) for h in page["headings"]} if page else set()
                self._addresses[file] = (
                    {*own, page["url"], *addresses(page["text"])} if page else own
                )
            if address in self._addresses[file]:
                return True
        return False

    async def _page(self, file: str) -> Json | None:
        """The page as it is now, if the caller may see it. What cannot be checked is not valid."""
        if file not in self._pages:
            try:
                self._pages[file] = await self._docs.page(file)
            except ChatError:
                self._pages[file] = None
        return self._pages[file]


def _url(page: Json, anchor: str) -> str:
    base = page["url"] or "/pages" + quote(page["file"])
    return f"{base.partition('#')[0]}#{anchor}" if anchor else base
