"""What a source hands to the renderer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class SourceFiles:
    """The files of one source at one moment, by POSIX name relative to its top."""

    stamps: Mapping[str, str]
    """Every file that may be read, also outside `root`.

    A stamp changes when the bytes do. It may also change when they do not.
    """
    read: Callable[[str], bytes]
    """Raises OSError for a file that cannot be read."""
    root: str = ""
    """The folder that holds the pages; paths are names relative to it."""
    inside: str = ""
    """The source's own folder, if names start above it. Outside it lie only config files."""
    links: Mapping[str, str] = field(default_factory=dict)
    """The real name of each file that is listed through a symbolic link."""
    version: str = ""
    """The commit, for a git source."""
    urls: Mapping[str, str] = field(default_factory=dict)
    """Where each file was downloaded from, for a web source."""
    unreadable: Mapping[str, str] = field(default_factory=dict)
    """Files and folders that exist but could not be fetched or listed, with the reason."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Names and URLs that the source will not read, such as a link out of it, with the reason."""
