"""A renderer that follows edits, against one that starts afresh each time."""

from random import Random

import pytest

from ingest.render.renderer import Renderer
from tests.ingest.render.support import rules, source

NAMES = ["a.md", "b.md", "fr/a.md", "staff/c.md", "part.md", "SUMMARY.md", "d.rst"]
TEXTS = ["One more sentence here.", "Other words stand here too.", "## A heading", "Yes."]
OTHERS = [
    *("[b](/b.md)", "[c](/staff/c.md)", "[part](/part.md)", "[gone](gone.md)", "{{< odd >}}"),
    *('--8<-- "part.md"', '--8<-- "b.md"', '--8<-- "code.py"', "<!-- note -->"),
    "Le site est pour vous et les autres, avec une page qui est dans la langue.",
]
STARTS = [
    *("# One", "# One", "# Two", "No title.", "---\ngroups: staff\n---\n# One"),
    *("---\ndraft: true\n---\n# One", "---\ngroups: [\n---\n", "\0"),
]


@pytest.fixture
def whole_runs(monkeypatch):
    runs, render_all = [], Renderer._render_all
    monkeypatch.setattr(
        Renderer, "_render_all", lambda *args: runs.append(args[0]) or render_all(*args)
    )
    return runs


@pytest.mark.parametrize("seed", range(4))
def test_any_edit_ends_where_a_whole_run_does(tmp_path, whole_runs, seed):
    random, access = Random(seed), rules({"/staff": ["staff"]})
    files = dict.fromkeys(NAMES, "# One\n\nSome words to begin with.") | {"code.py": "x = 1"}
    files |= {"mkdocs.yml": "site_name: A\ndocs_dir: ."} if seed % 2 else {}
    following, known, steps = Renderer(tmp_path / "following"), {}, 70
    for _ in range(steps):
        name, roll = random.choice([*NAMES, "code.py"]), random.random()
        if roll < 0.05:
            files.pop(name, None)
        elif roll < 0.2 or name not in files:
            files[name] = random.choice(STARTS) + "\n\nSome words to begin with."
        else:
            files[name] += "\n\n" + random.choice(OTHERS if roll < 0.5 else TEXTS)
        found = following.render([source(files)], access, known)
        assert found == Renderer(tmp_path / "restarted").render([source(files)], access, known)
        # A sync that fails leaves the store with the pages that it had.
        known = found.pages if random.random() < 0.8 else known
    assert 10 < whole_runs.count(following) < steps - 10


def test_a_new_sentence_or_link_takes_no_whole_run(tmp_path, whole_runs):
    renderer, files = Renderer(tmp_path), {"a.md": "# A\n\nSome words stand here.", "b.md": "# B"}
    known = renderer.render([source(files)], rules(), {}).pages
    files["a.md"] += "\n\n## More\n\nSee [this](b.md)."
    found = renderer.render([source(files)], rules(), known)
    assert len(whole_runs) == 1
    assert "[this](/b.md)" in found.chunks[found.pages["/a.md"].chunks[-1]].text
    assert found.pages["/b.md"] is known["/b.md"]
