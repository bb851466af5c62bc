"""How faithfully and how fast six real documentation trees are rendered.

Sources and rendered pages are both read by markdown-it-py, which the renderer does not use;
reStructuredText sources are read by their indentation. A code block is kept if the page has one
with the same text, byte for byte (Hugo's `{{</* */>}}` counts as what Hugo shows).
Prose is the source's text outside code, tags, comments, scripts and template syntax; its
words are counted with repeats, Chinese and Japanese by the character. Pages that are left out on
purpose are not counted. A page has leftover markup if, outside code, it holds a tag, a comment, an
import, a shortcode, a directive, a role, a container mark, a heading id or a data URI. An internal
link resolves if its target is the path of a page, so links that are broken in the source, or lead
to pages that are not in the tree, count against it; an anchor resolves if that page has such a
heading. Tokens are the word pieces of all-MiniLM-L6-v2, which counts base64 low. The edit adds a
sentence to one paragraph of each page, or rewrites it. Speed is by the processor time of one cold
run, chunking included.
"""

import random
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.figure import Figure
from benchmarks.render_oracle import LEFTOVER, Seen, read_markdown, read_rst
from evals.baseline import MODEL
from ingest.access.policy import Policy
from ingest.render.renderer import Renderer, Rendering
from ingest.render.text.chunks import cut
from ingest.settings import SourceSettings
from ingest.sources.folder import read_folder
from store.page import Page

TREES = ("langchain", "mintlify", "fastapi", "jest", "hugo", "flask")
WINDOW = 512
NOT_A_PAGE = re.compile(r"^(?:[a-z][\w+.-]*:|//)|\.(?!mdx?$|rst$|html$)[a-z]\w{1,3}$")


def run(data: Path) -> Iterator[Figure]:
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.truncation = tokenizer.padding = None
    encoder = tokenizer.compile()

    def tokens(texts: list[str]) -> list[int]:
        return [len(encoder.encode(text).ids) for text in texts]

    for tree in TREES:
        rendering, seconds = render(data / tree)
        pages = compared(data / tree, rendering)
        for name, share in fidelity(pages, rendering).items():
            yield Figure(name, tree, 100 * share, "%")
        before, after = (sum(tokens([page[side] for page in pages.values()])) for side in (0, 1))
        yield Figure("Tokens saved", tree, 100 * (1 - after / before), "%")
        sizes = tokens([chunk.passage for chunk in rendering.chunks.values()])
        fit = sum(size <= WINDOW for size in sizes) / len(sizes)
        yield Figure(f"Passages within {WINDOW} word pieces", tree, 100 * fit, "%")
        news = [n for path in pages for n in edits(rendering.pages[path], pages[path][1])]
        few = sum(new <= 3 for new in news) / len(news)
        yield Figure("One-paragraph edits with at most 3 new passages", tree, 100 * few, "%")
        yield Figure("Rendering speed", tree, len(rendering.pages) / seconds, "pages/s")


def render(folder: Path) -> tuple[Rendering, float]:
    source = SourceSettings(location=str(folder)), read_folder(str(folder), "")
    with tempfile.TemporaryDirectory() as cache:
        start = time.process_time()
        rendering = Renderer(Path(cache)).render([source], Policy({}), {})
        return rendering, time.process_time() - start


def compared(folder: Path, rendering: Rendering) -> dict[str, tuple[str, str]]:
    """The source and the rendered text of each page that was written as prose."""
    return {
        path: (
            (folder / path[1:]).read_text(encoding="utf-8-sig"),
            "".join(rendering.chunks[name].text for name in page.chunks),
        )
        for path, page in rendering.pages.items()
        if path.endswith((".md", ".mdx", ".rst")) and (folder / path[1:]).is_file()
    }


def fidelity(pages: dict[str, tuple[str, str]], rendering: Rendering) -> dict[str, float]:
    kept: Counter[str] = Counter()
    total: Counter[str] = Counter()

    def count(name: str, good: int, every: int = 1) -> None:
        kept[name] += good
        total[name] += every

    for path, (source, text) in pages.items():
        if path.endswith(".rst"):
            before = read_rst(source)
        else:
            before = read_markdown(source, source=True, mdx=path.endswith(".mdx"))
        after = read_markdown(text, source=False)
        count("Code blocks kept exactly", (before.code & after.code).total(), before.code.total())
        count("Prose words kept", (before.words & after.words).total(), before.words.total())
        count("Pages with leftover markup", bool(LEFTOVER.search(after.prose)))
        for target, anchor in internal_links(path, after):
            page = rendering.pages.get(target)
            if target != path:
                count("Internal links that resolve", page is not None)
            if page and anchor:
                count("Anchors that name a heading", any(h.anchor == anchor for h in page.headings))
    return {name: kept[name] / every for name, every in total.items() if every}


def internal_links(path: str, page: Seen) -> Iterator[tuple[str, str]]:
    for link in page.links:
        target, _, anchor = unquote(link).partition("#")
        if not NOT_A_PAGE.search(target):
            yield target or path, anchor


def edits(page: Page, text: str) -> Iterator[int]:
    """How many new passages each of two edits to one paragraph makes."""
    lines = text.split("\n")
    paragraphs = [n for n, line in enumerate(lines) if re.match(r"\w.{40,400}[.。]$", line)]
    if not paragraphs:
        return
    number = random.Random(page.path).choice(paragraphs)
    old = {chunk.passage for chunk in cut(text, page.title, page.headings)}
    sentence = "This sentence was added to say that the limit is now forty requests."
    for edited in (f"{lines[number]} {sentence}", sentence):
        new = "\n".join([*lines[:number], edited, *lines[number + 1 :]])
        yield len({chunk.passage for chunk in cut(new, page.title, page.headings)} - old)
