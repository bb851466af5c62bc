"""The glob patterns of JavaScript's and .NET's tools, with braces and `**`."""

import re
from collections.abc import Callable
from functools import lru_cache

from wcmatch import glob

from ingest.files import upwards

FLAGS = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.DOTGLOB | glob.FORCEUNIX


@lru_cache(maxsize=256)
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    spelled = [re.sub(r"\*\*(?=[^/])", "**/*", each).removeprefix("./") for each in patterns]
    return glob.compile([each.strip("/") for each in spelled], flags=FLAGS).match


def matches(name: str, patterns: tuple[str, ...]) -> bool:
    """Whether one of the patterns names the file, or a folder above it."""
    return bool(patterns) and any(map(_matcher(patterns), upwards(name)))
