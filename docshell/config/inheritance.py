"""The restrictions that a SOURCE on the command line takes from the configs that cover its files.

Their rules and patterns are written for a tree that starts at another folder, so they are moved.
"""

import glob
import os
import stat
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from docshell.config.file import NAME
from ingest.access.exclusions import hiding_lines, is_upcoming, named_place
from ingest.access.patterns import hiding
from ingest.access.policy import Policy, folded, prefixes
from ingest.settings import IngestSettings, SourceSettings
from store.format.head import Rules
from store.page import PUBLIC, normal_path


def configs_above(folder: Path) -> Iterator[Path]:
    """In the folder or above it, short of one such as /tmp, in which anyone may write."""
    for each in folder, *folder.parents:
        if each.is_dir() and each.stat().st_mode & stat.S_ISVTX:
            return
        if (each / NAME).is_file():
            yield each / NAME


def configs_below(folder: Path) -> Iterator[Path]:
    """Those of projects inside the folder, wherever a sync would look for pages."""
    return (Path(at, NAME) for at, files in _walk(folder) if NAME in files and Path(at) != folder)


def inherited(source: str, own: IngestSettings, others: Sequence[IngestSettings]) -> dict[str, Any]:
    """The `sources`, `access` and `sync` under which the SOURCE is served."""
    folder = Path(source)
    # A SOURCE that our own file names keeps that entry, with its mount and exclusions.
    named = tuple(each for each in own.sources if each.location == source)
    tables: list[Rules] = [own.access]
    patterns: list[str] = []
    must_match: set[str] = set()
    sound: list[str] = []
    for config in own, *others:
        if not config.sources:
            tables.append(config.access)
            must_match |= config.access.keys() - set(config.sync.upcoming)
        for each in config.sources:
            if each in named:
                must_match |= _sole_rules(config, each)
            elif each.is_folder and _overlap(top := Path(each.location, each.root or ""), folder):
                patterns += _moved_patterns(each.include, each.exclude, top, folder)
                # A pattern need not match in this folder, only in its own source.
                for line in hiding_lines(each):
                    moved = list(_moved_patterns((), [line], top, folder))
                    if is_upcoming(line, config.sync.upcoming) or _is_there(named_place(line), top):
                        sound += moved
                    elif not moved:
                        patterns.append(line)  # It may be a slip for this very folder.
                rules, strict = _moved_rules(config, each, top, folder)
                tables.append(rules)
                must_match |= strict
    sources = [
        each.model_copy(update={"exclude": (*each.exclude, *patterns)})
        for each in named or [SourceSettings(location=source)]
    ]
    access = _all_of(tables)
    # `upcoming` may also name a pattern of `exclude`.
    upcoming = set(access).union(sound, *(config.sync.upcoming for config in (own, *others)))
    sync = own.sync.model_copy(update={"upcoming": tuple(sorted(upcoming - must_match))})
    return {"sources": tuple(sources), "sync": sync} | ({"access": access} if access else {})


def _walk(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Each folder in which a sync would look for pages, with its files."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        yield parent, files


def _is_there(place: str, top: Path) -> bool:
    names = (
        os.path.relpath(f"{parent}/{file}", top)
        for parent, files in _walk(top)
        for file in files
        if file[0] != "."
    )
    return not place or any(map(hiding([place]), names))


def _overlap(top: Path, folder: Path) -> bool:
    """A dot folder, such as .venv or the data folder, is no part of the source around it."""
    if folder.is_relative_to(top):
        return not any(part.startswith(".") for part in folder.relative_to(top).parts)
    return top.is_relative_to(folder)


def _sole_rules(config: IngestSettings, source: SourceSettings) -> set[str]:
    """The rules that must match a page of this source, because no other could supply one."""
    return {
        key
        for key in config.access.keys() - set(config.sync.upcoming)
        if [each for each in config.sources if each.mount in prefixes(key)] == [source]
    }


def _moved_rules(
    config: IngestSettings, source: SourceSettings, top: Path, folder: Path
) -> tuple[Rules, set[str]]:
    """The rules by their paths in the folder, and those of the paths that must match a page."""
    rules, strict, sole = {}, set(), _sole_rules(config, source)
    for key in sorted(config.access, key=len):
        if folded(key) in prefixes(folded(source.mount)):
            target = top
        elif folded(source.mount) in prefixes(folded(key)):
            target = top / key[len(source.mount) :].lstrip("/")
        else:
            continue
        if folded(str(target)) in prefixes(folded(str(folder))):
            is_exact = folder.is_relative_to(target)
            if is_exact or PUBLIC not in config.access[key]:
                rules["/"] = config.access[key]
        elif folded(str(folder)) in prefixes(folded(str(target))):
            path = normal_path("/".join(target.parts[len(folder.parts) :]))
            rules[path] = config.access[key]
            strict |= {path} if key in sole else set()
        elif key in sole and not any(target.parent.glob(f"{glob.escape(target.name)}*")):
            # It names no file at all, so it may be a slip for this very folder.
            rules[key] = config.access[key]
            strict.add(key)
    return rules, strict


def _all_of(tables: Sequence[Rules]) -> Rules:
    """One table that lets in only those whom every table lets in."""
    policies, rules = [Policy(table) for table in tables], {}
    for key in sorted({key for table in tables for key in table}):
        needs = [set(groups) for policy in policies for groups in policy(key)]
        rules[key] = tuple(sorted(set.intersection(*needs))) if needs else (PUBLIC,)
    return rules


def _moved_patterns(
    include: Sequence[str], exclude: Sequence[str], top: Path, folder: Path
) -> Iterator[str]:
    """A source's `include` and `exclude`, as one `exclude` for the folder."""
    lines = [("", "**")] if include else []
    for line in include:
        lines += [("" if line.startswith("!") else "!", each) for each in _with_contents(line)]
    for line in exclude:
        is_exception = line.startswith("!")
        lines += [("!", line[1:])] if is_exception else [("", p) for p in _with_contents(line)]
    for sign, line in lines:
        anywhere = [] if "/" in line.rstrip("/") else ["**"]
        parts = [*map(glob.escape, top.parts), *anywhere, *line.strip("/").split("/")]
        for rest in dict.fromkeys(_below(parts, folder.parts)):
            yield f"{sign}/{rest}{'/' if line.endswith('/') else ''}"


def _with_contents(line: str) -> list[str]:
    """The pattern, and one for all that is in a folder that it matches."""
    line = line.removeprefix("!").rstrip()
    anywhere = "" if "/" in line.rstrip("/") else "**/"
    return [line, f"{anywhere}{line.rstrip('/')}/**"] if line else []


def _below(pattern: Sequence[str], folders: Sequence[str]) -> Iterator[str]:
    """What is left of the pattern, in each way that its start can match these folders."""
    if pattern and not folders:
        yield "/".join(pattern)
    elif pattern and pattern[0] == "**":
        yield from _below(pattern, folders[1:])
        yield from _below(pattern[1:], folders)
    elif pattern and fnmatchcase(folders[0], pattern[0]):
        yield from _below(pattern[1:], folders[1:])
