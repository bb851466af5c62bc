"""What a draft skips, loses or leaves unlinked, each with its fix."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ingest.files import upwards
from ingest.planning.draft import Draft
from ingest.render import survey
from ingest.render.formats import html_page, pdf
from ingest.render.formats.office import choice
from ingest.render.renderer import Problem
from ingest.sources import bounds, web
from store.status import Finding, Level, Place

MISSING_INCLUDE = "Cannot include "
TEMPLATE = re.compile(r"\{[{%]|^<?\(")
CODE_WORD = re.compile(r"\w+")
MANY_PAGES = 5
INDEXES = ("index", "_index", "readme")
OR_EXCLUDE = ", or add them to the source's `exclude`."
LOSSES = {
    choice.NO_EXTRA: 'Run `pip install "docshell[office]"`' + OR_EXCLUDE,
    pdf.NO_EXTRA: 'Run `pip install "docshell[pdf]"`' + OR_EXCLUDE,
    choice.OLD_FORMAT: "Save them as .docx, .xlsx or .pptx" + OR_EXCLUDE,
    pdf.NO_TEXT: "Give them a text layer with an OCR program" + OR_EXCLUDE,
    survey.UNREAD_FORMAT: "Give the built site as the source, convert them" + OR_EXCLUDE,
    html_page.NEEDS_SCRIPTS: "Give their source, or list Markdown twins in llms.txt" + OR_EXCLUDE,
    bounds.FORBIDDEN: "Allow `User-agent: docshell` in the site's robots.txt" + OR_EXCLUDE,
    web.UNLISTED: "Add them to the site's sitemap or llms.txt" + OR_EXCLUDE,
    "name is not printable UTF-8": "Rename them.",
}
"""The reasons for which a document is skipped though nobody asked for that, with their fixes."""
CHOICES = {
    choice.ATTACHMENT: "To make one a page, name it or its extension in the source's `include`.",
    choice.LOCK_FILE: "None is needed: they go when their documents are closed.",
    survey.NOT_CHOSEN: "To make one a page, match it in the source's `include`.",
    "exclude": "To make one a page, take it out of the source's `exclude`.",
    "snippet": "None is needed: the pages that include them have their text.",
    "git submodule": "If one holds docs, add its repository as a source.",
    "link to something outside the source": "If one leads to docs, add their folder as a source.",
}
ANY_CHOICE = "None is needed if that is meant. Else change the file, or the setting that hides it."


def findings(draft: Draft, problems: list[Problem]) -> list[Finding]:
    found = [
        *_of_problems(draft, problems),
        *_of_links(draft),
        *_of_pages(draft),
        *_of_skipped(draft),
    ]
    return [finding for finding in found if finding.count]


def _of_problems(draft: Draft, problems: list[Problem]) -> Iterator[Finding]:
    unread: list[Place] = []
    missing: list[Place] = []
    others: list[Place] = []
    for path, message in problems:
        if message.startswith(MISSING_INCLUDE):
            missing.append(Place(path, message))
        else:
            (unread if path in draft.rendering.failed else others).append(Place(path, message))
    fix = "Correct what each line names. Until then a page keeps its last version."
    yield Finding.of("unreadable", "error", "Files that cannot be read", fix, unread)
    fix = "Correct the path. If the file lies outside the source, give a `location` above it."
    yield Finding.of("missing-include", "error", "Pages with a missing include", fix, missing)
    fix = "Do as each line says. For text that only a build can make, give the built site."
    yield Finding.of("problem", "warning", "Problems", fix, others)


def _of_links(draft: Draft) -> Iterator[Finding]:
    links = [Place(page.path, to) for page in draft.pages.values() for to in page.broken_links]
    uses = Counter(link.detail for link in links)
    broken: list[Place] = []
    unjudged: list[Place] = []
    for link in links:
        # One bare word that many pages link to is a sign for the theme, such as Hugo's "g".
        is_sign = uses[link.detail] >= MANY_PAGES and CODE_WORD.fullmatch(link.detail)
        may_work = (link.path, link.detail) in draft.rendering.survey.unjudged_links
        (unjudged if may_work or is_sign or TEMPLATE.search(link.detail) else broken).append(link)
    fix = "Correct the link, or add its page. Give a page outside the docs its whole URL."
    yield Finding.of("broken-link", "warning", "Broken links", fix, broken)
    title = "Links that lead to no page here, but may work on the site"
    fix = "None is needed if they do. With its whole URL, such a link works in docshell too."
    yield Finding.of("unjudged-link", "note", title, fix, unjudged)


def _of_pages(draft: Draft) -> Iterator[Finding]:
    found = draft.rendering.survey
    markup = [Place(path, each.leftover) for path, each in found.flaws.items() if each.leftover]
    fix = "Put an example in backticks. For markup that a build replaces, give the built site."
    yield Finding.of("leftover-markup", "warning", "Pages with leftover markup", fix, markup)

    unbuilt = [Place(path, ", ".join(names)) for path, names in sorted(found.unbuilt.items())]
    fix = "To have it, give the built site as the source: its URL, or the folder of the build."
    yield Finding.of("needs-build", "warning", "Text that only a build can make", fix, unbuilt)

    empty = [Place(path) for path, each in found.flaws.items() if each.is_nearly_empty]
    empty = _without_front_pages(empty, draft.pages) if empty else []
    fix = "If a build fills them, give the built site as the source. Else write them" + OR_EXCLUDE
    yield Finding.of("nearly-empty", "warning", "Pages that are nearly empty", fix, empty)

    fix = "If they are on a website, set the source's `site_url`, so that citations lead there."
    unaddressed = list(map(Place, found.unaddressed))
    yield Finding.of("no-address", "note", "Pages with no address", fix, unaddressed)


def _without_front_pages(places: list[Place], paths: Iterable[str]) -> list[Place]:
    """A folder's front page often has only a title, under which the site lists the others."""
    pages_under: Counter[str] = Counter()
    for parent, count in Counter(path.rpartition("/")[0] for path in paths).items():
        pages_under.update(dict.fromkeys((*upwards(parent), ""), count))

    def has_others(stem: str) -> bool:
        folder, _, name = stem.rpartition("/")
        return pages_under[folder] > 1 if name.lower() in INDEXES else stem in pages_under

    return [place for place in places if not has_others(posixpath.splitext(place.path)[0])]


def _of_skipped(draft: Draft) -> Iterator[Finding]:
    found, by_reason = draft.rendering.survey, defaultdict(list)
    for path, reason in found.skipped.items():
        by_reason[reason].append(Place(path))
    for reason, places in sorted(by_reason.items()):
        level: Level = "warning" if reason in LOSSES else "note"
        fix = LOSSES.get(reason) or CHOICES.get(reason, ANY_CHOICE)
        yield Finding.of("skipped", level, f"Skipped: {reason}", fix, places)
    kinds = [
        Place(f"*.{name}" if name else "no extension", f"{count:,}")
        for name, count in sorted(found.other_files.items(), key=lambda each: (-each[1], each[0]))
    ]
    fix = "To serve source code or other text, name its extension in the source's `include`."
    title = "Files that are no documents"
    yield Finding("other-files", "note", title, fix, found.other_files.total(), kinds)
