import base64
import gzip
import shutil
import threading
import time
from email.utils import parsedate_to_datetime
from types import SimpleNamespace

import httpx
import pytest

from ingest.access.policy import Policy
from ingest.render.renderer import Renderer
from ingest.settings import SourceSettings
from ingest.sources import download, limits
from store.errors import DocshellError
from tests.support.websites import Reply, website


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(download, "BACKOFF", 0)
    with website({"/a.md": "A", "/b.md": "B", "/robots.txt": Reply(status=404)}) as site:
        site.index = f"{site.url}/llms.txt"
        site.pages["/llms.txt"] = listing("/a.md", "/b.md")
        yield site


def listing(*links):
    return "# Docs\n\n" + "".join(f"- [Page]({link}): about it\n" for link in links)


def sitemap(*links, tag="url"):
    top = "urlset" if tag == "url" else "sitemapindex"
    entries = "".join(f"<{tag}><loc>\n {link} </loc></{tag}>" for link in links)
    return (
        '\ufeff\n<?xml version="1.0" encoding="UTF-8"?>'
        f'<{top} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{top}>'
    )


def redirect(to):
    return Reply(status=302, headers={"Location": to})


def test_order_is_that_of_the_llms_txt_also_when_reused(site, opened):
    site.pages["/llms.txt"] = listing("/b.md", "/a.md")
    for reuse in False, True:
        with opened(site.index, reuse=reuse) as files:
            assert files.order == ["b.md", "a.md"]


def test_pages_are_named_by_path_and_content_type(site, opened):
    site.pages |= {
        "/docs/llms.txt": listing(
            *(
                "x.md#part",
                "x.md",
                "/guide/",
                "/",
                f"{site.url}/api/v1.2",
                "plain",
                "/caf%C3%A9.md",
            ),
            *("/logo.png", "/data", "/llms-full.txt", "mailto:docs@example.com", "http://[bad"),
            *("/%2e%2e/up.md", "/nul%00.md", "/p?id=1", "/p?id=2"),
        )
        + "```\n[not a link](/code.md)\n```\n",
        "/docs/plain": Reply("text", headers={"Content-Type": "text/markdown; charset=utf-8"}),
        "/data": Reply("{}", headers={"Content-Type": "application/json"}),
        "*": "page",
    }
    with opened(f"{site.url}/docs/llms.txt") as files:
        queries = {name for name in files.stamps if name.startswith("p-")}
        assert len(queries) == 2
        assert set(files.stamps) - queries == {
            *("docs/x.md", "guide/index.html", "index.html", "api/v1.2.html"),
            *("docs/plain.md", "café.md"),
        }
        assert files.urls["guide/index.html"] == f"{site.url}/guide/"
        assert len(files.left_out) == 6
        assert not files.unreadable


def test_sitemaps_may_nest_and_be_compressed(site, texts):
    maps = [f"{site.url}/{name}" for name in ("1.xml.gz", "2.txt", "sitemap.xml", "missing.xml")]
    site.pages |= {
        "/sitemap.xml": sitemap(*maps, tag="sitemap"),
        "/1.xml.gz": Reply(gzip.compress(sitemap(f"{site.url}/a.md").encode())),
        "/2.txt": f"{site.url}/a.md\r\n{site.url}/b.md\r\n",
    }
    assert texts(f"{site.url}/sitemap.xml") == {"a.md": "A", "b.md": "B"}
    site.pages["/2.txt"] = Reply(status=404)
    with pytest.raises(DocshellError, match=r"2\.txt: HTTP 404"):
        texts(f"{site.url}/sitemap.xml")


def test_only_pages_under_root_are_downloaded(site, texts):
    site.pages |= {"/llms.txt": listing("/a.md", "/docs/llms.txt"), "/docs/c.md": "C"}
    site.pages["/docs/llms.txt"] = listing("c.md")
    assert texts(site.index, root="docs") == {"docs/c.md": "C"}
    assert ("/a.md", 200) not in site.served


def test_excluded_pages_are_not_downloaded(site, texts):
    site.pages |= {"/llms.txt": listing("/a.md", "/blog/", "/blog/x", "/api/y", "/api/z"), "*": "x"}
    assert list(texts(site.index, include=["api/", "blog/"], exclude=["blog", "z.*"])) == [
        "api/y.html"
    ]
    assert [path for path, _ in site.served] == ["/robots.txt", "/llms.txt", "/api/y"]
    with pytest.raises(DocshellError, match="outside root, include and exclude"):
        texts(site.index, root="nothing")


def test_two_lists_on_one_site_are_kept_apart(site, opened):
    site.pages |= {"/map.xml?p=1": sitemap("/a.md"), "/map.xml?p=2": sitemap("/b.md")}
    with opened(f"{site.url}/map.xml?p=1") as one, opened(f"{site.url}/map.xml?p=2") as two:
        assert (one.read("a.md"), two.read("b.md")) == (b"A", b"B")


def test_unchanged_pages_are_not_downloaded_again(site, texts, cache):
    texts(site.index)
    files_before = len(list(cache.rglob("*")))
    site.pages["/b.md"] = "new"
    site.served.clear()
    assert texts(site.index) == {"a.md": "A", "b.md": "new"}
    assert sorted(site.served[1:]) == [("/a.md", 304), ("/b.md", 200), ("/llms.txt", 304)]
    assert len(list(cache.rglob("*"))) == files_before
    assert texts(site.index, reuse=True) == {"a.md": "A", "b.md": "new"}
    assert len(site.served) == 4


@pytest.mark.parametrize(("served_at", "status"), [("00:00:09", 304), ("00:00:00", 200)])
def test_a_date_is_trusted_once_its_second_is_over(site, texts, served_at, status):
    day = "Mon, 05 Jan 2026"
    headers = {"Last-Modified": f"{day} 00:00:00 GMT", "Date": f"{day} {served_at} GMT"}
    site.pages["/a.md"] = lambda request: (
        Reply(status=304) if request.headers["If-Modified-Since"] else Reply("A", headers=headers)
    )
    assert texts(site.index) == texts(site.index) == {"a.md": "A", "b.md": "B"}
    assert [code for path, code in site.served if path == "/a.md"] == [200, status]


def test_another_site_is_never_asked(site, opened):
    with website({"*": "other"}) as other:
        site.pages |= {
            "/llms.txt": listing("/a.md", "/b.md", f"{other.url}/c.md", f"{other.url}/llms.txt"),
            "/b.md": redirect("/hop"),
            "/hop": redirect(f"{other.url}/b.md"),
        }
        with opened(site.index) as files:
            assert list(files.stamps) == ["a.md"]
            assert "another site" in files.unreadable["b.md"]
        site.pages["/llms.txt"] = redirect(f"{other.url}/llms.txt")
        with pytest.raises(DocshellError, match="another site"), opened(site.index):
            pass
        assert other.served == []


@pytest.mark.parametrize(
    ("link", "asked"),
    [
        ("http://www.example.com/a#b", "https://www.example.com/a"),
        ("https://me@example.com:443/a", "https://example.com/a"),
        ("https://example.com:8443/a", None),
        ("https://blog.example.com/a", None),
        ("https://example.com.example.org/a", None),
    ],
)
def test_a_site_is_its_host_with_or_without_www(tmp_path, link, asked):
    downloader = download.Downloader(httpx.URL("https://example.com/llms.txt"), tmp_path, {})
    url = downloader.on_site(httpx.URL(link))
    downloader.close()
    assert (url and str(url)) == asked


def test_urls_that_lead_to_one_page_give_one_file(site, texts):
    site.pages |= {"/llms.txt": listing("/0.md", "/a.md", "/old.md"), "/0.md": redirect("a.md")}
    site.pages["/old.md"] = redirect("/b.md")
    assert texts(site.index) == {"a.md": "A", "old.md": "B"}


@pytest.mark.parametrize(
    "failure",
    [
        Reply(status=500),
        Reply(status=503),
        Reply(status=404),
        Reply(status=304),
        Reply("cut", headers={"Content-Length": 99}),
        Reply("not gzip", headers={"Content-Encoding": "gzip"}),
        Reply(gzip.compress(b"x" * 2000), headers={"Content-Encoding": "gzip"}),
        Reply("<!DOCTYPE html><p>Home", headers={"Content-Type": "text/html"}),
        redirect("/b.md"),
        redirect("http://[bad"),
    ],
)
def test_a_page_that_fails_is_reported_and_the_rest_are_read(site, opened, monkeypatch, failure):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    site.pages["/b.md"] = failure
    with opened(site.index) as files:
        assert list(files.stamps) == ["a.md"]
        assert list(files.unreadable) == ["b.md"]
        assert f"{site.url}/b.md" in files.unreadable["b.md"]


def test_a_failed_page_keeps_its_name_even_without_the_cache(site, opened, texts, cache):
    markdown = Reply("text", headers={"Content-Type": "text/markdown"})
    site.pages |= {"/llms.txt": listing("/a", "/b"), "/a": markdown, "/b": markdown}
    assert set(texts(site.index)) == {"a.md", "b.md"}
    site.pages["/b"] = Reply(status=500)
    for _ in ("with the cache", "without"):
        with opened(site.index) as files:
            assert list(files.unreadable) == ["b.md"]
        shutil.rmtree(cache)


@pytest.mark.parametrize("cache_name", ["warm", "cold"])
def test_links_to_a_failed_page_hold(site, opened, tmp_path, cache_name):
    def render(folder, known):
        with opened(site.index) as files:
            sources = [(SourceSettings(location=site.index), files)]
            return Renderer(tmp_path / folder).render(sources, Policy({}), known)

    site.pages["/a.md"] = f"[b](b.md) [b]({site.url}/b)"
    before = render("warm", {})
    assert before.pages["/a.md"].url == f"{site.url}/a.md"
    site.pages["/b.md"] = Reply(status=404)
    after = render(cache_name, before.pages)
    assert (after.failed, after.pages) == ({"/b.md"}, {"/a.md": before.pages["/a.md"]})


def test_a_page_that_is_gone_or_unlisted_is_removed(site, opened, texts):
    site.pages |= {"/llms.txt": listing("/a.md", "/b.md", "/c.md"), "/c.md": "C"}
    assert len(texts(site.index)) == 3
    site.pages |= {"/llms.txt": listing("/a.md", "/b.md"), "/b.md": Reply(status=410)}
    with opened(site.index) as files:
        assert (list(files.stamps), files.unreadable) == (["a.md"], {})


@pytest.mark.parametrize("wait", ["7", "Mon, 05 Jan 2026 00:00:07 GMT"])
def test_retry_after_is_waited_out(site, texts, monkeypatch, wait):
    now = parsedate_to_datetime("Mon, 05 Jan 2026 00:00:00 GMT").timestamp()
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(time=lambda: now))
    slept = []
    clock = SimpleNamespace(monotonic=lambda: sum(slept), sleep=slept.append, time=time.time)
    monkeypatch.setattr(download, "time", clock)
    busy = Reply(status=429, headers={"Retry-After": wait})
    site.pages["/llms.txt"] = listing("/a.md")
    site.pages["/a.md"] = lambda request: busy if sum(slept) < 7 else "A"
    assert texts(site.index) == {"a.md": "A"}
    assert site.served[2:] == [("/a.md", 429), ("/a.md", 200)]


@pytest.mark.parametrize(("headers", "at_most"), [({"Retry-After": "3600"}, 8), ({}, 3 * 32)])
def test_a_site_that_turns_us_away_is_left_in_peace(site, opened, headers, at_most):
    site.pages["/llms.txt"] = listing(*(f"/{number}.md" for number in range(200)))
    site.pages["*"] = Reply(status=503, headers=headers)
    with opened(site.index) as files:
        assert len(files.unreadable) == 200
    assert len(site.served) - 2 <= at_most


def test_eight_pages_are_downloaded_at_a_time(site, texts):
    together = threading.Barrier(8, timeout=60)
    active, peaks = set(), []

    def page(request):
        active.add(request.path)
        peaks.append(len(active))
        together.wait()
        active.remove(request.path)
        return "page"

    site.pages |= {"/llms.txt": listing(*(f"/{number}.md" for number in range(32))), "*": page}
    assert len(texts(site.index)) == 32
    assert max(peaks) == 8


def test_the_charset_of_the_reply_is_honoured(site, opened):
    headers = {"Content-Type": "text/markdown; charset=Shift_JIS"}
    site.pages["/a.md"] = Reply("日本語".encode("shift_jis"), headers=headers)
    with opened(site.index) as files:
        assert files.read("a.md").decode("utf-8-sig") == "日本語"


def test_credentials_reach_the_site_and_nothing_else(site, opened, cache):
    expected = f"Basic {base64.b64encode(b'me:s3cret').decode()}"
    site.pages["/a.md"] = lambda request: str(request.headers["Authorization"] == expected)
    site.pages["/llms.txt?key=s3cret"] = listing("a.md")
    location = site.index.replace("//", "//me:s3cret@") + "?key=s3cret"
    with opened(location) as files:
        assert files.read("a.md") == b"True"
        assert "s3cret" not in repr(files)
    assert not any(b"s3cret" in file.read_bytes() for file in cache.glob("*/*"))
    del site.pages["/llms.txt?key=s3cret"]
    with pytest.raises(DocshellError, match="404") as error, opened(location):
        pass
    assert "s3cret" not in str(error.value)


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (Reply(status=500), "HTTP 500"),
        ("<!doctype html><a href='/a.md'>A</a>", "a web page, not a list of pages"),
        ("# Nothing here", "lists no pages"),
        (listing("https://example.com/a.md"), r"It links to https://example\.com/a\.md"),
        (sitemap("/a.md", "/b.md")[:-30], "not well-formed"),
        (Reply(gzip.compress(b" " * 2000)), "larger than"),
        (listing("/a.md", "/b.md", "/c.md"), "has over 2 pages"),
    ],
)
def test_a_list_that_cannot_be_used_is_an_error(site, texts, monkeypatch, index, message):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    site.pages["/llms.txt"] = index
    with pytest.raises(DocshellError, match=message):
        texts(site.index)


def test_entities_in_a_sitemap_are_not_expanded(site, texts, tmp_path):
    (tmp_path / "name").write_text("b.md")
    site.pages["/sitemap.xml"] = (
        f'<!DOCTYPE urlset [<!ENTITY x SYSTEM "{(tmp_path / "name").as_uri()}">]>'
        "<urlset><url><loc>/a.md</loc></url><url><loc>&x;</loc></url></urlset>"
    )
    assert texts(f"{site.url}/sitemap.xml") == {"a.md": "A"}
