"""The rules on names, links and the root that folders and repositories share."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import get_close_matches

from ingest.files import FOR_TOOLS, SourceFiles, dotted, extension, under, upwards
from ingest.sources import built, limits
from ingest.sources.charset import as_utf8
from store.errors import DocshellError

# Control characters, and the surrogates that stand for bytes which are not UTF-8.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
VAULT = ".obsidian"
_MAX_HOPS = 8


def is_skipped(folder: str, root: str = "") -> bool:
    """Whether a folder is for tools' files, not docs. The way to `root` is always open."""
    below_root = (at for at in upwards(folder) if not under(root, at))
    parts = [at.rpartition("/")[2] for at in below_root][::-1]
    return "node_modules" in parts or bool(FOR_TOOLS.search("/".join(parts) + "/"))


def clean_root(root: str | None) -> str:
    cleaned = posixpath.normpath((root or "").strip("/"))
    if cleaned.split("/")[0] == "..":
        raise DocshellError(f"root = {root!r} lies outside its source. Name a folder inside it.")
    return "" if cleaned == "." else cleaned


@dataclass
class Listing:
    """Collects the files of a source."""

    place: str
    """The source, as messages name it."""
    stamps: dict[str, str] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    """The target of each symbolic link, relative to the top."""
    unreadable: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    is_vault: bool = False

    def notice_vault(self, name: str, root: str) -> None:
        """Obsidian keeps its settings in a dot folder, which is never listed."""
        folder, found, _ = f"/{name}/".partition(f"/{VAULT}/")
        if found and (under(root, folder[1:]) or under(folder[1:], root)):
            self.is_vault = True

    def add(self, name: str, stamp: str) -> None:
        self.stamps[name] = stamp
        if len(self.stamps) > limits.MAX_FILES:
            raise DocshellError(
                f"{self.place} has more than {limits.MAX_FILES:,} files. "
                "Give a source with only the docs in it."
            )

    def accepts(self, name: str) -> bool:
        if UNPRINTABLE.search(name):
            self.left_out[ascii(name)[1:-1]] = "name is not printable UTF-8"
            return False
        return True

    def files(self, read: Callable[[str], bytes], root: str, version: str = "") -> SourceFiles:
        """Finish the listing. `read` is asked for real files only, never for a link."""
        aliases = self._follow_links(root)
        self._check_root(root)
        for name, reason in built.repeats(self.stamps).items():
            del self.stamps[name]
            if under(name, root):
                self.left_out[name] = reason

        def read_listed(name: str) -> bytes:
            if name not in self.stamps:
                raise FileNotFoundError(2, "not a file of this source", name)
            data = read(aliases.get(name, name))
            return as_utf8(data) if extension(name) in ("html", "htm") else data

        return SourceFiles(
            self.stamps,
            read_listed,
            self.place,
            root=root,
            links=aliases,
            version=version,
            unreadable=self.unreadable,
            left_out=self.left_out,
            is_vault=self.is_vault,
        )

    def _follow_links(self, root: str) -> dict[str, str]:
        """List what links point to under the links' names.

        Only listed files can be reached, so no link leads out, to an ignored file or in a circle.
        """
        names = sorted(self.stamps) if self.links else []
        aliases = {}
        for link in self.links:
            target = self._resolve(link)
            found = [] if link.startswith(f"{target}/") else _at_or_under(names, target)
            if not found:
                self.left_out[link] = "link to something outside the source"
            for name in found:
                alias = link + name[len(target) :]
                if dotted(name) - dotted(alias) - dotted(root):
                    self.left_out[alias] = "link to a dot file"
                    continue
                aliases[alias] = name
                self.add(alias, self.stamps[name])
        return aliases

    def _resolve(self, name: str) -> str:
        for _ in range(_MAX_HOPS):
            if not (link := next((at for at in upwards(name) if at in self.links), "")):
                break
            name = posixpath.normpath(self.links[link] + name[len(link) :])
        return name

    def _check_root(self, root: str) -> None:
        names = self.stamps.keys() | self.unreadable.keys() if root else ()
        if root and not any(under(name, root) for name in names):
            folders = {posixpath.dirname(name) for name in names}
            folders |= {posixpath.dirname(folder) for folder in folders}
            near = get_close_matches(root, folders, n=1)
            fix = f'Did you mean root = "{near[0]}"?' if near else "Set root to the docs folder."
            raise DocshellError(f"No files under {root!r} in {self.place}. {fix}")


def _at_or_under(names: list[str], target: str) -> list[str]:
    at = bisect_left(names, target)
    if names[at : at + 1] == [target]:
        return [target]
    # "0" is the character after "/".
    return names[bisect_left(names, f"{target}/") : bisect_left(names, f"{target}0")]
