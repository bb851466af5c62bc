"""From the owner's wish to a proposed change, and from approved changes to patches."""

import posixpath
import re
import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Any

from agent.chat.questions import Unanswered
from docshell.insights.gaps import insertion, link_fixes
from docshell.insights.gaps.changes import Change, PageSection, Wish
from docshell.insights.gaps.closing import is_in_docs
from docshell.insights.gaps.dialects import leans_on_question, paragraphs_of
from docshell.insights.gaps.grouping import wording
from docshell.insights.gaps.intent import MAX_QUESTION, stems
from docshell.insights.gaps.patches import Edit, diff, is_same_change
from docshell.insights.gaps.source_files import EDITABLE, NotEditable, OpenSources, SourceFile
from fsserver.search.search import Hit, search
from fsserver.snapshot.view import View
from ingest.files import extension
from store.errors import DocshellError
from store.page import PUBLIC, Access, Heading, Page, allows, covers, normal_path
from store.status import now

HITS = 20
NEAR = 3
MAX_PLACES = 6
SIBLINGS = 4
INDEX = re.compile(r"(?i)/(?:_?index|readme)\.(?:mdx?|rst)$")
DATED = re.compile(r"(?i)\b(?:change(?:s|log)|release[-_ ]?notes|history|blog|news)\b[/.]")
"""Pages about the past, where nobody looks for an answer."""
LEANS = "Readers will not see the question. Check that the answer makes sense without it."


@dataclass(frozen=True)
class Proposer:
    view: View
    """Of all pages."""
    sources: OpenSources
    product: str
    groups: Set[str]
    """The admin's. A diff quotes its page, and being an admin adds no groups."""

    def answer(self, wish: Wish, asked: Sequence[Unanswered]) -> Change:
        """`asked` are the askings of the wish's question."""
        paragraphs = paragraphs_of(wish.answer)
        question, answer = wish.question[:MAX_QUESTION], " ".join(paragraphs)
        query = f"{question} {answer}"[: 2 * MAX_QUESTION]
        receipts = [search(self.view, text, k=HITS) for text in (question, query)]
        places = self._places(*(receipt.results for receipt in receipts))
        if places and any(word[0].isupper() for word in receipts[0].unknown):
            places = [*self._overview(places, question), *places]
        if wish.page:
            page = self._page(wish.page)
            inside = self._places(search(self.view, query, page.path, k=1).results)
            section = inside[0].section if inside and wish.section is None else wish.section
            tried = [PageSection(page.path, section or "", "")]
        else:
            tried = places or [
                _place(self._page(hit.file), None) for hit in receipts[1].results[:1]
            ]
        file, heading, edit, headings = self._first_fit(tried, paragraphs)
        place = _place(file.page, heading)
        warnings = [*self._about_readers(file.page, [question, answer, query], asked)]
        if leans_on_question(paragraphs):
            warnings.append(LEANS)
        others = [*places[:MAX_PLACES], *(_place(file.page, other) for other in headings)]
        return _change(
            file,
            [edit],
            wording=wording(wish.question),
            answer=wish.answer,
            place=place,
            other_places=[other for other in dict.fromkeys(others) if other != place],
            warnings=warnings,
        )

    def link_fix(self, wish: Wish) -> Change:
        page = self._page(wish.page)
        if wish.broken_link not in page.broken_links:
            raise DocshellError(f"{page.path} has no broken link to {wish.broken_link[:200]!r}.")
        file = self.sources.file_of(page)
        likely = link_fixes.likely_pages(self.view, page, wish.broken_link)
        if not (likely or wish.link_to):
            raise DocshellError("No page has a name like it. Give the page that it should lead to.")
        to = self._page(wish.link_to) if wish.link_to else likely[0]
        edits = self._relinking(file, wish.broken_link, to)
        lost = "#" in wish.broken_link and "#" not in edits[0].text
        return _change(
            file,
            edits,
            broken_link=wish.broken_link,
            place=_place(to, None),
            other_places=[_place(other, None) for other in likely[:MAX_PLACES] if other != to],
            warnings=[f"{to.path} has no such heading, so the link leads to its top."] * lost,
        )

    def patches(self, changes: Sequence[Change]) -> dict[str, Any]:
        """One for each repository, made from the files as they are now."""
        kept: dict[str, dict[str, tuple[SourceFile, list[Edit]]]] = {}
        included: dict[str, list[Change]] = {}
        left_out = []
        for change in (one for one in changes if not is_in_docs(self.view, one)):
            try:
                file, edits = self._again(change)
            except NotEditable as error:
                left_out.append({"id": change.id, "file": change.file, "reason": str(error)})
                continue
            _, earlier = kept.setdefault(file.repository, {}).setdefault(file.path, (file, []))
            if any(a.start < b.end and b.start < a.end for a in earlier for b in edits):
                reason = "Another approved change fixes the same link."
                left_out.append({"id": change.id, "file": change.file, "reason": reason})
                continue
            earlier += [edit for edit in edits if edit not in earlier]
            included.setdefault(file.repository, []).append(change)
        patches = [
            {
                "repository": repository,
                "changes": included[repository],
                "patch": "".join(diff(f.path, f.text, edits) for f, edits in files.values()),
            }
            for repository, files in kept.items()
        ]
        return {"patches": patches, "left_out": left_out}

    def _again(self, change: Change) -> tuple[SourceFile, list[Edit]]:
        """Raises NotEditable unless it is still the change that the owner approved."""
        if change.page not in self.view.numbers:
            raise NotEditable(f"{change.page} is no longer in the docs.")
        file = self.sources.file_of(self._page(change.page))
        if file.page.access != change.access:
            raise NotEditable(f"{change.page} has other readers now. Propose the change again.")
        if not change.broken_link:
            file, _, edit, _ = self._first_fit([change.place], paragraphs_of(change.answer))
            edits = [edit]
        elif change.place.page in self.view.numbers:
            edits = self._relinking(file, change.broken_link, self.view.page(change.place.page))
        else:
            raise NotEditable(f"{change.place.page} is no longer in the docs.")
        is_same = is_same_change(change.diff, diff(file.path, file.text, edits))
        if not is_same or file.repository != change.repository:
            raise NotEditable(f"{file.path} has changed at that place. Propose the change again.")
        return file, edits

    def _first_fit(
        self, places: Sequence[PageSection], paragraphs: list[str]
    ) -> tuple[SourceFile, Heading, Edit, list[Heading]]:
        """Also gives all the headings of that page that could take the answer."""
        failures = []
        for place in places[:MAX_PLACES]:
            try:
                file = self.sources.file_of(self._page(place.page))
                now_there = file.current()[1]
                ends = insertion.sections(file)
                heading = _nearest(place, now_there.headings, list(ends))
                edit = insertion.addition(file, ends[heading], paragraphs)
            except NotEditable as error:
                failures.append(error)
                continue
            if insertion.says(now_there.text, paragraphs):
                raise NotEditable(f"{file.path} already has this answer.")
            return file, heading, edit, list(ends)
        raise failures[0] if failures else NotEditable("No page comes near it. Choose one.")

    def _relinking(self, file: SourceFile, target: str, to: Page) -> list[Edit]:
        if not covers(file.page.access, to.access):
            raise NotEditable(f"{to.path} is hidden from some who read {file.page.path}.")
        return link_fixes.relinking(file, target, self.sources.file_of(to))

    def _places(self, *searches: list[Hit]) -> list[PageSection]:
        """Best first, by their ranks in all of the searches."""
        scores: dict[PageSection, float] = defaultdict(float)
        for hits in searches:
            for rank, hit in enumerate(hits):
                page, line = self.view.page(hit.file), int(hit.lines.partition(":")[0])
                if extension(page.path) in EDITABLE and not page.archived and self._reads(page):
                    above = [heading for heading in page.headings if heading.line <= line]
                    scores[_place(page, above[-1] if above else None)] += 1 / (rank + 2)
        return sorted(scores, key=lambda place: (bool(DATED.search(place.page)), -scores[place]))

    def _overview(self, places: list[PageSection], question: str) -> list[PageSection]:
        """Where a name that is new to the docs goes, if not in the best of `places`.

        A question about a new host matches the text on every other host, and belongs in none.
        """
        paths = list(dict.fromkeys(place.page for place in places))[:MAX_PLACES]
        folders = [posixpath.dirname(INDEX.sub("", path)).rstrip("/") for path in paths]
        if folders[0] and folders.count(folders[0]) >= SIBLINGS:
            for name in self.view.folders[folders[0]]:
                if INDEX.search(path := f"{folders[0]}/{name}") and path in self.view.numbers:
                    return [_place(self.view.page(path), None)]
        shared = stems(places[0].label.rpartition(" > ")[2]).keys() & stems(question).keys()
        return [] if shared - {self.product} else [_place(self.view.page(paths[0]), None)]

    def _about_readers(
        self, page: Page, queries: list[str], asked: Sequence[Unanswered]
    ) -> Iterator[str]:
        closed = {}
        for query in queries if self.view.snapshot.groups else ():
            wanted = stems(query).keys() - {self.product}
            for rank, hit in enumerate(search(self.view, query, k=HITS).results):
                shared = len(wanted & stems(f"{hit.title} {hit.content}").keys())
                is_near = rank == 0 or (shared and (rank < NEAR or 2 * shared > len(wanted)))
                if is_near and not covers(page.access, access := self.view.page(hit.file).access):
                    closed[hit.file] = f"{hit.file} ({readers(access)})"
        if closed:
            yield (
                f"Restricted text is about this too: {', '.join(list(closed.values())[:NEAR])}. "
                f"Here the answer will be read by {readers(page.access)}. Check that it may be."
            )
        # A follow-up such as "and for managers?" finds nothing by its own words.
        elif asked and not page.access:
            shared_groups = self.view.snapshot.groups.intersection(*(one.groups for one in asked))
            if names := ", ".join(sorted(shared_groups - {PUBLIC})):
                yield f"Only people in {names} asked this, and everyone will read the answer here."
        if not all(allows(page.access, {PUBLIC, *one.groups}) for one in asked):
            yield f"This page is for {readers(page.access)}, so some who asked will not see it."

    def _page(self, path: str) -> Page:
        if (normal := normal_path(path.strip())) not in self.view.numbers:
            raise DocshellError(f"No page at {path[:200]!r}. Give a path such as /guide/setup.md.")
        if not self._reads(page := self.view.page(normal)):
            raise NotEditable(
                f"{page.path} is for {readers(page.access)}. Use `docshell token --admin --group "
                "GROUP`, or `docshell gaps --as GROUP`."
            )
        return page

    def _reads(self, page: Page) -> bool:
        return allows(page.access, {PUBLIC, *self.groups})


def readers(access: Access) -> str:
    needs = [" or ".join(groups) or "nobody" for groups in access if PUBLIC not in groups]
    return " who are also ".join(needs) + " only" if needs else "everyone"


def _nearest(place: PageSection, headings: Sequence[Heading], open_ones: list[Heading]) -> Heading:
    """A heading that comes from an included file has no end in this one, so the next is taken."""
    anchors = [heading.anchor for heading in headings]
    if place.section and place.section not in anchors:
        raise NotEditable(f"{place.page} has no section {place.section[:200]!r}. Choose another.")
    later = anchors[anchors.index(place.section) if place.section else 0 :]
    by_anchor = {heading.anchor: heading for heading in reversed(open_ones)}
    for anchor in [*later, *reversed(anchors)]:
        if anchor in by_anchor:
            return by_anchor[anchor]
    raise NotEditable(f"{place.page} has no place where text could be added. Choose another.")


def _place(page: Page, heading: Heading | None) -> PageSection:
    if not heading or heading.line == 1:
        return PageSection(page.path, "", page.title)
    return PageSection(page.path, heading.anchor, f"{page.title} > {heading.text}")


def _change(file: SourceFile, edits: list[Edit], **fields: Any) -> Change:
    return Change(
        id=secrets.token_hex(8),
        time=now(),
        page=file.page.path,
        access=file.page.access,
        readers=readers(file.page.access),
        repository=file.repository,
        file=file.path,
        diff=diff(file.path, file.text, edits),
        **fields,
    )
