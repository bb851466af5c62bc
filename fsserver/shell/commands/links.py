"""links and backlinks. A link to a hidden page is left out, as one to a missing page is."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote
from weakref import WeakKeyDictionary

from fsserver.shell.commands.toc import pages_named
from fsserver.shell.core.options import parse
from fsserver.shell.core.process import Output, Process, decode, encode, lines
from fsserver.snapshot.view import View

LINK = re.compile(
    r"`[^`]{1,500}`"  # Code is skipped.
    r"|(?P<image>!?)\[(?P<text>(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,300}+)\]"
    r"\(\s?(?P<inline><[^<>]{1,2000}>|(?:[^()\s]|\([^()\s]{0,200}\)){1,2000}+)"
    r"|^ {0,3}\[(?P<label>[^\]^]{1,300})\]: +(?P<defined>\S+)"
    r"|href=[\"'](?P<href>[^\"']{1,2000})"
    r"|(?P<bare><https?://[^<>\s]{1,2000}>)"
)
FENCE = re.compile(r"[\s>]*(`{3,}|~{3,})([^`]*)$")
ENDING = re.compile(r"(?:/(?:_?index|README))?(?:\.[a-z]{2,8})?/?$")


def links(process: Process) -> Output:
    options = parse(process.args, "i,internal")
    view = process.call.view
    for path, several in pages_named(process, options.operands):
        process.call.touched.add(path)
        rows = []
        for number, target, text in _links_in(view, path):
            external = "internal" not in options and re.match("https?://", target)
            if found := resolve(view, path, target) or (external and target):
                rows.append(f"{f'{path}:' * several}{number}\t{found}\t{text}".rstrip())
        yield lines(rows)


def backlinks(process: Process) -> Output:
    view = process.call.view
    for path, several in pages_named(process, parse(process.args, "").operands):
        rows = [f"==> {path} <=="] * several
        process.call.time_left()
        for source in _candidates(view, path):
            process.call.time_left()
            for number, target, text in _links_in(view, source):
                found = resolve(view, source, target)
                if source != path and found and path in (found, found.rpartition("#")[0]):
                    process.call.touched.add(source)
                    rows.append(f"{source}:{number}\t{found}\t{text}".rstrip())
        yield lines(rows)


def resolve(view: View, source: str, target: str) -> str | None:
    """The visible page that a link leads to, with its anchor."""
    address, _, anchor = target.partition("#")
    address = unquote(address.partition("?")[0])
    known, folder = _addresses(view), posixpath.dirname(source)
    if not address:
        tries = [source]
    elif re.match(r"[a-z][a-z0-9+.-]*:|//", address):
        tries = [address]
    elif address[0] == "/":
        # The site's root is one of the folders above the page: which, depends on its mount.
        parts = folder.rstrip("/").split("/")
        tries = ["/".join(parts[:n]) + address for n in range(len(parts), 0, -1)]
        tries += re.findall(r"^https?://[^/]+", view.page(source).url)
        tries[len(parts) :] = [site + address for site in tries[len(parts) :]]
    else:
        # A generator may serve a page as a folder, which puts links one level down.
        bases = (folder, ENDING.sub("", source) or "/")
        tries = [posixpath.normpath(posixpath.join(base, address)) for base in bases]
    for each in tries:
        if found := each if each in view.numbers else known.get(ENDING.sub("", each, 1)):
            return found + f"#{unquote(anchor)}" * bool(anchor)
    return None


_known: WeakKeyDictionary[View, dict[str, str]] = WeakKeyDictionary()


def _addresses(view: View) -> dict[str, str]:
    """Each page by its path and by its URL, without an extension or "index"."""
    if view not in _known:
        _known[view] = {
            ENDING.sub("", address, 1): path
            for path in reversed(view.numbers)
            for address in (unquote(view.page(path).url), path)
            if address
        }
    return _known[view]


def _candidates(view: View, path: str) -> Iterator[str]:
    """The pages that name this one, and for an index those that could reach it with "../"."""
    addresses = (path, unquote(view.page(path).url) or path)
    stems = {ENDING.sub("", address, 1).rpartition("/")[2] for address in addresses}
    names = {encode(name) for stem in stems for name in (stem, quote(stem))}
    folder = path.rpartition("/")[0]
    is_index = ENDING.sub("", path, 1) == folder
    for source in view.numbers:
        text = view.read(source)
        if (is_index and source.startswith(folder + "/")) or any(name in text for name in names):
            yield source


def _links_in(view: View, path: str) -> Iterator[tuple[int, str, str]]:
    """Each link's line, target and text."""
    fence = ""
    for number, line in enumerate(decode(view.read(path)).split("\n"), 1):
        if ("```" in line or "~~~" in line) and (mark := FENCE.match(line)):
            closes = fence and mark[1].startswith(fence) and not mark[2].strip()
            fence = "" if closes else fence or mark[1]
        elif not fence and ("]" in line or "href=" in line or "<http" in line):
            for found in LINK.finditer(line):
                target = found["inline"] or found["defined"] or found["href"] or found["bare"]
                if target and not found["image"]:
                    yield number, target.strip("<>"), found["text"] or found["label"] or ""
