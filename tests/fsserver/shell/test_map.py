from dataclasses import replace

from fsserver.shell.run import run
from fsserver.snapshot.view import View
from tests.support.snapshots import make_snapshot

PAGES = {f"/docs/{letter}.md": f"# Page {letter}\n" for letter in "abcdefghijklmnop"}


def names(snapshot, command="map --chars 100 /docs"):
    rows = run(View(snapshot), command).stdout.splitlines()
    assert rows[-1].endswith(" more")
    return [row.split()[0] for row in rows[1:-1]]


def test_the_map_follows_the_navigation_and_cuts_what_that_leaves_out():
    snapshot, positions = make_snapshot(PAGES), {"/docs/p.md": 1, "/docs/c.md": 2, "/docs/k.md": 3}
    pages = tuple(replace(page, position=positions.get(page.path, 0)) for page in snapshot.pages)
    assert names(replace(snapshot, pages=pages))[:3] == ["p.md", "c.md", "k.md"]


def test_without_navigation_an_index_page_gives_the_order():
    snapshot = make_snapshot({**PAGES, "/docs/index.md": "# Home\n[One](o.md), [two](/docs/e)\n"})
    assert names(snapshot)[:3] == ["index.md", "o.md", "e.md"]


def test_a_page_that_many_link_to_survives_the_cut_unless_those_are_hidden():
    linking = {f"/other/{n}.md": "# Other\n[See](../docs/n.md#top)\n" for n in range(5)}
    assert names(make_snapshot(PAGES | linking))[0] == "n.md"
    hidden = make_snapshot(PAGES | linking, dict.fromkeys(linking, ("staff",)))
    assert names(hidden) == names(make_snapshot(PAGES))
