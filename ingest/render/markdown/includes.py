"""The includes of mdBook, VitePress and DocFX. Each names a file, and maybe a part of it."""

import posixpath
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from ingest.render.markdown.excerpts import lines
from ingest.render.markdown.scope import Scope
from ingest.render.reading.reading import Included, Reading
from ingest.render.text.placeholders import PREFIX, continued, indented

MDBOOK = re.compile(r"(\\?)\{\{ *+#(include|rustdoc_include|playground|title) ++([^{}\n]++)\}\}")
VITEPRESS_INCLUDE = r"<!--\s*+@include:\s*+(?P<included>[^<>\n]{1,500}?)\s*+-->"
INCLUDE = re.compile(
    rf"{VITEPRESS_INCLUDE}|<<< ++(?P<snippet>[\w@./][^\n]*+)"
    r"|\[!(?P<kind>(?i:include|code[\w#+-]*+)) *+\[[^][\n]*+\]\((?P<target>[^()\n]++)\) *+\]"
    r"|:::code (?P<options>[^\n]+?):::"
)
VITEPRESS_TARGET = re.compile(r"([^#{[]*+)(?:#([\w-]++))? *+(?:\{([^{}]*+)\})? *+(?:\[(.*)\])?")
OPTION = re.compile(r'([\w-]++)="([^"]*+)"')
MARK = re.compile(
    r"ANCHOR(?P<end>_END)?: *+(?P<name>[\w-]++)"
    r"|^\W*?(?:pragma )?#? ?(?P<ends>[Ee]nd ?)?[Rr]egion\b *+(?P<region>[\w-]*+)\W*+$"
    r"|^\s*+(?://|#|'|--|<!--|%) *+<(?P<slash>/)?(?P<tag>[\w-]++)>\W*+$"
)
LEAD = re.compile(PREFIX)


class Wanted(NamedTuple):
    target: str
    part: str = ""
    """The name of a region, or ranges of lines such as "4-6,9-"."""
    info: str | None = None
    """What follows the fence, if the file is shown as code."""
    repeats: bool = False
    """Whether later regions of the same name are shown too."""


def expand(text: str, reading: Reading, scope: Scope) -> str:
    """Replace the includes that stand in prose."""

    def replace(found: re.Match[str]) -> str:
        before = found.string[max(found.start() - 200, 0) : found.start()].rpartition("\n")[2]
        lead = LEAD.match(before)[0]  # type: ignore[index]
        if found.re is MDBOOK and (found[1] or found[2] == "title"):
            return found[0][1:] if found[1] else ""
        if found.lastgroup == "snippet" and (lead != before or "." not in found[0]):
            return found[0]
        wanted = _mdbook(found) if found.re is MDBOOK else _wanted(found)
        if not (file := _load(wanted, reading, snippet=wanted.info is None)):
            return ""
        if wanted.info is None:
            return indented(scope.included(file, reading, {}).strip("\n"), continued(lead))
        language = posixpath.splitext(file.name)[1][1:]
        info = wanted.info if wanted.info[:1].isalpha() else f"{language} {wanted.info}"
        return reading.stash.code(textwrap.dedent(file.text), info)

    if reading.site.generator in ("mdbook", ""):
        text = MDBOOK.sub(replace, text)
    if reading.site.generator in ("vitepress", "docfx", ""):
        text = INCLUDE.sub(replace, text)
    return text


def fill(code: str, reading: Reading) -> str:
    """Replace mdBook's includes inside a code block. One that cannot be had stays as written."""

    def replace(found: re.Match[str]) -> str:
        if found[1]:
            return found[0][1:]
        file = _load(_mdbook(found), reading, snippet=False)
        return file.text.removesuffix("\n") if file else found[0]

    return MDBOOK.sub(replace, code) if reading.site.generator == "mdbook" else code


def _mdbook(found: re.Match[str]) -> Wanted:
    target, _, part = found[3].strip().partition(" ")[0].partition(":")
    part = part.replace(":", "-") if re.fullmatch(r"[\d:]*", part) else part
    return Wanted(
        target, part, "rust" if found[2] == "playground" else None, found[2] == "rustdoc_include"
    )


def _wanted(found: re.Match[str]) -> Wanted:
    if written := found["included"] or found["snippet"]:
        target, region, braces, title = VITEPRESS_TARGET.match(written).groups("")  # type: ignore[union-attr]
        if found["included"]:
            return Wanted(target.strip(), region or braces.replace(",", "-"))
        language = re.search(r"[a-z][\w#+-]*|$", braces)[0]  # type: ignore[index]
        return Wanted(target.strip(), region, f"{language} {title and f'[{title}]'}")
    if found["options"]:
        options = dict(OPTION.findall(found["options"]))
        part = options.get("id") or options.get("range", "")
        return Wanted(options.get("source", ""), part, options.get("language", ""))
    address = re.sub(r""" +["'].*""", "", found["target"].strip())
    part = re.search(r"(?:#|\b(?:name|range)=)([^&]*)|$", address)[1] or ""  # type: ignore[index]
    part = part.replace("L", "") if re.fullmatch(r"[L\d-]+", part) else part
    if not part and (ends := dict(re.findall(r"(?i)[?&](start|end)=(\d+)", address.lower()))):
        part = f"{ends.get('start', 1)}-{ends.get('end', '')}"
    is_code = found["kind"].lower() != "include"
    return Wanted(re.split("[#?]", address)[0], part, found["kind"][5:] if is_code else None)


def _load(wanted: Wanted, reading: Reading, snippet: bool) -> Included | None:
    target = re.sub(r"^[@~]/?", "/", wanted.target)
    folders = [reading.site.folder] if target.startswith("/") else []
    if not (file := reading.include(target, *folders, snippet=snippet and not wanted.part)):
        return None
    if re.fullmatch(r"[\d, -]*", wanted.part):
        return Included(file.name, lines(file.text, wanted.part or "1-"))
    # A marker that is gone must not reveal what it fenced off.
    if not (region := list(_region(file.text, wanted.part, wanted.repeats))):
        reading.problems.append(f"{file.name} has no part named {wanted.part}.")
    return Included(file.name, "\n".join(region) + "\n")


def _region(text: str, name: str, repeats: bool) -> Iterator[str]:
    """The lines between a region's marks, without the marks of other regions."""
    opened: list[str] = []
    for line in text.removesuffix("\n").split("\n"):
        mark = MARK.search(line[:300])
        own = mark and (mark["name"] or mark["region"] or mark["tag"] or "").lower()
        if not mark:
            yield from [line] * (name.lower() in opened)
        elif not (mark["end"] or mark["ends"] or mark["slash"]):
            opened.append(own or "")
        elif opened:
            closed = own if own in opened else opened[-1]
            if closed == name.lower() and not repeats:
                return
            opened.remove(closed)
