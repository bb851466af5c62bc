import pytest

from fsserver.search.search import search
from fsserver.snapshot.snapshot import Snapshot
from fsserver.snapshot.view import View
from store.chunk import Chunk
from store.page import Page

TRANSLATED = {
    "/en/cors.md": "Configure the server with CORSMiddleware.",
    "/de/cors.md": "Den Server mit CORSMiddleware konfigurieren.",
    "/fr/cors.md": "Configurer le serveur avec CORSMiddleware.",
    "/ja/cors.md": "CORSMiddleware でサーバーを設定します。",
    "/zh-hans/cors.md": "用 CORSMiddleware 设置跨域请求。",
    "/zh-hant/cors.md": "用 CORSMiddleware 設置跨域請求。",
    "/en/jobs.md": "Start the jobs with BackgroundTasks.",
    "/zh-hans/jobs.md": "用 BackgroundTasks 运行后台任务。",
    "/de/jobs.md": "Jobs mit BackgroundTasks starten.",
}
VERSIONS = {
    "/current/mock.md": "Mock a module with mockModule, as this longer text explains.",
    "/9/mock.md": "Mock a module with mockModule or genMock.",
    "/10/mock.md": "Mock a module with mockModule or genMock.",
    "/current/timer.md": "A timer can be a mock too.",
}


def view_of(texts, hidden=()):
    chunks = {path: Chunk(text + "\n", "") for path, text in texts.items()}
    pages = []
    for path, chunk in chunks.items():
        _, folder, name = path.split("/")
        language = folder if texts is TRANSLATED else "en"
        access = (("staff",),) if path in hidden else ()
        facts = {"language": language, "family": name, "archived": folder.isdigit()}
        pages.append(Page(path, "", (chunk.id,), access, **facts))
    return View(Snapshot.of("r", pages, {chunk.id: chunk for chunk in chunks.values()}))


def files(view, query, **options):
    return [hit.file for hit in search(view, query, **options).results]


@pytest.mark.parametrize(
    ("query", "language"),
    [
        ("CORSMiddleware", "en"),
        ("configure CORSMiddleware", "en"),
        ("CORSMiddleware konfigurieren", "de"),
        ("le serveur et CORSMiddleware", "fr"),
        ("CORSMiddleware を設定", "ja"),
        ("CORSMiddleware 設定", "ja"),
        ("跨域请求", "zh-hans"),
        ("跨域請求", "zh-hant"),
    ],
)
def test_a_page_comes_once_and_in_the_language_of_the_query(query, language):
    assert files(view_of(TRANSLATED), query) == [f"/{language}/cors.md"]


def test_the_default_language_fills_in_for_a_missing_translation():
    found = files(view_of(TRANSLATED), "BackgroundTasks avec le serveur")
    assert set(found) == {"/fr/cors.md", "/en/jobs.md"}


def test_the_other_chinese_stands_in_only_for_a_missing_translation():
    found = files(view_of(TRANSLATED), "請求 後台任務")
    assert set(found) == {"/zh-hant/cors.md", "/zh-hans/jobs.md"}


def test_a_path_chooses_the_language():
    assert files(view_of(TRANSLATED), "CORSMiddleware", path="/ja") == ["/ja/cors.md"]


def test_a_hidden_copy_gives_way_to_a_visible_one():
    assert files(view_of(TRANSLATED, ["/en/jobs.md"]), "BackgroundTasks") == ["/de/jobs.md"]


def test_the_current_version_wins_unless_the_path_says_otherwise():
    view = view_of(VERSIONS)
    assert files(view, "mock a module") == ["/current/mock.md", "/current/timer.md"]
    assert files(view, "mock a module", path="/9") == ["/9/mock.md"]


def test_what_only_old_versions_have_is_found_in_the_newest_of_them():
    assert files(view_of(VERSIONS), "genMock")[0] == "/10/mock.md"
