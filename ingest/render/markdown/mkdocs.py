"""MkDocs' includes: `--8<--` snippets, `{! file !}` and `{* file *}`."""

import posixpath
import re

from ingest.render.markdown.excerpts import lines
from ingest.render.markdown.scope import Scope
from ingest.render.reading.reading import Included, Reading
from ingest.render.text.placeholders import indented

INCLUDE = re.compile(
    r"""^(?P<indent>[ \t>]*+)(?:-+8<-+[ \t]+["'](?P<snippet>.+)["']"""
    r"|-+8<-+[ \t]*\n(?P<list>(?:[ \t>]*+(?:[\w./:,-]*+|;.*)\n){1,100}?)[ \t>]*-+8<-+"
    r"|\{!>?[ \t]*(?P<file>[^\s!]+)(?P<options>[^\n]*)\}"
    r"|\{\*[ \t]+(?P<code>\S+)(?P<ranges>[^\n]*)\*\})[ \t]*$",
    re.MULTILINE,
)
SECTION = re.compile(r"^.*-+8<-+ \[(start|end):([\w-]+)\].*\n?", re.MULTILINE)


def expand(text: str, reading: Reading, scope: Scope) -> str:
    """Replace the includes that stand in prose."""

    def replace(found: re.Match[str]) -> str:
        parts = [
            reading.stash.code(file.text, posixpath.splitext(file.name)[1][1:])
            if found["code"]
            else scope.included(file, reading, {}).strip("\n")
            for file in _files(found, reading, snippet=not found["code"])
        ]
        return found["indent"] + indented("\n\n".join(parts), found["indent"])

    return SECTION.sub("", INCLUDE.sub(replace, text))


def fill(code: str, reading: Reading) -> str:
    """Replace the includes inside a code block. One that cannot be had stays as written."""

    def replace(found: re.Match[str]) -> str:
        files = [] if found["code"] else _files(found, reading, snippet=False)
        text = "\n".join(file.text.rstrip("\n") for file in files)
        return found["indent"] + indented(text, found["indent"]) if files else found[0]

    if reading.site.generator in ("mkdocs", ""):
        return INCLUDE.sub(replace, code)
    return code


def _files(found: re.Match[str], reading: Reading, snippet: bool) -> list[Included]:
    site = reading.site
    folders = (*site.include_folders, site.base, site.folder)
    named = found["snippet"] or found["list"] or found["file"] or found["code"]
    files = []
    for entry in (entry.strip(" \t>") for entry in named.split("\n")):
        if not entry or entry.startswith(";") or "://" in entry:
            continue
        target, _, part = entry.partition(":")
        part += ":" * part.isdigit()  # "file:3" is from line 3 on
        if numbers := re.search(
            r"(?:ln\[|lines=)([\d:, -]+)", found["ranges"] or found["options"] or ""
        ):
            part = numbers[1].strip().replace("-", ":").replace(" ", ",")
        if file := reading.include(target, *folders, snippet=snippet and not part):
            files.append(Included(file.name, SECTION.sub("", _part(file.text, part))))
    return files


def _part(text: str, part: str) -> str:
    """A named section, or ranges of lines such as "4:6,9:"."""
    if not part:
        return text
    if re.fullmatch(r"[\d:,]+", part):
        return lines(text, part.replace(":", "-"))
    marks = {mark[1]: mark for mark in SECTION.finditer(text) if mark[2] == part}
    if "start" not in marks:
        return ""
    return text[marks["start"].end() : marks["end"].start() if "end" in marks else None]
