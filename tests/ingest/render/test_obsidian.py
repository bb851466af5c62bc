"""What `%%` hides depends on what the tree says about itself."""

import pytest

from tests.ingest.render.support import everything, render

MKDOCS = {"mkdocs.yml": "site_name: A"}


@pytest.mark.parametrize(
    "markup",
    ["Ship it %% to do", "Ship it.%%ask", "%%% note", "A %%% b", "- A %% b", "A %% b\n\n`%%` c"],
)
def test_unclosed_comment_hides_the_rest_and_is_reported(markup):
    rendering = render({"a.md": f"before\n\n{markup} secret\n\nsecret"})
    assert "before" in everything(rendering)
    assert "secret" not in everything(rendering)
    assert "never closed" in rendering.problems[0].message


@pytest.mark.parametrize("site", [{}, MKDOCS])
@pytest.mark.parametrize("markup", ["A %%% secret %%% b", "%%%\nsecret\n\nsecret\n%%%"])
def test_three_signs_make_a_comment_too(site, markup):
    rendering = render({"docs/a.md": f"{markup}\n\nafter", **site})
    assert "after" in everything(rendering)
    assert "secret" not in everything(rendering)


@pytest.mark.parametrize(
    ("prose", "site"),
    [
        ("It prints 100%% at the end.", {}),
        ('Give it "%d%%" or "%%".\n\nOr 5%% more.', {}),
        ("%%time measures a cell.\n\nIt is 100%% sure.", {}),
        ("Use %% to print one.", {}),
        ("In the cell, enter **%%info** and run it.", {}),
        ("%%%%%%%%", {}),
        ("So x %% y is the remainder, and %%mine a cell's.", MKDOCS),
    ],
)
def test_prose_stays_outside_a_vault(prose, site):
    rendering = render({"docs/a.md": f"A.\n\n{prose}\n\nafter", **site})
    assert f"{prose}\n\nafter" in everything(rendering)
    assert rendering.problems == []


def test_percent_sign_does_not_turn_a_later_comment_inside_out():
    shown = everything(render({"a.md": "It is 100%% sure %% secret %% today.\n\nafter"}))
    assert "100%% sure" in shown
    assert "secret" not in shown
    assert "after" in shown


def test_what_may_have_been_no_comment_is_reported():
    rendering = render({"docs/a.md": "Replace %%NAME%% there.", **MKDOCS})
    assert "backticks" in rendering.problems[0].message


@pytest.mark.parametrize("place", [".obsidian", "docs/.obsidian", "docs/notes/.obsidian"])
def test_every_mark_counts_once_the_folder_is_in_a_vault(project, place):
    project.sync({"notes/a.md": "# A\n\nUp by 100%% secret\n\nsecret"})
    assert "secret" in project.served()["/notes/a.md"]
    (project.docs.parent / place).mkdir()
    assert "never closed" in project.sync().problems[0].message
    assert "secret" not in project.served()["/notes/a.md"]


def test_note_that_a_restricted_one_already_embeds_is_restricted_when_it_arrives(project):
    project.sync({"a.md": "# A", "pay.md": "---\ngroups: [hr]\n---\n![[Rates]]"})
    project.sync({"parts/rates.md": "secret"})
    assert list(project.served()) == ["/a.md"]
