import msgspec
import pytest

from store.backends.records import MAX_TEXT
from store.embedding.settings import EmbeddingSettings
from store.errors import StoreError
from store.format import blobs
from store.format.head import Carryover, Head
from store.page import Heading, Page
from store.settings import StoreSettings
from store.status import Status
from store.store import Store
from store.tree import Tree
from store.writer import LOG_PATHS, Writer
from tests.support.records import MemoryRecords

PAGES = {
    f"/p{n}.md": Page(
        f"/p{n}.md", "T", (f"{n:032x}",), (("a",),), headings=(Heading(1, 1, "t", "T"),)
    )
    for n in range(1000)
}


@pytest.fixture
def store():
    return Store(MemoryRecords(), StoreSettings())


def commit(store, pages):
    writer = Writer(store, keep=2)
    writer.commit(lambda _: (Tree(pages, EmbeddingSettings()), Carryover()), "sync")
    return store.head()


def edited(title):
    return {**PAGES, "/p500.md": Page("/p500.md", title, ())}


def test_tree_comes_back_equal_and_an_edit_replaces_one_part(store):
    reader = Store(store.records, store.settings)
    first = reader.tree(commit(store, PAGES))
    assert first.pages == PAGES
    before = store.records.ids(blobs.COLLECTION)
    second = reader.tree(commit(store, edited("New")))
    assert second.pages == edited("New")
    assert 0 < sum(second.pages[path] is not first.pages[path] for path in PAGES) < 150
    # The part, the manifest and the log.
    assert len({id.split(".")[0] for id in store.records.ids(blobs.COLLECTION) - before}) == 3


def test_revision_depends_on_the_pages_and_not_on_the_way_there(store):
    commit(store, dict(list(PAGES.items())[::3]))
    assert commit(store, PAGES) == commit(Store(MemoryRecords(), store.settings), PAGES)


def test_revision_that_is_no_longer_retained_names_those_that_are(store):
    first, second, third = (commit(store, edited(title)) for title in "abc")
    with pytest.raises(StoreError, match=f"retains: {third}, {second}"):
        store.tree(first)


def test_commit_that_loses_a_race_is_planned_again_on_the_winner(store):
    commit(store, edited("first"))
    titles = []

    def plan(state):
        titles.append(state.pages["/p500.md"].title)
        if len(titles) == 1:
            commit(store, edited("rival"))
        return Tree({"/p500.md": state.pages["/p500.md"]}, EmbeddingSettings()), Carryover()

    Writer(store, keep=2).commit(plan, "sync")
    assert titles == ["first", "rival"]
    assert [page.title for page in store.tree(store.head()).pages.values()] == ["rival"]


def test_store_of_another_format_is_neither_read_nor_written(store):
    store.versioned.swap(0, msgspec.json.encode(Head(format=99)).decode())
    for use in store.head, lambda: commit(store, PAGES):
        with pytest.raises(StoreError, match="has format 99"):
            use()


def test_log_and_status_are_bounded_and_give_the_full_counts(store):
    commit(store, PAGES)
    [entry] = store.log()
    assert (len(entry["added"]), entry["counts"]["added"]) == (LOG_PATHS, 1000)
    store.board.write(
        Status(problems=[{"path": "/a", "message": "é" * 500}] * 99, problem_count=99)
    )
    assert len(store.records.get("status", ["status"])["status"].text.encode()) <= MAX_TEXT
    assert 0 < len(store.status()["problems"]) < store.status()["problem_count"]
