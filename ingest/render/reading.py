"""The reading of one file: what it holds back, what it pulls in, and the limits on that."""

import math
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from ingest.render import front_matter, markers
from ingest.render.data import Unreadable, decode
from ingest.render.front_matter import FrontMatter
from ingest.render.generators.site import under
from ingest.render.markers import Meta
from ingest.render.placeholders import Placeholders
from store.page import Access, covers

if TYPE_CHECKING:
    from ingest.render.catalog import Catalog

MAX_EXPANSION = 8_000_000
"""Characters that includes, variables and references may add to one file."""
MAX_INCLUDES = 1000
MAX_DEPTH = 30
API = re.compile(r"""["']?(?:openapi|swagger)["']?\s*:""")
API_MARKER = re.compile(r"\bx-(?:hidden|excluded|internal)\b|x-mint\W+(?:metadata|groups)")


class Included(NamedTuple):
    name: str
    text: str
    """Without its front matter."""


class Reading:
    def __init__(self, name: str, catalog: "Catalog", rule: Callable[[str], Access]) -> None:
        self.name = name
        self.catalog = catalog
        self.site = catalog.site(name)
        self.hold = Placeholders()
        self.meta: Meta = {}
        self.hidden = ""
        self.problems: list[str] = []
        self.missing: list[str] = []
        self.stamps: dict[str, str] = {}
        """Every other file that was looked for; the stamp of one that is not there is empty."""
        self.rules: dict[str, Access] = {}
        """Every access rule that decided something."""
        self.secrets: dict[str, str] = {}
        """What the generator's config said of each file that was to be included."""
        self.includes: dict[str, bool] = {}
        """The files pulled in, and whether as a snippet rather than as code or a quotation."""
        self.definitions: dict[str, str] = {}
        """The targets of the reference links that included files define, by label."""
        self.expires = math.inf
        """When a date in the front matter changes the verdict."""
        self._rule = rule
        self._stack = [name]
        self._room = MAX_EXPANSION
        self._count = self._total = 0

    @property
    def current(self) -> str:
        """The file being converted: the page, or something it includes."""
        return self._stack[-1]

    def adopt(self, front: FrontMatter) -> str:
        """Take `front` as the page's own front matter, and return the text under it."""
        # Its own word first, in case what it inherits cannot be read.
        self.meta, self.hidden = front.meta, self._verdict(front, front.meta)
        self.meta = self._inherited(self.name) | front.meta
        self.hidden = self._verdict(front, self.meta) or self.site.withholds(self)
        if front.problem:
            self.problems.append(front.problem)
        return front.body

    def robots(self, content: str) -> None:
        """Heed a <meta name="robots"> in the body of the page."""
        if markers.forbids(content):
            self.hidden = self.hidden or "noindex"

    def spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise Unreadable(
                f"It expands by more than {MAX_EXPANSION:,} characters. Include less, or split it."
            )

    def renew(self) -> None:
        """Start on a further page of the same file, which has limits of its own."""
        self._total += MAX_EXPANSION - self._room
        self._room = min(MAX_EXPANSION, 20 * MAX_EXPANSION - self._total)
        self._count = 0

    def exists(self, name: str) -> bool:
        self.stamps[name] = self.catalog.files.stamps.get(name, "")
        if name not in self.catalog.files.stamps and (why := self.catalog.unreadable(name)):
            raise OSError(f"it needs {name}: {why}")
        return name in self.catalog.files.stamps

    def find(self, target: str, *folders: str) -> str | None:
        """The file that `target` means: beside the current file, else under one of `folders`."""
        beside = () if target.startswith("/") else (posixpath.dirname(self.current),)
        inside = self.catalog.files.inside
        for folder in (*beside, *folders):
            name = posixpath.normpath(posixpath.join(folder, target.lstrip("/")))
            if under(name, inside) and "/." not in f"/{name[len(inside) :]}" and self.exists(name):
                return name
        return None

    def include(
        self, target: str, *folders: str, snippet: bool = True, parsed: bool = False
    ) -> Included | None:
        """The text of a file that every reader of the page may read.

        With `parsed`, the caller itself leaves out what an API specification marks as hidden.
        """
        if not (name := self.find(target, *folders)):
            self.missing.append(target)
            return None
        self._count += 1
        if self._count > MAX_INCLUDES:
            raise Unreadable(f"It has more than {MAX_INCLUDES:,} includes. Split it.")
        if snippet and name in self._stack:
            self.includes[name] = False
            self.problems.append(f"{name} includes itself. The repeat is left out.")
            return None
        try:
            text = decode(self.catalog.files.read(name))
            front = front_matter.of(name, text)
        except Unreadable as error:
            self.problems.append(f"Did not include {name}: {error}")
            return None
        if refusal := self._refusal(name, front, parsed):
            self.problems.append(f"Did not include {name}: {refusal}.")
            return None
        self.spend(len(text))
        snippet &= self.site.is_snippet(name, front)
        self.includes[name] = self.includes.get(name, True) and snippet
        return Included(name, front.body)

    @contextmanager
    def inside(self, name: str) -> Iterator[None]:
        if len(self._stack) > MAX_DEPTH:
            raise Unreadable(f"Its includes or directives nest more than {MAX_DEPTH} deep.")
        self._stack.append(name)
        try:
            yield
        finally:
            self._stack.pop()

    def _inherited(self, name: str) -> Meta:
        """From the folders above a file and, for a link, above its target."""
        meta = self.catalog.site(name).inherit(self, name)
        target = self.catalog.files.links.get(name)
        return meta | self._inherited(target) if target else meta

    def _verdict(self, front: FrontMatter, meta: Meta) -> str:
        if front.unsafe:
            return front_matter.BROKEN
        return markers.hidden(meta) or self.site.embargo(self, meta)

    def _refusal(self, name: str, front: FrontMatter, parsed: bool) -> str:
        meta = self._inherited(name) | front.meta
        is_data = name.lower().endswith((".json", ".yaml", ".yml"))
        if is_data and not parsed and API.search(front.body) and API_MARKER.search(front.body):
            return "it marks parts of an API as hidden"
        self.secrets[name] = self.catalog.secret(name)
        if reason := self._verdict(front, meta) or self.secrets[name]:
            return f"it is left out ({reason})"
        page = self._access(self.catalog.guards(self.name), self.meta)
        if not covers(page, self._access(self.catalog.paths(name), meta)):
            return "it is more restricted than this page"
        return ""

    def _access(self, paths: list[str], meta: Meta) -> Access:
        self.rules |= {path: self._rule(path) for path in paths}
        groups = markers.groups(meta)
        return (*(need for path in paths for need in self.rules[path]), *([groups] * bool(groups)))
