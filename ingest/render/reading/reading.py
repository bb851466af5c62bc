"""The reading of one file: its front matter, what it pulls in, and the limits on that."""

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from ingest.access import api_markers, markers, secrets
from ingest.access.file_paths import Rule, demanded
from ingest.access.markers import Meta
from ingest.files import FOR_TOOLS, under
from ingest.render.generators.site import Lookups
from ingest.render.reading.catalog import Catalog, Kind
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.render.text import front_matter
from ingest.render.text.front_matter import FrontMatter
from ingest.render.text.placeholders import Stash
from ingest.values import Unreadable, decode, string
from store.page import Access, covers

PRIVATE_KEY = "private key"
NOINDEX, MARKED = "noindex", "marker in the body"
MAX_EXPANSION = 8_000_000
"""Characters that includes, variables and references may add to one file."""
MAX_INCLUDES = 1000
MAX_DEPTH = 30
BODY_MARKER = re.compile(r"(?i)robots|<meta\s|meta::|\{meta\}|searchable|openapi|swagger")
"""Only a file with one of these words can be hidden by more than its front matter."""
SHOWN_KEYS = ("title", "description", "sidebartitle", "linktitle")
HIDING_MARK = re.compile(r"<[!?%]|%%|\{(?:[#:>]|\s*/\*|\{~?!|[{%][-~ ]*+(?:[#/]|end|comment))")
"""What may start a comment or end a condition. Without one, a title is taken as it is."""


class Included(NamedTuple):
    name: str
    text: str
    """Without its front matter."""


@dataclass(frozen=True)
class Format:
    """A reader never decides who may read its pages: `Reading.open` does, before it is called."""

    extensions: str
    """With spaces between them."""
    kind: Kind
    read: Callable[["Reading"], list[UnlinkedPage]]
    front_matter: Callable[[str], FrontMatter] | None = front_matter.split
    """None for a format that has no place for it."""
    to_markdown: Callable[[str, "Reading"], str] | None = None
    """For markup that can stand inside another format's."""


class Reading:
    def __init__(
        self, name: str, catalog: Catalog, rule: Rule, format_of: Callable[[str], Format]
    ) -> None:
        self.name, self.catalog, self.format_of = name, catalog, format_of
        self.site = catalog.site(name)
        self.stash = Stash()
        self.lookups = Lookups(catalog.files)
        self.data = b""
        self.body = ""
        """The text under the front matter, for a format that has any."""
        self.meta: Meta = {}
        self.groups: tuple[str, ...] = ()
        self.hidden = ""
        self.problems: list[str] = []
        self.missing: list[str] = []
        self.missing_objects: list[str] = []
        self.unbuilt: list[str] = []
        """The directives, components and loops whose text only a build can make."""
        self.rules: dict[str, Access] = {}
        """Every access rule that decided something."""
        self.known_groups: dict[str, bool] = {}
        """Whether `[access]` has a group of each name that a `group` gave."""
        self.config_hides: dict[str, str] = {}
        """What the generator's config said of each file that was to be included."""
        self.includes: dict[str, bool] = {}
        """The files pulled in, and whether as a snippet rather than as code or a quotation."""
        self.operations: list[str] = []
        """The paths of the generated pages of the API operations that this page shows."""
        self.definitions: dict[str, str] = {}
        """The targets of the reference links that included files define, by label."""
        self.contents: list[str] = []
        """The entries of the page's tables of contents, as written."""
        self.module = self.owner = ""
        """The paths of the module and the class that an API reference is describing."""
        self.program = ""
        """The command whose options are being described."""
        self.modules: dict[str, Any] = {}
        """The Python modules that were looked for, by path."""
        self.is_abridged = False
        """Whether the page is the file itself, less some hidden parts."""
        self._is_trial = False
        self._rule = rule
        self._stack = [name]
        self._room = MAX_EXPANSION
        self._count = self._total = 0

    @property
    def current(self) -> str:
        """The file being converted: the page, or something it includes."""
        return self._stack[-1]

    def open(self) -> None:
        """Read the file, and heed what it and the folders above it say of its readers."""
        if why := self.catalog.files.why_unreadable(self.name):
            raise OSError(why)
        self.data = self.catalog.files.read(self.name)
        if secrets.has_private_key(self.data):
            self._remove_private_keys()
        split = self.format_of(self.name).front_matter
        try:
            self._heed(split(decode(self.data)) if split else FrontMatter(""))
        except Unreadable:
            # The file keeps its last version, unless what can be made out of it hides that.
            text = self.data.decode("utf-8-sig", "ignore").replace("\0", "").replace("\r", "")
            with suppress(OSError, Unreadable):
                self._heed(self._front_matter(self.name, text))
            raise
        for key in () if self.hidden else SHOWN_KEYS:
            if HIDING_MARK.search(written := string(self.meta.get(key))):
                self.meta[key] = self.stash.words(self.embedded("md", written))

    def embedded(self, extension: str, text: str) -> str:
        """Convert markup of another format that stands inside this file."""
        convert = self.format_of(f"embedded.{extension}").to_markdown
        return convert(text, self).strip("\n") if convert else text

    def heed_in_body(self, meta: Meta) -> None:
        """Heed the markers of a <meta> tag or the like, when access has already been settled."""
        if not self.hidden and markers.restricts(meta):
            self.hidden = NOINDEX if markers.hidden(meta) == NOINDEX else MARKED

    def uses(self, target: str, *folders: str) -> None:
        """Note a file that the site shows in this page, though its text is not taken in."""
        if self.find(target, *folders):
            self.include(target, *folders, snippet=False)

    def may_show(self, name: str, suffix: str, groups: tuple[str, ...]) -> bool:
        """Whether every reader of this page may read one that is generated from the file `name`."""
        return self._covers([self.catalog.paths.generated(name, suffix)], groups)

    def never_closed(self, what: str) -> None:
        self.problems.append(f"{what} is never closed, so it hides all after it.")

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

    def find(self, target: str, *folders: str) -> str | None:
        """The file that `target` means: beside the current file, else under one of `folders`."""
        beside = () if target.startswith("/") else (posixpath.dirname(self.current),)
        inside = self.catalog.files.inside
        for folder in (*beside, *folders):
            name = posixpath.normpath(posixpath.join(folder, target.lstrip("/")))
            is_listed = under(name, inside) and not FOR_TOOLS.search(name[len(inside) :])
            if is_listed and self.lookups.exists(name):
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
            text = decode(data := self.catalog.files.read(name))
            front = self._front_matter(name, text)
        except Unreadable as error:
            self.problems.append(f"Did not include {name}: {error}")
            return None
        snippet &= self.site.is_snippet(name, front)
        refusal = "it has a private key" if secrets.has_private_key(data) else ""
        if not parsed and secrets.is_named_as_one(name):
            refusal = "it is named as a file of credentials"
        refusal = refusal or self._refusal(name, front)
        if not (refusal or parsed) and BODY_MARKER.search(text):
            refusal = self._refusal_by_body(name, text, snippet)
        if refusal:
            self.problems.append(f"Did not include {name}: {refusal}.")
            return None
        self.spend(len(text))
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

    def _front_matter(self, name: str, text: str) -> FrontMatter:
        return (self.format_of(name).front_matter or FrontMatter)(text)

    def _remove_private_keys(self) -> None:
        """Prose may show a key as an example. Any other file with one is taken for a key file."""
        if self.catalog.kind_of(self.name) in (Kind.MARKUP, Kind.HTML, Kind.DATA):
            self.data = secrets.without_private_keys(self.data)
            self.problems.append("It has a private key, which is left out.")
        else:
            self.hidden = PRIVATE_KEY
            self.problems.append("It has a private key, so it is left out.")

    def _heed(self, front: FrontMatter) -> None:
        if front.problem:
            self.problems.insert(0, front.problem)
        own = markers.with_group(front.meta, self._is_group)
        # Its own markers count first, since reading what it inherits may fail.
        self.hidden = self.hidden or self._verdict(front, own)
        self.groups = markers.groups(own)
        self.body, self.meta = front.body, self._inherited(self.name) | own
        self.hidden = self.hidden or self._verdict(front, self.meta)
        self.groups = markers.groups(self.meta)
        if fault := markers.fault(self.meta):
            self.problems.insert(0, front_matter.doubted(f"{fault}, with what it inherits"))
        if not self.hidden and self.format_of(self.name).front_matter:
            self.hidden = self.site.skips(self.name, self.meta, self.lookups)

    def _inherited(self, name: str) -> Meta:
        """From the folders above a file and, for a link, above its target."""
        meta = self.catalog.site(name).inherit(name, self.lookups)
        meta = markers.with_group(meta, self._is_group)
        target = self.catalog.files.links.get(name)
        return meta | self._inherited(target) if target else meta

    def _verdict(self, front: FrontMatter, meta: Meta) -> str:
        if front.unsafe or markers.fault(meta):
            return front_matter.BROKEN
        return markers.hidden(meta) or self.site.embargo(meta, self.lookups)

    def _refusal(self, name: str, front: FrontMatter) -> str:
        meta = self._inherited(name) | markers.with_group(front.meta, self._is_group)
        self.config_hides[name] = self.catalog.hides(name)
        if reason := self._verdict(front, meta) or self.config_hides[name]:
            return f"it is left out ({reason})"
        is_covered = self._covers(self.catalog.paths.as_include(name), markers.groups(meta))
        return "" if is_covered else "it is more restricted than this page"

    def _refusal_by_body(self, name: str, text: str, snippet: bool) -> str:
        """Only a file's own reader can tell what its body hides, so the file is read on trial."""
        is_data = self.catalog.kind_of(name) is Kind.DATA
        if is_data and api_markers.occur_in(text):
            return "it has hidden parts"
        if self._is_trial:
            return ""  # files may include each other
        trial = Reading(name, self.catalog, self._noted_rule, self.format_of)
        trial.lookups, trial._is_trial = self.lookups, True
        try:
            trial.open()
            self.format_of(name).read(trial)
        except Unreadable:
            return "it cannot be checked for hidden parts"
        if trial.hidden in (NOINDEX, MARKED):
            if snippet and self.format_of(name) is self.format_of(self.name):
                # Its <meta> tag would become this page's.
                self.hidden = self.hidden or trial.hidden
            return f"it is left out ({trial.hidden})"
        return "it has hidden parts" if trial.is_abridged else ""

    def _covers(self, paths: list[str], groups: tuple[str, ...]) -> bool:
        own = demanded(self._noted_rule, self.catalog.paths.as_page(self.name), self.groups)
        return covers(own, demanded(self._noted_rule, paths, groups))

    def _is_group(self, name: str) -> bool:
        return self.known_groups.setdefault(name, name in self.catalog.groups)

    def _noted_rule(self, path: str) -> Access:
        return self.rules.setdefault(path, self._rule(path))
