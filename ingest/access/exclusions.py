"""Whether `exclude` says what the owner means. A slip there must not publish a page.

A pattern that names a folder or a page which is not there is a typing error or a rename, as an
access rule would be. One for a kind of file, or for what many projects have, may match nothing.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from functools import cached_property
from pathlib import PurePath
from posixpath import basename, dirname, splitext

from ingest.access.patterns import USUAL, Patterns, caseless, hiding
from ingest.access.policy import composed, folded
from ingest.access.rules import nearest
from ingest.files import SourceFiles, under, upwards
from ingest.settings import SourceSettings
from store.format.head import Exclusions

ENDS = re.compile(r"^(?:/|\*\*/)+|(?:/\*{0,2})+$")
WILDCARD = re.compile(r"[*?[]")
KIND_OF_FILE = re.compile(r"[\W_]*|.*[*?\]].*\.\w+|\*\..*")
"""Such as `**`, `_*`, `draft-*.md` and `*.sw?`."""
WORD = re.compile(r"[^\W\d_]{4,}")
LIKENESS = 0.8


@dataclass(frozen=True)
class ExcludeCheck:
    mount: str
    sources: list[tuple[SourceSettings, SourceFiles]]
    """Those at the mount."""
    last: Mapping[str, bool | tuple[str, ...]] | None
    """What the last sync remembered, if known."""
    upcoming: Collection[str]

    @property
    def remembered(self) -> dict[str, bool | tuple[str, ...]]:
        last = self.last or {}
        return {
            line: self._hidden[line] or line not in self._idle or bool(last.get(line))
            for line in self._lines
        }

    @property
    def warnings(self) -> list[str]:
        return [
            f'The `exclude` pattern "{line}" matches no file. Correct it, {self._fix(line)}'
            for line in self._suspects
            if self._idle[line]
        ]

    def doubt(self, paths: Collection[str], old: Collection[str]) -> str:
        """Why the patterns cannot be trusted, or "". `paths` are those that would be served."""
        top, last = self.mount.rstrip("/") + "/", self.last or {}
        lost = list(self._lost())
        names = sorted(
            p[len(top) :] for p in paths if (self._suspects or lost) and p.startswith(top)
        )
        added = [name for name in names if top + name not in old]
        # A pattern starts at the root, but people write the way there too.
        ways = (PurePath(each.location, files.root).parts for each, files in self.sources)
        above = {folded(part) for parts in ways for part in parts} | {"."}
        dropped = hiding([line for line in last if line not in self._lines])
        for line in self._suspects:
            is_new = self.last is not None and line not in last
            # Without a store, every page is added. A pattern that the last sync already found idle
            # has kept nothing out, so no rename lies behind it.
            exposed = names if is_new else added
            if not exposed:
                continue
            if is_new and (opened := next(filter(dropped, added), "")):
                meant = [next(each for each in last if hiding([each])(opened))]
            elif alike := next(_lookalikes(line, exposed, above), ""):
                meant = [alike]
            elif (
                added and last.get(line) and (named_place(line) or not WILDCARD.search(_core(line)))
            ):
                meant = [_new_folder(added[0], [path[len(top) :] for path in old])]
            elif self._idle[line] and line not in last:
                places = nearest(f"/{_core(line)}", [f"/{name}" for name in exposed], {})
                meant = [place[1:] for place in places]
            else:
                continue
            return (
                f'The `exclude` pattern "{line}" matches no file, so no page is added or opened. '
                f"Did you mean {' or '.join(map(_quoted, meant))}? If not, {self._fix(line)}"
            )
        if lost and added:
            renamed = _new_folder(added[0], [path[len(top) :] for path in old])
            return (
                f"`exclude` hid {_quoted(lost[0])}, which is gone, so no page is added or opened. "
                f"If it is now {_quoted(renamed)}, exclude that. If not, add "
                f"upcoming = [{', '.join(map(_quoted, lost))}] to [sync]."
            )
        return ""

    def _lost(self) -> Iterator[str]:
        """The places that are gone, of patterns that still match others."""
        last = self.last or {}
        new = {at for line, now in self._hidden.items() if line not in last for at in now}
        # A new pattern for a place beside the lost one says what became of it.
        settled = set(map(dirname, new))
        for line, now in self._hidden.items():
            before = last.get(line)
            if not isinstance(before, tuple) or not now or is_upcoming(line, self.upcoming):
                continue
            # One that went along with the folder above it is still hidden, under a new path.
            has_moved = not set(now) <= set(before)
            for place in sorted(set(before) - set(now)):
                above = dirname(place)
                stayed = not above or any(f"{above}/" in each for each in self._places)
                is_settled = above in settled or is_upcoming(place, self.upcoming)
                if (stayed or not has_moved) and not is_settled:
                    yield place

    def _fix(self, line: str) -> str:
        cores = dict.fromkeys(map(_core, (line, *filter(self._idle.get, self._suspects))))
        return f"remove it, or add upcoming = [{', '.join(map(_quoted, cores))}] to [sync]."

    @cached_property
    def _lines(self) -> list[str]:
        return [line for source, _ in self.sources for line in hiding_lines(source)]

    @cached_property
    def _places(self) -> list[set[str]]:
        return [_places(files) if hiding_lines(each) else set() for each, files in self.sources]

    @cached_property
    def _hidden(self) -> dict[str, tuple[str, ...]]:
        """The folders and pages that each pattern names, and in which it hides something."""
        found: dict[str, set[str]] = {line: set() for line in self._lines}
        for (source, _), places in zip(self.sources, self._places, strict=True):
            for line in filter(named_place, hiding_lines(source)):
                is_named = _matcher(named_place(line))
                for hit in filter(_matcher(line), places):
                    # To rename draft-a.md, which `draft-*` matches, is the way to publish it.
                    around = [f"{at}/" for at in upwards(dirname(hit))]
                    around[:0] = [] if WILDCARD.search(basename(line)) else [hit]
                    found[line].update([at.rstrip("/") for at in around if is_named(at)][-1:])
        return {line: tuple(sorted(places)) for line, places in found.items()}

    @cached_property
    def _idle(self) -> dict[str, bool]:
        """The patterns that match no file, each with whether it names a place that is missing."""
        found: dict[str, bool] = {}
        for (source, _), places in zip(self.sources, self._places, strict=True):
            for line in (line for line in hiding_lines(source) if not _matches(line, places)):
                place = named_place(line)
                found[line] = found.get(line) or bool(place and not _matches(place, places))
        return found

    @cached_property
    def _suspects(self) -> list[str]:
        return [line for line in self._idle if not is_upcoming(line, self.upcoming)]


def exclude_checks(
    sources: list[tuple[SourceSettings, SourceFiles]], last: Exclusions, upcoming: Collection[str]
) -> list[ExcludeCheck]:
    return [
        ExcludeCheck(
            mount, [each for each in sources if each[0].mount == mount], last.get(mount), upcoming
        )
        for mount in sorted({source.mount for source, _ in sources})
    ]


def hiding_lines(source: SourceSettings) -> list[str]:
    """A `!` line of `include` excludes too."""
    lines = [line for line in source.exclude if not line.startswith("!")]
    return lines + [line[1:] for line in source.include if line.startswith("!")]


def named_place(line: str) -> str:
    """A pattern for the folder or page that must be there: `/hr` for `hr/*.md`, "" for `*.tmp`."""
    parts = line.strip().strip("/").split("/")
    start = "/" * ("/" in line.strip().rstrip("/"))
    usual = (splitext(part.lower())[0] in USUAL or re.match(r"\.[^./]", part) for part in parts)
    parts = parts[: next((n for n, is_usual in enumerate(usual) if is_usual), len(parts))]
    while parts and KIND_OF_FILE.fullmatch(parts[-1]):
        parts.pop()
    return start + "/".join(parts) if parts else ""


def _matches(line: str, places: Iterable[str]) -> bool:
    return any(map(_matcher(line), places))


def _matcher(line: str) -> Callable[[str], bool]:
    exact, loose = Patterns.of([line]), Patterns.of(caseless([line]))
    return lambda place: bool(exact.verdict(place) or loose.verdict(folded(place)))


def is_upcoming(line: str, upcoming: Iterable[str]) -> bool:
    return _core(line) in map(_core, upcoming)


def _places(files: SourceFiles) -> set[str]:
    """The files, and the folders with a slash, as patterns name them."""
    tops = files.root, files.inside
    names = {
        name.removeprefix(next(f"{top}/" for top in tops if under(name, top)))
        for name in (*files.stamps, *files.unreadable, *files.passed_over, *files.left_out)
        if under(name, files.inside)
    }
    # A folder that was renamed elsewhere may stay behind for the sake of a .DS_Store.
    names = {name for name in names if not basename(name).startswith(".")}
    parents = {name.rpartition("/")[0] for name in names}
    return names | {f"{folder}/" for parent in parents for folder in upwards(parent)}


def _core(pattern: str) -> str:
    return ENDS.sub("", composed(pattern).strip().removeprefix("./"))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _lookalikes(line: str, names: Collection[str], above: set[str]) -> Iterator[str]:
    """The files and folders that a pattern would match but for a slip."""
    typed = folded(_core(line).replace("\\", "/"))
    if WILDCARD.search(typed):
        typed = folded(line)
        words = set(WORD.findall(folded("/".join(names))))
        slips = (
            (w, near)
            for w in WORD.findall(typed)
            for near in get_close_matches(w, words, 3, LIKENESS)
        )
        is_meant = hiding([typed, *(typed.replace(*slip) for slip in slips)])
        yield from (name for name in names if is_meant(folded(name)))
        return
    for place in {at: 1 for name in names for at in upwards(name)}:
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
