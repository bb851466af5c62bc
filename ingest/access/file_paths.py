"""The paths that a source's file has in the tree, and so the `[access]` rules that it must meet."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ingest.files import SourceFiles, under
from store.page import Access

Rule = Callable[[str], Access]
"""What `[access]` demands of a path."""


def demanded(rule: Rule, paths: Iterable[str], groups: tuple[str, ...]) -> Access:
    """What a reader needs for text that has all these paths, and states these groups itself."""
    needs = [need for path in paths for need in rule(path)]
    return tuple(dict.fromkeys([*needs, groups] if groups else needs))


@dataclass(frozen=True)
class FilePaths:
    files: SourceFiles
    mount: str
    others: Sequence[tuple[str, str]]
    """The root and mount of each other source with the same location."""

    def own(self, name: str) -> str:
        return f"{self.mount.rstrip('/')}/{self.relative(name)}"

    def relative(self, name: str) -> str:
        """A file outside the root is named from the top of the source."""
        top = self.files.root if under(name, self.files.root) else self.files.inside
        return name.removeprefix(f"{top}/")

    def generated(self, name: str, suffix: str) -> str:
        """Of a further page that is made from a file, as for an API's operation."""
        return f"{posixpath.splitext(self.own(name))[0]}/{suffix}"

    def as_page(self, name: str) -> list[str]:
        """A link is no more open than its target."""
        target = self.files.links.get(name)
        return [self.own(name), *(self.as_include(target) if target else ())]

    def as_include(self, name: str) -> list[str]:
        """An include must not get around the rules of another source that serves the file."""
        elsewhere = (
            posixpath.join("/", mount, posixpath.relpath(name, root or "."))
            for root, mount in self.others
            if under(name, root)
        )
        return [*self.as_page(name), *elsewhere]
