"""Links that name their target and not its address: `[[Page]]`, `[x][a.b]` and `xref:`."""

import re

from ingest.files import extension
from ingest.render.markdown import references
from ingest.render.reading.reading import Reading
from ingest.render.text.placeholders import Link

WIKI = re.compile(
    r"(?<![\w\]\\[])!?\[\[(?=[^\W_]|#|\.\.?/)"
    r"([^][|\n\0\\]{1,200}+)(?:\\?\|([^][\n]{1,200}+))?\]\](?![(\]])"
)
DATA = re.compile(r"[\d\s,.-]*,[\d\s,.-]*|.*[\"=].*")
"""What stands between the brackets of a nested list, or of a shell's test."""
NAMED = re.compile(r"(?<![\w\]\\!])\[([^][\n]{1,300}+)\]\[([^][\s]{0,300}+)\]")
PATH = re.compile(r"[A-Za-z_]\w*+(?:\.\w++)++")
SCHEMED = re.compile(
    r"\[([^][\n]{0,300}+)\]\((xref|inv|project):([^()\s]++(?:\([^()\s]*+\))?)\)"
    r"|<(xref|inv|project):([^<>\s]++)>"
)


def convert(text: str, reading: Reading, mdx: bool) -> str:
    if "[[" in text and not mdx:
        text = WIKI.sub(lambda found: _wiki(found, reading), text)
    if "][" in text:
        defined = references.labels(text)
        text = NAMED.sub(lambda found: _named(found, defined, reading), text)
    if "xref:" in text or "inv:" in text or "project:" in text:
        text = SCHEMED.sub(lambda found: _schemed(found, reading), text)
    return text


def _wiki(found: re.Match[str], reading: Reading) -> str:
    target = found[1].strip()
    if DATA.fullmatch(target):
        return found[0]
    if found[0][0] == "!" and "#" not in target:
        _note_embed(target, reading)
    label = reading.stash.words(found[2] or target.lstrip("#").replace("#", " > "))
    return reading.stash(Link(target, "wiki", label.strip()))


def _note_embed(target: str, reading: Reading) -> None:
    """Obsidian finds a note by its name, in whichever folder it lies."""
    if extension(target) in ("", "md"):
        ending = f"/{target.lstrip('./').removesuffix('.md')}.md".lower()
        names = [name for name in reading.catalog.pages if f"/{name}".lower().endswith(ending)]
        for name in names:
            reading.uses(f"/{name}", "")
        if not names:
            reading.lookups.expires = 0  # It may yet turn up anywhere.


def _named(found: re.Match[str], defined: set[str], reading: Reading) -> str:
    """mkdocstrings' way: a reference link whose label is an object's path or a heading's id."""
    label = reading.stash.words(found[1])
    name = (reading.stash.words(found[2]) or label).strip("`")
    is_name = PATH.fullmatch(name) or reading.site.labels_headings
    if not is_name or not defined.isdisjoint(map(references.label, (name, label))):
        return found[0]
    return reading.stash(Link(name, "object", label))


def _schemed(found: re.Match[str], reading: Reading) -> str:
    """DocFX's `xref:`, and MyST's `project:` and `inv:`, which leads to another project."""
    label = reading.stash.words(found[1] or "")
    scheme, target = found[2] or found[4], (found[3] or found[5]).partition("?")[0]
    if scheme == "project":
        return reading.stash(Link(target.lstrip("#"), "ref", label))
    name = target.rpartition("#")[2]
    return (
        reading.stash(Link(name, "object", label or f"`{name}`"))
        if scheme == "xref"
        else label or name
    )
