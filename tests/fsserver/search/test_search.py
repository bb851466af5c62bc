import pytest

from fsserver.search.search import MAX_K, MAX_QUERY, NOT_EMBEDDED, search
from fsserver.snapshot.snapshot import Snapshot
from fsserver.snapshot.view import View
from store.chunk import Chunk
from store.errors import DocshellError
from store.page import Heading, Page
from tests.support.snapshots import make_snapshot

DOCS = {
    "/guide/retry.md": "# Retries\n\nIntro.\n\n## Max\n\nSet `max_retries` to 3.\n\n\n## End\nBye",
    "/guide/other.md": "# Other\n\nThe max size, max count, and retries of retries.\n",
    "/guides.md": "# Errors\n\nThe actor is too large to ship, says the long message here.\n",
    "/large.md": "# Large actor\n\nToo many: a large actor is the actor.\n",
    "/v1.md": "# Release\n\nFixed in 2.1.6, 6.1.2 and 1.6.2.\n",
    "/v2.md": "# Release\n\nFixed in v2.6.1, along with a number of other things.\n",
    "/ja.md": "# 認証\n\nサーバーを起動するにはトークンが必要です。\n",
    "/ko.md": "# 인증\n\n서버를 시작하려면 토큰이 필요합니다.\n",
    "/hans.md": "# 网络\n\n连接数据库之前，请先启动服务器。\n",
    "/hant.md": "# 帳戶\n\n變更密碼後需要重新登錄。\n",
    "/empty.md": "",
}


@pytest.fixture(scope="module")
def view():
    return View(make_snapshot(DOCS))


def files(view, query, **options):
    return [hit.file for hit in search(view, query, **options).results]


@pytest.mark.parametrize(
    ("query", "file"),
    [
        ("max_retries", "/guide/retry.md"),
        ("2.6.1", "/v2.md"),
        ("The actor is too large", "/guides.md"),
        ("トークン", "/ja.md"),
        ("토큰", "/ko.md"),
        ("連接數據庫", "/hans.md"),
        ("伺服器 資料庫", "/hans.md"),
        ("变更密码", "/hant.md"),
        ("messa", "/guides.md"),
        ("to", "/guide/retry.md"),
    ],
)
def test_the_right_page_comes_first(view, query, file):
    assert files(view, query)[0] == file


@pytest.mark.parametrize("query", ["zebra", "???", "\0", "\ud800", "how do I zebra?"])
def test_words_that_are_nowhere_find_nothing(view, query):
    assert files(view, query) == []


@pytest.mark.parametrize("query", ["max_retries", "bye", "intro", "认证", "release"])
def test_content_is_what_sed_prints_for_the_lines(view, query):
    hits = search(view, query).results
    assert hits
    for hit in hits:
        first, last = map(int, hit.lines.split(":"))
        lines = view.read(hit.file).splitlines(keepends=True)
        assert hit.content.encode() == b"".join(lines[first - 1 : last])
        assert lines[last - 1].strip()


def test_a_line_that_was_cut_into_chunks_is_given_whole_and_once_with_its_anchor():
    parts = [Chunk(text, "T") for text in ("# T\n\n", "## Up\n", "one apple, ", "two apples\n")]
    headings = Heading(1, 1, "t", "T"), Heading(3, 2, "up", "Up")
    page = Page("/t.md", "T", tuple(p.id for p in parts), url="https://d.test/t", headings=headings)
    view = View(Snapshot.of("r", [page], {part.id: part for part in parts}))
    [hit] = search(view, "apple").results
    assert (hit.lines, hit.content) == ("3:4", "## Up\none apple, two apples\n")
    assert hit.url == "https://d.test/t#up"


@pytest.mark.parametrize("path", ["/guide", "guide/", "//guide/.", "/x/../guide"])
def test_a_path_is_whole_segments(view, path):
    assert set(files(view, "max actor", path=path)) == {"/guide/retry.md", "/guide/other.md"}


def test_the_path_filter_comes_before_the_top_k():
    docs = {f"/a/{n}.md": f"# Apple\napple apple {n}\n" for n in range(600)}
    view = View(make_snapshot({**docs, "/b/x.md": "# X\nMany words, and one apple.\n"}))
    assert files(view, "apple", path="/b", k=1) == ["/b/x.md"]
    everything = files(view, "apple", k=10**9)
    assert len(everything) == MAX_K
    assert files(view, "apple", k=7) == everything[:7]


def test_of_two_like_pages_the_one_nearer_the_top_comes_first():
    view = View(make_snapshot({"/a/b/c/d.md": "# Apple\n", "/z/y.md": "# Apple\n"}))
    assert files(view, "apple") == ["/z/y.md", "/a/b/c/d.md"]


def test_one_long_page_does_not_fill_the_list_but_gives_several_passages():
    long = "# Long\n" + "".join(f"## Part {n}\napple apple\n" for n in range(20))
    view = View(make_snapshot({"/long.md": long, "/short.md": "# Short\napple pie\n"}))
    assert "/short.md" in files(view, "apple", k=3)
    assert files(view, "apple", path="/long.md", k=5) == ["/long.md"] * 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"query": " \n"}, "empty"),
        ({"query": "x" * (MAX_QUERY + 1)}, "Shorten"),
        ({"query": "x", "k": 0}, "at least 1"),
        ({"query": "x", "path": "/guid"}, "No page or folder"),
    ],
)
def test_bad_input_is_refused(view, options, message):
    with pytest.raises(DocshellError, match=message):
        search(view, **options)


def test_results_without_vectors_say_so(view):
    receipt = search(view, "actor")
    assert (receipt.semantic, receipt.notice) == (False, NOT_EMBEDDED)
    assert search(view, "actor", mode="keyword").notice is None


def test_docs_without_pages_find_nothing():
    assert files(View(make_snapshot({})), "apple") == []


def test_a_hidden_folder_is_missing_and_its_words_are_not_completed():
    docs = {"/a.md": "# A\nplain\n", "/secret/b.md": "# B\nplainclothes\n"}
    snapshot = make_snapshot(docs, {"/secret/b.md": ["staff"]})
    assert files(View(snapshot, {"staff"}), "plainclo") == ["/secret/b.md"]
    assert files(View(snapshot), "plainclo") == []
    with pytest.raises(DocshellError, match="No page or folder"):
        search(View(snapshot), "plain", path="/secret")
