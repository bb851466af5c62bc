"""How much of a real build docshell has, from the built HTML and from the source.

Each NAME/built is what the site's own generator made of NAME/source. Words are counted with
repeats, code included. A code block is kept if the page has one with the same text. Anchors are
those of headings and API signatures; an invented one is not on the built page. An address is right
if a static server or the site's sitemap has the page there. Chrome is the share of docshell's words
that the page's content lacks. A junk page is one that is no page of the site, or a second copy.
Absent is the share of the words that stand on pages of which docshell has nothing, such as those
that a plugin makes. They also count as lost.

Every such folder in the data folder's `sites` is measured. These were built for it, offline:

  pallets/click                2c8cd3ac  Sphinx 9.0.4, MyST 5.2.1
  just-the-docs/just-the-docs  b28a6550  Jekyll 4.3.1
  HiDeoo/starlight-blog        9372411d  Astro 7.0.6, Starlight 0.41.1
  samuelcolvin/dirty-equals    32f23d11  MkDocs 1.6.1, mkdocstrings-python 2.0.12
  samuelcolvin/watchfiles      b6eb04ff  the same
  frankie567/httpx-ws          03418916  the same
  dotnet/docfx                 83a1d047  DocFX 2.79.0, without its `metadata` step
"""

import argparse
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from benchmarks.builds_oracle import Content, read_build, read_rendered
from benchmarks.figure import Figure
from ingest.access.policy import Policy
from ingest.render.generators.detect import find_root
from ingest.render.renderer import Renderer, Rendering
from ingest.settings import SourceSettings
from ingest.sources.folder import read_folder
from store.page import Page

SITE = "https://site.example"
ROUTES = ("built", "source")
SHARES = ("words", "code", "anchors", "addresses", "chrome", "invented", "absent")
UNWANTED = ("chrome", "invented", "absent")


@dataclass
class Score:
    counted: Counter[str] = field(default_factory=Counter)
    totals: Counter[str] = field(default_factory=Counter)
    misses: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, measure: str, count: int, total: int, miss: str) -> None:
        self.counted[measure] += count
        self.totals[measure] += total
        if count != (0 if measure in UNWANTED else total):
            self.misses[measure].append(miss)

    def shares(self) -> dict[str, float]:
        measured = (name for name in SHARES if self.totals[name])
        return {name: 100 * self.counted[name] / self.totals[name] for name in measured}


def run(data: Path) -> Iterator[Figure]:
    for site, route, score in scores(data / "sites", [], ROUTES):
        for name, share in score.shares().items():
            yield Figure(f"From the {route} files: {name}", site, share, "%")
        yield Figure(f"From the {route} files: junk", site, len(score.misses["junk"]), "pages")


def scores(
    folder: Path, sites: list[str], routes: tuple[str, ...]
) -> Iterator[tuple[str, str, Score]]:
    for site in sites or sorted(built.parent.name for built in folder.glob("*/built")):
        built = folder / site / "built"
        real = read_build(built)
        sitemaps = "".join(file.read_text(encoding="utf-8") for file in built.glob("sitemap*.xml"))
        listed = re.findall(r"<loc>(.*?)</loc>", sitemaps)
        for route in routes:
            if (folder / site / route).is_dir():
                yield site, route, compare(render(folder / site / route), real, listed)


def render(folder: Path) -> Rendering:
    files = read_folder(str(folder), "")
    if folder.name == "source":
        files = replace(files, root=find_root(files))  # as for a repository
    source = SourceSettings(location=str(folder), site_url=SITE)
    with tempfile.TemporaryDirectory() as cache:
        return Renderer(Path(cache)).render([(source, files)], Policy({}), {})


def compare(rendering: Rendering, real: dict[str, Content], listed: list[str]) -> Score:
    """`listed` has the addresses in the site's sitemap."""
    score = Score()
    ours = {
        path: read_rendered("".join(rendering.chunks[name].text for name in page.chunks))
        for path, page in rendering.pages.items()
    }
    pairs = _paired(rendering, ours, real)
    score.misses["junk"] = sorted(ours.keys() - {page.path for page in pairs.values()})
    for name, wanted in real.items():
        page = pairs.get(name)
        got = ours[page.path] if page else Content()
        lost, extra = wanted.words - got.words, got.words - wanted.words
        total = wanted.words.total()
        score.add("words", total - lost.total(), total, f"{name}: {_some(lost)}")
        score.add("absent", 0 if page else total, total, name)
        score.add("chrome", extra.total(), got.words.total(), f"{name}: {_some(extra)}")
        for code, count in wanted.code.items():
            score.add("code", min(count, got.code[code]), count, f"{name}: {code[:200]!r}")
        anchors = {heading.anchor for heading in page.headings} - {""} if page else set()
        for anchor in sorted(wanted.anchors):
            score.add("anchors", anchor in anchors, 1, f"{name}#{anchor}")
        for anchor in sorted(anchors):
            score.add("invented", anchor not in wanted.ids, 1, f"{name}#{anchor}")
        address = _address(page) if page else "no page"
        score.add("addresses", _serves(address, name, listed), 1, f"{name}: {address}")
    return score


def _paired(
    rendering: Rendering, ours: dict[str, Content], real: dict[str, Content]
) -> dict[str, Page]:
    """The page that stands for each built one: by its address, or else by its words."""
    pairs: dict[str, Page] = {}
    names = {_stem(name): name for name in real}
    for page in sorted(rendering.pages.values(), key=lambda page: page.path[1:] not in real):
        if page.url and (name := names.get(_stem(_address(page)))):
            pairs.setdefault(name, page)
    spare = sorted(ours.keys() - {page.path for page in pairs.values()})
    for name in sorted(real.keys() - pairs.keys()):
        words = real[name].words
        likeness = {
            path: (words & ours[path].words).total() / (words | ours[path].words).total()
            for path in spare
        }
        if spare and likeness[best := max(spare, key=likeness.__getitem__)] > 0.5:
            pairs[name] = rendering.pages[best]
            spare.remove(best)
    return pairs


def _address(page: Page) -> str:
    return unquote(page.url.removeprefix(SITE))


def _stem(address: str) -> str:
    return re.sub(r"(^|/)index$", "", address.removesuffix(".html")).strip("/")


def _serves(address: str, name: str, listed: list[str]) -> bool:
    if f"/{name}" == f"{address}.html":  # only some servers add the extension
        return any(url.endswith(address) for url in listed)
    return bool(address) and f"/{name}" in (address, f"{address.rstrip('/')}/index.html")


def _some(words: Counter[str]) -> str:
    return f"{words.total()} words, as {' '.join(word for word, _ in words.most_common(15))}"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.builds", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds NAME/built and NAME/source")
    parser.add_argument("sites", nargs="*", help="default: all")
    parser.add_argument("--route", choices=ROUTES, help="default: both")
    parser.add_argument("--misses", nargs="+", choices=(*SHARES, "junk"), default=[])
    options = parser.parse_args()
    routes = (options.route,) if options.route else ROUTES
    for site, route, score in scores(options.folder.resolve(), options.sites, routes):
        shares = "  ".join(f"{name} {share:.2f}%" for name, share in score.shares().items())
        print(f"{site:10} {route:6}  {shares}  junk {len(score.misses['junk'])}", flush=True)
        for measure in options.misses:
            for miss in score.misses[measure]:
                print(f"    {measure}: {miss}")


if __name__ == "__main__":
    main()
