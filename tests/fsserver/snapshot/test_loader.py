"""Loading, and hybrid search on what was loaded, from a real store that a real sync fills."""

import random
import shutil

import pytest

from fsserver.search.search import EMBEDDER_DOWN, search
from fsserver.snapshot import loader
from fsserver.snapshot.cache import NAME
from fsserver.snapshot.index import counter
from fsserver.snapshot.loader import load
from fsserver.snapshot.view import View
from ingest.settings import IngestSettings, SourceSettings
from ingest.sync import Syncer
from store.errors import StoreError
from store.store import open_store
from tests.support.embeddings import embed, embedding_server
from tests.support.site import write_pages

WORDS = [f"word{n}" for n in range(30)]
QUERIES = ["word1", "word2 word3 word4", "page 3 word29"]


class Docs:
    def __init__(self, folder, embedder):
        self.folder, self.cache, self.embedder = folder / "docs", folder / "cache", embedder
        sources = (SourceSettings(location=str(self.folder)),)
        access = {"/secret": ("staff",)}
        settings = IngestSettings(
            sources=sources,
            access=access,
            embedding=embedder.settings,
            sync={"upcoming": ["/secret"]},
        )
        self.syncer = Syncer(folder / "data", lambda: settings)
        self.store = open_store(settings.store, folder / "data")
        self.fetched = []
        fetch = self.store.chunks
        self.store.chunks = lambda tree, ids: self.fetched.extend(ids) or fetch(tree, ids)

    def sync(self, pages, **flags):
        shutil.rmtree(self.folder, ignore_errors=True)
        write_pages(self.folder, pages)
        self.syncer.run(force=True, **flags)
        self.fetched.clear()

    def load(self, previous=None):
        return load(self.store, previous, self.cache)


@pytest.fixture
def docs(tmp_path):
    with embedding_server() as embedder:
        yield Docs(tmp_path, embedder)


def page(seed):
    pick = random.Random(seed).choices
    sections = (f"## Part {n}\n\n{' '.join(pick(WORDS, k=12))}\n\n" for n in range(3))
    return f"# Page {seed}\n\n{''.join(sections)}"


PAGES = {f"{n}.md": page(n) for n in range(8)}


def answers(snapshot):
    view = View(snapshot)
    texts = {path: view.read(path) for path in view.numbers}
    return texts, [search(view, query, k=50).results for query in QUERIES]


def test_a_store_without_a_head_has_no_snapshot(docs):
    assert docs.load() is None


def test_a_reload_fetches_only_new_chunks(docs):
    docs.sync(PAGES)
    first = docs.load()
    assert docs.load(first) is first
    docs.sync({**PAGES, "copy.md": PAGES["1.md"], "0.md": PAGES["0.md"] + "## New\n\nzebra\n"})
    second = docs.load(first)
    assert 1 <= len(docs.fetched) <= 2
    assert "zebra" in search(View(second), "zebra").results[0].content
    assert b"zebra" not in first.text


def test_many_reloads_end_where_a_fresh_load_does(docs):
    pages, snapshot, dice = dict(PAGES), None, random.Random(0)
    for step in range(6):
        for path in dice.sample(sorted(pages), 3):
            del pages[path]
        pages |= {f"{step}/{n}.md": page(dice.randrange(40)) for n in range(3)}
        docs.sync(pages)
        snapshot = docs.load(snapshot)
        assert answers(snapshot) == answers(load(docs.store, None, None))
    index = snapshot.search_index.chunks
    assert len(index.segments) <= 4
    assert len(index.lengths) <= len(index.rows) / 0.75


def test_hidden_pages_leave_no_trace_in_scores(docs):
    docs.sync(PAGES)
    alone = docs.load()
    hidden = {f"secret/{n}.md": page(n) + "word1 " * 30 for n in range(4, 20)}
    docs.sync(PAGES | hidden)
    assert answers(load(docs.store, None, None)) == answers(alone)
    found = search(View(docs.load(), {"staff"}), "word1").results
    assert found[0].file.startswith("/secret/")


def test_a_restart_reads_from_the_store_only_what_the_cache_lacks(docs):
    docs.sync(PAGES)
    docs.load()
    docs.sync({**PAGES, "new.md": "# New\n\nword1\n"})
    restarted = docs.load()
    assert len(docs.fetched) == 1
    assert answers(restarted) == answers(load(docs.store, None, None))


def test_a_damaged_or_unwritable_cache_loses_nothing(docs):
    docs.sync(PAGES)
    expected = answers(docs.load())
    whole = (docs.cache / NAME).read_bytes()
    flipped = [
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
        for at in range(300, len(whole), len(whole) // 12)
    ]
    for damaged in (b"", whole[: len(whole) // 2], *flipped):
        (docs.cache / NAME).write_bytes(damaged)
        assert answers(docs.load()) == expected
    shutil.rmtree(docs.cache)
    docs.cache.write_text("a file where the folder should be")
    assert answers(docs.load()) == expected


def test_a_rebuild_replaces_the_vectors_in_memory_and_in_the_cache(docs):
    docs.sync(PAGES)
    before = docs.load()
    docs.embedder.dimensions = 16
    assert search(View(before), "word1").notice == EMBEDDER_DOWN
    docs.sync(PAGES, rebuild=True)
    assert search(View(docs.load()), "word1").semantic
    assert search(View(docs.load(before)), "word1").semantic


def test_a_load_follows_a_head_that_moves_under_it(docs):
    docs.sync(PAGES)
    vectors = docs.store.vectors

    def too_late(tree, ids):
        docs.store.vectors = vectors
        raise StoreError("Chunks are missing")

    heads = iter([docs.store.head()])
    docs.sync({"a.md": "# Later\n"})
    head = docs.store.head
    docs.store.vectors, docs.store.head = too_late, lambda: next(heads, None) or head()
    assert docs.load().text == b"# Later\n"


def test_keyword_results_are_marked_while_the_endpoint_is_down(docs):
    docs.sync(PAGES)
    view = View(docs.load())
    docs.embedder.status = 500
    receipt = search(view, "word1")
    assert (receipt.semantic, receipt.notice) == (False, EMBEDDER_DOWN)
    assert receipt.results == search(view, "word1", mode="keyword").results != []
    docs.embedder.status = 200
    assert search(view, "word1").semantic


def test_vectors_find_what_keywords_miss_inside_the_path(docs):
    docs.sync({**PAGES, "sub/a.md": "# Zebra\n", "sub/b.md": "# Apple\n"})
    view = View(docs.load())
    docs.embedder.after = lambda vectors: [embed("zebra")]
    assert search(view, "horse", mode="keyword").results == []
    for mode in ("hybrid", "vector"):
        assert search(view, "horse", "/sub", mode=mode).results[0].file == "/sub/a.md"
    assert [hit.file for hit in search(view, "horse", "/sub/b.md").results] == ["/sub/b.md"]


def test_the_only_use_of_a_word_comes_first_whatever_the_vectors_say(docs):
    docs.sync({**PAGES, "zebra.md": "# Zebra\n", "long.md": page(99) + "quokka\n"})
    view = View(docs.load())
    docs.embedder.after = lambda vectors: [embed("zebra")]
    assert search(view, "quokka").results[0].file == "/long.md"


@pytest.mark.parametrize("program", [counter.PROGRAM, "pass"], ids=["works", "fails"])
def test_a_second_process_for_a_large_load_changes_nothing(docs, monkeypatch, program):
    docs.sync(PAGES)
    expected, counted, count_terms = answers(load(docs.store, None, None)), [], counter.count_terms
    monkeypatch.setattr(loader, "BATCH", 3)
    monkeypatch.setattr(counter, "WORTH_A_PROCESS", 0)
    monkeypatch.setattr(counter, "PROGRAM", program)
    monkeypatch.setattr(counter, "count_terms", lambda *a: counted.append(a) or count_terms(*a))
    assert answers(load(docs.store, None, None)) == expected
    assert bool(counted) == (program == "pass")
