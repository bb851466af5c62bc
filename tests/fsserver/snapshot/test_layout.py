import gc
import weakref

from hypothesis import given, settings
from hypothesis import strategies as st

from fsserver.search.search import search
from fsserver.snapshot.snapshot import Snapshot
from fsserver.snapshot.view import MAX_VIEWS, View, Views
from store.chunk import Chunk
from store.page import Page
from tests.support.snapshots import make_snapshot

PATHS = st.sampled_from(["/a.md", "/a/b.md", "/a-b.md", "/a b/c.md", "/é.md"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(PATHS, st.lists(st.text("a語\n", max_size=3), max_size=4)))
def test_the_text_is_every_page_in_order_each_closed_by_a_newline(parts):
    chunks = {path: [Chunk(text, "") for text in texts if text] for path, texts in parts.items()}
    pages = [Page(path, "", tuple(chunk.id for chunk in some)) for path, some in chunks.items()]
    snapshot = Snapshot.of("r", pages, {c.id: c for some in chunks.values() for c in some})
    paths = sorted(parts, key=lambda path: path.split("/"))
    texts = ["".join(parts[path]).encode() for path in paths]
    assert [View(snapshot).read(path) for path in paths] == texts
    assert snapshot.text == b"".join(text.removesuffix(b"\n") + b"\n" for text in texts)


def test_groups_that_no_page_names_share_a_view_and_views_are_bounded():
    groups = {f"/{n}.md": [f"team{n}"] for n in range(MAX_VIEWS + 1)}
    snapshot = make_snapshot(dict.fromkeys(groups, "# A\n"), groups)
    views = Views(snapshot)
    assert views.of({"stranger", "public"}) is views.of()
    assert len(View(snapshot, snapshot.groups).numbers) == len(groups)
    first = views.of()
    for path, named in groups.items():
        assert list(views.of(set(named)).numbers) == [path]
    assert views.of() is not first


def test_a_snapshot_is_freed_without_the_cycle_collector():
    snapshot = make_snapshot({"/a.md": "# Apple\n"})
    gc.disable()
    try:
        assert search(Views(snapshot).of(), "apple").results
        layout, index = weakref.ref(snapshot.layout), weakref.ref(snapshot.search_index.chunks)
        del snapshot
        assert (layout(), index()) == (None, None)
    finally:
        gc.enable()
