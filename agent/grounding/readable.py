"""Whether a caller can read some text now, on the page where it stood or on any other."""

import re
import shlex
from dataclasses import replace
from functools import cached_property

from agent.answer import Quote
from agent.docs import Docs, PageReply
from agent.errors import ChatError
from agent.grounding.words import phrase

INNER_LINK = re.compile(r"\]\((?!\w+:)[^)]*\)")
"""Its target changes when either page moves."""
MAX_SEARCHES = 100
"""For one conversation. Text that is still not found then counts as gone."""
CANDIDATES, WORDS = 5, 4


def comparable(text: str) -> str:
    """The same for two texts that differ only in markup, or in where their lines break."""
    return phrase(INNER_LINK.sub(" ", text))


class Readable:
    def __init__(self, docs: Docs, titles: dict[str, str]) -> None:
        """`titles` has each page that the caller may see."""
        self.titles = titles
        self.pages: dict[str, PageReply] = {}
        """Those that have been opened."""
        self._docs = replace(docs, folder="/")
        self._texts: dict[str, str] = {}
        self._searched: set[tuple[str, ...]] = set()

    async def has(self, quote: Quote) -> bool:
        if not quote.text:
            return quote.file in self.titles
        wanted = f" {comparable(quote.text)} "
        if not wanted.strip():
            return True
        await self.open(quote.file)
        if self._holding([wanted]) or wanted in self._names:
            return True
        return bool(await self._find([quote.text]))

    async def page_with(self, lines: list[str], digest: str) -> PageReply | None:
        """One that has all of the lines; of several, the one with that digest."""
        pages = await self._find(lines)
        return max(pages, key=lambda page: page.digest == digest, default=None)

    async def open(self, file: str) -> PageReply | None:
        if file in self.titles and file not in self.pages:
            try:
                page = self.pages[file] = await self._docs.page(file)
                self._texts[file] = f" {comparable(page.text)} "
            except ChatError as error:
                if error.status != 404:
                    raise
        return self.pages.get(file)

    @cached_property
    def _names(self) -> str:
        return f" {phrase(' '.join([*self.titles, *self.titles.values()]))} "

    def _holding(self, wanted: list[str]) -> list[PageReply]:
        texts = self._texts.items()
        return [self.pages[file] for file, text in texts if all(one in text for one in wanted)]

    async def _find(self, lines: list[str]) -> list[PageReply]:
        """Searches for the longest line as it is written, and then for its longest words."""
        line, wanted = max(lines, key=len), [f" {comparable(one)} " for one in lines]
        written = max(INNER_LINK.split(line), key=len).strip("#>*+- \t\r")[:200]
        longest = sorted(comparable(line).split(), key=len, reverse=True)[:WORDS]
        for probes in (written,), tuple(longest):
            if self._holding(wanted):
                break
            if probes not in self._searched and len(self._searched) < MAX_SEARCHES:
                self._searched.add(probes)
                for file in (await self._docs.run(_grep(probes))).stdout.split("\n"):
                    await self.open(file)
        return self._holding(wanted)


def _grep(probes: tuple[str, ...]) -> str:
    """Lists the first few pages that have them all."""
    # Part of a longer word is no match, except in a script that sets no spaces.
    first, *rest = (
        f"grep -rliF{'w' * (one.isascii() and one.isalnum())} -e {shlex.quote(one)}"
        for one in probes
    )
    narrowed = (f"xargs -r -d '\\n' {grep}" for grep in rest)
    return " | ".join([f"{first} /", *narrowed, f"head -{CANDIDATES}"])
