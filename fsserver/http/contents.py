"""What a view is about, in a few lines, for an agent that must choose among several servers."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from urllib.parse import urlsplit

from fsserver.shell.commands.map import INDEX
from fsserver.snapshot.view import View
from store.page import Page

MAX_CHARS = 1600
"""Some clients cut a server's instructions at 2,048 characters."""
VERSION = re.compile(
    r"(?i)(?<=/)(?:(?:v|version[-_]?)\d{1,6}(?:\.(?:\d{1,6}|x))*|\d{1,6}(?:\.(?:\d{1,6}|x))+)(?=/)"
)
NAME = re.compile(
    r"(?<=[a-z,] )[A-Z][A-Za-z\d]{1,29}\b|(?<=[\u3040-\u9fff])[ ]?[A-Z]\w{1,29}", re.A
)
"""A word with a capital in the middle of a sentence."""
SAMPLE_PAGES, SAMPLE_BYTES = 60, 3000
COMMON = 0.25
"""The share of the pages that must use a name, for it to be their subject."""


def contents(view: View) -> str:
    """A line for the whole, and one for each folder at the top, since a source may be mounted
    there. All of it comes from visible pages, and their words are quoted.
    """
    pages = [view.page(path) for path in view.numbers]
    if not pages:
        return "It holds no page that you may read."
    nested = (page for page in pages if page.path.count("/") > 1)
    folders = [(f"/{top}/", list(own)) for top, own in groupby(nested, _top_folder)]
    lines = [f"It holds {_describe(view, '/', pages)}"]
    room = MAX_CHARS - len(lines[0])
    for n, (folder, own) in enumerate(sorted(folders, key=lambda pair: -len(pair[1]))):
        line = f"- {_quoted(folder)}: {_describe(view, folder, own)}"
        if (room := room - len(line) - 1) < 0:
            lines.append(f"- {len(folders) - n} more folders: run `map`.")
            break
        lines.append(line)
    return "\n".join(lines)


def _top_folder(page: Page) -> str:
    return page.path.split("/")[1]


def _describe(view: View, folder: str, pages: Sequence[Page]) -> str:
    current = [page for page in pages if not page.archived] or pages
    homes = [page.title for page in current if INDEX.fullmatch(page.path.removeprefix(folder))]
    versions = {version for page in pages for version in VERSION.findall(page.path)}
    newest_first = sorted(versions, key=lambda v: ([-int(n) for n in re.findall(r"\d+", v)], v))
    if versions and any(page.family and not VERSION.search(page.path) for page in current):
        newest_first.insert(0, "current")
    languages = _commonest(page.language for page in pages)
    subjects = _subjects(view, current)
    first = sorted(current, key=lambda page: page.position or math.inf)[:3]
    facts = {
        "titled": homes[:1],
        "about": subjects,
        "such as": [] if homes or subjects else [page.title for page in first],
        "from": _commonest(urlsplit(page.url).netloc for page in pages if page.url)[:3],
        "versions": newest_first[:10],
        "languages": languages[:10] if languages[1:] else [],
    }
    said = (f"{name} {', '.join(map(_quoted, some))}" for name, some in facts.items() if some)
    return "; ".join([f"{len(pages):,} page{'s' * (len(pages) > 1)}", *said])


def _subjects(view: View, pages: Sequence[Page]) -> list[str]:
    """The names that most pages use. Titles such as "Getting started" do not name a product."""
    pages = [page for page in pages if page.language != "de"]  # There every noun has a capital.
    sample = pages[:: len(pages) // SAMPLE_PAGES + 1]
    texts = (view.read(page.path)[:SAMPLE_BYTES].decode(errors="ignore") for page in sample)
    counts = Counter(name for text in texts for name in {n.strip() for n in NAME.findall(text)})
    least = max(COMMON * len(sample), max(counts.values(), default=0) / 2, min(len(sample), 2))
    return sorted((n for n in counts if counts[n] >= least), key=lambda n: (-counts[n], n))[:3]


def _commonest(values: Iterable[str]) -> list[str]:
    return [value for value, _ in Counter(values).most_common()]


def _quoted(text: str) -> str:
    return json.dumps(" ".join(text.split())[:60], ensure_ascii=False)
