"""A site that is given by its address."""

import shutil
import socket
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ingest.access.policy import Policy
from ingest.render.renderer import Renderer
from ingest.settings import SourceSettings
from ingest.sources import bounds, download, limits, web
from store.errors import DocshellError
from tests.ingest.render.support import text
from tests.ingest.sources.test_web import listing, redirect, sitemap
from tests.support.websites import Reply, website

SHELL = '<html><body><noscript>Turn it on.</noscript><div id="app"></div><script src="a.js">'


def page(title, *links, head=""):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    return f"<html><head>{head}</head><body><nav>{anchors}</nav><main><h1>{title}</h1></main>"


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(download, "BACKOFF", 0)
    pages = {
        "/guide": redirect("/guide/"),
        "/guide/": page("Home", "a.html#top"),
        "/guide/a.html": page("A", "deep/b.html", "./"),
        "/guide/deep/b.html": page("B"),
    }
    with website(pages) as site:
        site.start = f"{site.url}/guide/"
        yield site


ALL = {"guide/index.html", "guide/a.html", "guide/deep/b.html"}


def asked(site):
    return {path for path, _ in site.served}


@pytest.mark.parametrize("start", ["/guide/", "/guide", "/guide/a.html"])
def test_links_are_followed(site, texts, start):
    assert set(texts(site.url + start)) == ALL


def test_a_crawl_stays_under_its_host_and_path(site, opened):
    with website({"*": "other"}) as other:
        ways_out = ["/blog/", "/guidebook/", "%2e%2e/blog/", "..%5Cblog/", f"{other.url}/guide/"]
        site.pages |= {
            "/guide/deep/b.html": page("B", "../out", "../away", head=canonical("/blog/")),
            "/guide/": page("Home", "a.html", *ways_out),
            "/guide/out": redirect("/blog/"),
            "/guide/away": redirect(f"{other.url}/guide/"),
        }
        with opened(site.start) as files:
            assert (set(files.stamps), files.unreadable) == (ALL, {})
            assert files.left_out[f"{site.url}/blog/"] == bounds.OUTSIDE
        assert other.served == []
    assert not [path for path in asked(site) if "blog" in path or "book" in path]


def test_a_link_out_of_the_path_leads_to_the_site(site, opened, tmp_path):
    site.pages["/guide/"] = '<h1>Home</h1><a href="a.html#top">in</a> <a href="../blog/">out</a>'
    with opened(site.start) as files:
        sources = [(SourceSettings(location=site.start), files)]
        rendering = Renderer(tmp_path).render(sources, Policy({}), {})
    links = f"[in](/guide/a.html#top) [out]({site.url}/blog/)"
    assert links in text(rendering, "/guide/index.html")
    assert not rendering.pages["/guide/index.html"].broken_links


def test_robots_txt_is_honoured(site, opened, texts):
    site.pages["/robots.txt"] = "\ufeffUser-agent: *\r\nDisallow: /*/deep/\r\n"
    site.pages["/guide/a.html"] = page("A", "deep/b.html", "hop")
    site.pages["/guide/hop"] = redirect("deep/b.html")
    with opened(site.start) as files:
        assert files.left_out[f"{site.start}deep/b.html"] == bounds.FORBIDDEN
    assert "/guide/deep/b.html" not in asked(site)
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /\n"
    with pytest.raises(DocshellError, match="User-agent: docshell"):
        texts(site.start)
    site.pages["/robots.txt"] += "\nUser-agent: docshell\nAllow: /\n"
    assert set(texts(site.start)) == ALL


@pytest.mark.parametrize("failing", ["/robots.txt", "/guide/", "/guide/sitemap.xml"])
def test_a_failure_that_would_remove_pages_fails_the_sync(site, texts, failing):
    texts(site.start)
    site.pages[failing] = Reply(status=500)
    with pytest.raises(DocshellError, match="HTTP 500"):
        texts(site.start)


def test_the_pages_behind_a_failed_one_stay_and_a_deleted_one_goes(site, opened, texts):
    texts(site.start)
    site.pages["/guide/a.html"] = Reply(status=500)
    for _ in range(2):
        with opened(site.start) as files:
            assert set(files.stamps) == ALL - {"guide/a.html"}
            assert list(files.unreadable) == ["guide/a.html"]
    del site.pages["/guide/a.html"]
    with opened(site.start) as files:
        assert (list(files.stamps), files.unreadable) == (["guide/index.html"], {})
        assert files.left_out[f"{site.start}a.html"] == "broken link"


def test_a_sitemap_takes_the_place_of_links(site, opened):
    site.pages["/guide/sitemap.xml"] = sitemap("/guide/", "/guide/lone.html", "/blog/")
    site.pages["/guide/lone.html"] = page("Lone")
    with opened(site.start) as files:
        assert set(files.stamps) == {"guide/index.html", "guide/lone.html"}
        assert files.left_out[f"{site.start}a.html"] == web.UNLISTED


def test_the_sitemap_of_a_larger_site_only_adds_pages(site, texts):
    site.pages["/robots.txt"] = f"Sitemap: {site.url}/map.xml\n"
    site.pages |= {"/map.xml": sitemap("/guide/lone.html"), "/guide/lone.html": page("Lone")}
    assert set(texts(site.start)) == ALL | {"guide/lone.html"}


def test_a_page_is_read_at_its_canonical_address_only(site, texts):
    site.pages |= {
        "/guide/": page("Home", "a.html?tab=2", "deep/b.html"),
        "/guide/a.html?tab=2": page("A", head=canonical("a.html")),
        "/guide/deep/b.html": page("B", head=canonical("/guide/")),  # a theme's mistake
    }
    assert set(texts(site.start)) == ALL


def test_a_crawl_ends(site, texts, monkeypatch):
    site.pages["/guide/deep/b.html"] = page("B", "days?1", "loop/")
    site.pages["*"] = lambda request: (
        page(request.path, f"{request.path}1") if "days" in request.path else page("Loop", "loop/")
    )
    assert len(texts(site.start)) == 5
    monkeypatch.setattr(limits, "MAX_PAGES", 4)
    with pytest.raises(DocshellError, match="over 4 pages"):
        texts(site.start)


def test_a_site_that_needs_javascript_is_named_unless_it_has_twins(site, texts):
    site.pages = {"/guide/": SHELL}
    with pytest.raises(DocshellError, match="needs JavaScript"):
        texts(site.start)
    site.pages["/guide/llms-full.txt"] = "# One\n\nText\n"
    assert list(texts(site.start)) == ["guide/one.md"]
    site.pages |= {"/llms.txt": listing("/guide/index.md"), "/guide/index.md": "Text"}
    assert texts(site.start) == {"guide/index.md": "Text"}


def test_mintlifys_lists_are_followed(site, texts):
    site.pages |= {
        "/llms.txt": listing("/_llms/api.md"),
        "/_llms/api.md": listing("/a.md", "/_llms/api/more.md"),
        "/_llms/api/more.md": listing("/b.md"),
        "/a.md": "> ## Documentation Index\n> Fetch the index.\n\n# A",
        "/b.md": "B",
    }
    assert texts(f"{site.url}/llms.txt") == {"a.md": "# A", "b.md": "B"}


@pytest.mark.parametrize(
    "top", ["# {0}\nSource: {1}\n", "---\nurl: {1}\n---\n# {0}\n", "# {0} ({1})\n"]
)
def test_llms_full_txt_is_read_as_pages(site, opened, top):
    body = "\nText\n\n```sh\n# comment\nSource: /no\n```\n\n# Second heading\n\n"
    whole = "".join(top.format(name, f"{site.url}/docs/{name}") + body for name in "ab")
    site.pages["/llms-full.txt"] = whole.replace("\n", "\r\n")
    with opened(f"{site.url}/llms-full.txt") as files:
        assert files.urls == {f"docs/{name}.md": f"{site.url}/docs/{name}" for name in "ab"}
        assert f"# a\n{body}" in files.read("docs/a.md").decode()


def test_an_address_in_llms_full_txt_on_another_site_is_not_asked(site, opened):
    with socket.create_server(("127.0.0.1", 0)) as other:
        address = f"http://127.0.0.1:{other.getsockname()[1]}/a.md"
        site.pages["/llms-full.txt"] = f"# A\nSource: {address}\n\nText"
        with opened(f"{site.url}/llms-full.txt") as files:
            assert files.urls == {"a.md": address}
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


def test_a_twin_is_cited_as_the_page_that_people_open(tmp_path, write, opened):
    twins = "a.md", "b.md", "c/index.md", "alone.md"
    files = dict.fromkeys([*twins, "a.html", "b/index.html", "c/index.html"], "Text")
    folder = write(tmp_path / "site", files | {"llms.txt": listing(*twins)})
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        try:
            with opened(url) as site:
                cited = [site.urls[name].removeprefix(url) for name in twins]
        finally:
            server.shutdown()
    assert cited == ["a.html", "b/", "c/", "alone.md"]


def test_the_pages_behind_a_failed_one_stay_on_a_new_machine(site, project):
    site.pages |= {"/guide/a.html": page("A", "deep/b.html", "c.html"), "/guide/c.html": page("C")}
    project.tables["sources"] = [{"location": site.start}]
    project.sync()
    shutil.rmtree(project.data / "sources")
    site.pages["/guide/a.html"] = Reply(status=500)
    del site.pages["/guide/c.html"]
    assert project.sync().removed == ["/guide/c.html"]


@pytest.mark.parametrize(
    ("header", "is_read"),
    [
        ("noindex", False),
        ("max-snippet: 20, NONE", False),
        ("googlebot: nofollow, docshell: noindex", False),
        ("googlebot: nofollow, noindex", True),
        ("max-image-preview: none", True),
    ],
)
def test_x_robots_tag_is_honoured(site, texts, header, is_read):
    texts(site.start)
    before = site.pages["/guide/a.html"]
    site.pages["/guide/a.html"] = lambda request: Reply(
        before, 304 if request.headers["If-None-Match"] else 200, {"X-Robots-Tag": header}
    )
    assert set(texts(site.start)) == (ALL if is_read else ALL - {"guide/a.html"})
    site.pages["/guide/a.html"] = before
    assert set(texts(site.start)) == ALL


def test_noindex_of_a_markdown_twin_counts_only_if_its_page_has_it_too(texts):
    noindex = Reply("# A", headers={"X-Robots-Tag": "noindex"})
    twins = dict.fromkeys(["/a.md", "/b.md", "/c.md"], noindex)
    pages = {"/llms.txt": listing(*twins), **twins, "/a": page("A"), "/b": noindex}
    with website(pages) as site:
        site.knows_head = True
        assert set(texts(f"{site.url}/llms.txt")) == {"a.md"}


def test_crawl_delay_spaces_the_requests(site, texts):
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.05\n"
    started = time.monotonic()
    texts(site.start)
    paths = [path for path, _ in site.served]
    assert time.monotonic() - started >= 0.05 * (len(paths) - paths.index("/robots.txt") - 2)
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 3600\n"
    with pytest.raises(DocshellError, match="Crawl-delay"):
        texts(site.start)
