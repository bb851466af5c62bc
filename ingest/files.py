"""What a source hands to the renderer, and how the files in it are named."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

FOR_TOOLS = re.compile(
    r"(?:^|/)\.(?!(?:vitepress(?!/(?:dist|cache)/)"
    r"|gitbook(?=/(?:includes/|assets/|vars\.yaml/?$|$))|snippets|includes)/)"
)
"""Dot files are for tools and may be secret. In a few dot folders, generators keep their configs
and reusable text. Those are read, but hold no pages. A folder's name is given with its slash."""


@dataclass(frozen=True)
class SourceFiles:
    """The files of one source at one moment, by POSIX name relative to its top."""

    stamps: Mapping[str, str]
    """Every file that may be read, also outside `root`.

    A stamp changes when the bytes do. It may also change when they do not.
    """
    read: Callable[[str], bytes]
    """Raises OSError for a file that cannot be read."""
    place: str
    """The source, as messages name it."""
    root: str = ""
    """The folder of the pages; paths are names relative to it."""
    inside: str = ""
    """The source's own folder, if names start above it. Outside it lie only config files."""
    links: Mapping[str, str] = field(default_factory=dict)
    """The real name of each file that is listed through a symbolic link."""
    version: str = ""
    """The commit, for a git source."""
    urls: Mapping[str, str] = field(default_factory=dict)
    """Where each file was downloaded from, for a web source."""
    order: Sequence[str] = ()
    """The names in the order of the llms.txt that lists them, for a web source."""
    passed_over: Sequence[str] = ()
    """The names that were not downloaded because of `include` or `exclude`, for a web source."""
    unreadable: Mapping[str, str] = field(default_factory=dict)
    """Files and folders that exist but could not be fetched or listed, with the reason."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Names and URLs that the source will not read, such as a link out of it, with the reason."""
    is_vault: bool = False
    """Whether the pages lie in a vault of Obsidian's, or one lies among them."""

    def why_unreadable(self, name: str) -> str:
        """Why a file, or a folder above it, could not be had."""
        return next((self.unreadable[at] for at in upwards(name) if at in self.unreadable), "")


def join(*parts: str) -> str:
    """A name in the source; its top is ""."""
    name = posixpath.normpath(posixpath.join(*parts))
    return "" if name == "." else name


def under(name: str, folder: str) -> bool:
    return not folder or name == folder or name.startswith(folder + "/")


def dotted(name: str) -> set[str]:
    """The parts of a name that start with a dot."""
    return {part for part in name.split("/") if part.startswith(".")}


def upwards(name: str) -> Iterator[str]:
    """The name, then each folder above it, but not the top."""
    while name:
        yield name
        name = name.rpartition("/")[0]


def extension(name: str) -> str:
    """In lower case, without the dot."""
    return posixpath.splitext(name)[1][1:].lower()
