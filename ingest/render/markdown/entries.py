"""An entry of an API reference: its heading, its signatures and the names that lead to it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from ingest.render.reading.reading import Reading
from ingest.render.text.placeholders import OBJECT, Anchor, Link


def head(
    path: str, signatures: list[str], reading: Reading, defined: str = "", is_indexed: bool = True
) -> str:
    """`defined` is the object's path in its own module, by which docstrings may refer to it."""
    stash = reading.stash
    spans = list(map(stash.span, signatures))
    if not is_indexed:
        return "\n\n".join(spans)
    names, depth = filter(None, (path, defined)), 1 + bool(reading.owner)
    return "\n\n".join([heading(stash.span(path), path, names, reading, depth), *spans])


def heading(words: str, anchor: str, names: Iterable[str], reading: Reading, depth: int = 1) -> str:
    """It stands `depth` levels below its section's, and each of the names leads to it."""
    labels = "".join(label(name, reading) for name in names)
    return f"\n## {words}{reading.stash(Anchor(anchor, depth=depth))}{labels}"


def is_indexed(options: Mapping[str, str]) -> bool:
    return options.keys().isdisjoint(("noindex", "no-index"))


def module(name: str, reading: Reading) -> str:
    """Start on a module, whose name the entries after it leave out."""
    reading.module = "" if name == "None" else name
    return label(name, reading)


def label(path: str, reading: Reading) -> str:
    return reading.stash(Anchor(OBJECT + path, True))


def missing(name: str, reading: Reading) -> str:
    reading.missing_objects.append(name)
    return f"API reference: {reading.stash.span(name)}"


def reference(name: str, words: str, reading: Reading) -> str:
    """A link to the entry, or the words alone. A name that starts with a dot is a path's end."""
    paths = [*meanings(name.lstrip("."), reading), *[name] * name.startswith(".")]
    return reading.stash(Link(" ".join(paths), "object", words))


def meanings(name: str, reading: Reading) -> list[str]:
    """The paths that a name may stand for here, the nearest first."""
    scopes = dict.fromkeys(filter(None, (reading.owner, reading.module)))
    return [*(f"{scope}.{name}" for scope in scopes), name]


def shown_name(path: str, reading: Reading) -> str:
    return path.removeprefix(f"{reading.owner}.")


@contextmanager
def inside(path: str, is_class: bool, reading: Reading) -> Iterator[None]:
    outer = reading.owner
    reading.owner = path if is_class else outer
    try:
        yield
    finally:
        reading.owner = outer
