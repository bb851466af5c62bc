"""Whether `exclude` says what the owner means. A slip there must not publish a page.

Unlike an access rule, a pattern may well match nothing: many name what is only sometimes there.
So one that matches nothing is doubted only if there is a further sign of a slip.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import PurePath
from posixpath import splitext

from ingest.access.patterns import Patterns, hiding
from ingest.access.policy import folded
from ingest.files import SourceFiles, under, upwards
from ingest.settings import SourceSettings
from store.format.head import Exclusions

ENDS = re.compile(r"^(?:/|\*\*/)+|(?:/\*{0,2})+$")
WILDCARD = re.compile(r"[*?[]")
LIKENESS = 0.8


@dataclass(frozen=True)
class ExcludeCheck:
    mount: str
    sources: list[tuple[SourceSettings, SourceFiles]]
    """Those at the mount."""
    last: Mapping[str, bool]
    """The patterns of the last sync, each with whether it has ever matched a file."""

    @cached_property
    def patterns(self) -> dict[str, bool]:
        """Each with whether it matches a file now. A `!` line of `include` excludes too."""
        found: dict[str, bool] = {}
        for source, files in self.sources:
            lines = [line for line in source.exclude if not line.startswith("!")]
            lines += [line[1:] for line in source.include if line.startswith("!")]
            places = _places(files) if lines else ()
            for line in lines:
                found[line] = found.get(line) or any(map(Patterns.of([line]).verdict, places))
        return found

    @property
    def remembered(self) -> dict[str, bool]:
        return {line: now or self.last.get(line, False) for line, now in self.patterns.items()}

    def doubt(self, paths: Collection[str], old: Collection[str], upcoming: Collection[str]) -> str:
        """Why the patterns cannot be trusted, or "". `paths` are those that would be served."""
        sound = {_core(line) for line in (*upcoming, *filter(self.patterns.get, self.patterns))}
        idle = [line for line in self.patterns if _core(line) not in sound]
        # A pattern starts at the root, but people write the way there too.
        ways = (PurePath(each.location, files.root).parts for each, files in self.sources)
        above = {folded(part) for parts in ways for part in parts} | {"."}
        top = self.mount.rstrip("/") + "/"
        added = sorted(p[len(top) :] for p in paths if idle and p not in old and p.startswith(top))
        dropped = hiding(line for line in self.last if line not in self.patterns)
        for line in idle if added else ():
            if line not in self.last and (opened := next(filter(dropped, added), "")):
                meant = next(each for each in self.last if hiding([each])(opened))
            elif not (meant := next(_lookalikes(_core(line), added, above), "")):
                if not self.last.get(line) or WILDCARD.search(_core(line)):
                    continue
                meant = _new_folder(added[0], [path[len(top) :] for path in old])
            return (
                f'The `exclude` pattern "{line}" matches no file, so no page is added or opened. '
                f'Did you mean "{meant}"? If not, remove it, or add upcoming = ["{_core(line)}"] '
                "to [sync]."
            )
        return ""


def exclude_checks(
    sources: list[tuple[SourceSettings, SourceFiles]], last: Exclusions
) -> list[ExcludeCheck]:
    return [
        ExcludeCheck(
            mount, [each for each in sources if each[0].mount == mount], last.get(mount, {})
        )
        for mount in sorted({source.mount for source, _ in sources})
    ]


def _places(files: SourceFiles) -> set[str]:
    """The files, and the folders with a slash, as patterns name them."""
    tops = files.root, files.inside
    names = {
        name.removeprefix(next(f"{top}/" for top in tops if under(name, top)))
        for name in (*files.stamps, *files.unreadable, *files.passed_over)
        if under(name, files.inside)
    }
    parents = {name.rpartition("/")[0] for name in names}
    return names | {f"{folder}/" for parent in parents for folder in upwards(parent)}


def _core(pattern: str) -> str:
    return ENDS.sub("", pattern.strip())


def _lookalikes(core: str, names: Iterable[str], above: set[str]) -> Iterator[str]:
    """The files and folders that a pattern would match but for a slip."""
    typed = folded(core.replace("\\", "/"))
    for place in () if WILDCARD.search(core) else {at: 1 for n in names for at in upwards(n)}:
        whole = folded(place)
        ending = "/".join(whole.split("/")[-1 - typed.count("/") :])
        start = typed.removesuffix(f"/{whole}")
        if (start != typed and above.issuperset(start.split("/"))) or _is_slip(typed, ending):
            yield place


def _is_slip(typed: str, name: str) -> bool:
    """`version-1.1` is no slip for `version-1.2`, nor `guide/a.md` for `guide/b.md`."""
    (stem, suffix), (real_stem, real_suffix) = splitext(typed), splitext(name)
    if real_suffix and typed == real_stem:
        return True
    if suffix != real_suffix or re.findall(r"\d+", stem) != re.findall(r"\d+", real_stem):
        return False
    ours, theirs = stem.split("/"), real_stem.split("/")
    return len(ours) == len(theirs) and all(
        sorted(one) == sorted(other) or SequenceMatcher(None, one, other).ratio() >= LIKENESS
        for one, other in zip(ours, theirs, strict=True)
    )


def _new_folder(name: str, old: Iterable[str]) -> str:
    """The highest place around a file that had no page before."""
    known = {at for other in old for at in upwards(other)}
    return [name, *(at for at in upwards(name) if at not in known)][-1]
