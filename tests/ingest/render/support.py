"""Render files given as text."""

import hashlib
import tempfile
from pathlib import Path

from ingest.access.policy import Policy
from ingest.files import SourceFiles
from ingest.render.renderer import Renderer
from ingest.settings import SourceSettings


def source(texts, reads=None, unreadable=None, **settings):
    data = {name: text.encode() if isinstance(text, str) else text for name, text in texts.items()}

    def read(name):
        if reads is not None:
            reads.append(name)
        return data[name]

    stamps = {name: hashlib.sha1(content).hexdigest() for name, content in data.items()}
    chosen = SourceSettings(**{"location": "docs", **settings})
    root = chosen.root or ""
    return chosen, SourceFiles(stamps, read, chosen.location, root, unreadable=unreadable or {})


def rules(access=None):
    return Policy({path: tuple(groups) for path, groups in (access or {}).items()})


def render(texts, access=None, known=None, **settings):
    with tempfile.TemporaryDirectory() as cache:
        return Renderer(Path(cache)).render([source(texts, **settings)], rules(access), known or {})


def text(rendering, path):
    return "".join(rendering.chunks[name].text for name in rendering.pages[path].chunks)


def public(files, access=None, **settings):
    """The path and text of every page that anyone may read."""
    rendering = render(files, access, **settings)
    pages = rendering.pages.values()
    return "".join(page.path + text(rendering, page.path) for page in pages if not page.access)


def everything(rendering):
    return "".join(chunk.context + chunk.text for chunk in rendering.chunks.values())


def body(content, name="page.md", others=None, **settings):
    """One page without the title that is made from its name."""
    rendering = render({name: content, **(others or {})}, **settings)
    assert f"/{name}" in rendering.pages, rendering.problems
    return text(rendering, f"/{name}").removeprefix("# Page\n").strip("\n")
