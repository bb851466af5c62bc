"""Heading ids as each generator makes them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

NO_ANCHOR = "(no anchor)"
"""Stands in for a missing id, so that none is made from the heading's words."""
NOT_WORD = re.compile(r"[^\w -]")


def _kept(found: re.Match[str]) -> str:
    """Combining marks belong to their word, in Hindi for one, but `\\w` leaves them out."""
    is_mark = unicodedata.category(found[0]) in ("Mn", "Mc") and found[0] != "\ufe0f"
    return found[0] if is_mark else ""


def github(text: str) -> str:
    return NOT_WORD.sub(_kept, text.lower()).replace(" ", "-")


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def unicode(text: str) -> str:
    """Python-Markdown's `slugify_unicode`."""
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", text).strip().lower())


def docutils(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", _ascii(text).lower()).lstrip("-0123456789").rstrip("-")


def mintlify(text: str) -> str:
    text = re.sub(r"[.\s]+", "-", text.lower().replace("'", "’"))
    return re.sub(r"-{2,}", "-", re.sub(r"""[]!"#$%()*,:;<=>?@[\\^`{|}~]""", "", text)).strip("-")


def vitepress(text: str) -> str:
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    slug = re.sub(r"""[][\s~`!@#$%^&*()_+={}|\\;:"'“”‘’<>,.?/-]+""", "-", text).strip("-")
    return re.sub(r"^(?=\d)", "_", slug).lower()


SLUGS: dict[str, Callable[[str], str]] = {
    "github": github,
    "mintlify": mintlify,
    "mkdocs": lambda text: unicode(_ascii(text)),
    "mkdocs-unicode": unicode,
    "pymdownx": github,
    "docutils": docutils,
    "vitepress": vitepress,
}


class Anchors:
    """The ids of one page, in order."""

    def __init__(self, style: str, explicit: list[str]) -> None:
        self.style = style
        # Python-Markdown alone steers around the ids that authors wrote.
        self.python = style.startswith(("mkdocs", "pymdownx"))
        self.used = set(explicit) if self.python else set()
        self.counts: Counter[str] = Counter()

    def next(self, text: str) -> str:
        slug = anchor = SLUGS[self.style](text)
        while anchor in self.used or (not anchor and (self.python or self.style == "docutils")):
            # docutils numbers all the repeats of a page in one series.
            series = "" if self.style == "docutils" else slug
            self.counts[series] += 1
            anchor = self._repeat(slug, self.counts[series])
        self.used.add(anchor)
        return anchor

    def _repeat(self, slug: str, count: int) -> str:
        if self.style == "docutils":
            return f"id{count}"
        return f"{slug}_{count}" if self.python else f"{slug}-{count + (self.style == 'mintlify')}"
