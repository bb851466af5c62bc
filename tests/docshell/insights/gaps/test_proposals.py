import pytest

from docshell.insights.gaps.changes import Wish
from docshell.insights.gaps.proposals import Proposer
from docshell.insights.gaps.source_files import OpenSources
from ingest.settings import SourceSettings
from store.errors import DocshellError
from tests.docshell.insights.gaps.owner import Owner

QUESTION, ANSWER = "Are retries billed?", "Retries are never billed."
GUIDE = """---
# A comment
title: Guide
---

Intro.

## Retries

Retries back off.

```sh
# Not a heading
retry
```
{}
<a id="old"></a>

## Colours

Widgets are green.

[forge]: https://forge.test
"""
RST = """=====
Guide
=====

Intro.

Retries
-------

Retries back off::

    retry
{}
.. _colours:

Colours
-------

Widgets are green.
"""
FILLED = f"\n{ANSWER}\n"
PLAIN = "# Retries\n\nRetries back off."


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.md", GUIDE.format(""), GUIDE.format(FILLED)),
        ("a.mdx", GUIDE.format(""), GUIDE.format(FILLED)),
        ("a.rst", RST.format(""), RST.format(FILLED)),
        ('é "a" b.md', PLAIN, f"{PLAIN}\n\n{ANSWER}"),
        ("a b.md", f"{PLAIN}\f\u2028\n## B\n", f"{PLAIN}\f\u2028\n\n{ANSWER}\n\n## B\n"),
        ("a.md", "---\ntitle: Retries\n---\n", f"---\ntitle: Retries\n---\n\n{ANSWER}\n"),
    ],
)
@pytest.mark.parametrize("on_windows", [False, True])
def test_the_answer_ends_its_section_and_every_other_byte_stays(
    tmp_path, name, before, after, on_windows
):
    if on_windows:
        before, after = ("\ufeff" + text.replace("\n", "\r\n") for text in (before, after))
    owner = Owner(tmp_path, {f"docs/{name}": before})
    change = owner.answer(QUESTION, ANSWER)
    assert owner.read(f"docs/{name}") == before
    owner.apply(change)
    assert owner.read(f"docs/{name}") == after


@pytest.mark.parametrize(
    ("location", "options"),
    [
        ("site/docs", {"mount": "/help"}),
        ("site", {"root": "docs"}),
        ("", {"ref": "main", "root": "site/docs"}),
    ],
)
def test_paths_start_at_the_top_of_the_repository(tmp_path, location, options):
    files = {"site/docs/a.md": PLAIN, "site/mkdocs.yml": "site_name: A\n"}
    owner = Owner(tmp_path, files, location, options=options)
    owner.apply(owner.answer(QUESTION, ANSWER))
    assert owner.read("site/docs/a.md").endswith(ANSWER)


@pytest.mark.parametrize("name", ["a.md", "a.mdx", "a.rst"])
def test_markup_in_the_answer_neither_runs_nor_hides_the_page(tmp_path, name):
    owner = Owner(tmp_path, {f"docs/{name}": (RST if "rst" in name else GUIDE).format("")})
    answer = 'Retries <meta name="robots" content="noindex"> {x} *a* `{{< b >}}` {% if c %} <!-- d'
    owner.apply(owner.answer(QUESTION, answer))
    owner.sync()
    page = bytes(owner.view.read(f"/{name}")).decode()
    assert "{{< b >}}" in page
    assert "Widgets are green." in page


def test_a_new_subject_goes_to_the_overview_and_not_to_one_of_its_peers(tmp_path):
    hosts = ("Alder", "Birch", "Cedar", "Elm")
    files = {f"docs/up/{name}.md": f"# Deploy to {name}\n\nDeploy it.\n" for name in hosts}
    owner = Owner(tmp_path, files | {"docs/up/index.md": "# Going live\n\nChoose one.\n"})
    assert owner.answer("Deploy to Zelkova?", "Zelkova takes a zip.").page == "/up/index.md"
    assert owner.answer("Deploy to Cedar?", "Cedar takes a zip.").page == "/up/Cedar.md"


def test_nothing_is_added_inside_a_hidden_part(tmp_path):
    hidden = "\n\n<div hidden>\n\nOld.\n\n## Retries, secretly\n\nOlder.\n\n</div>\n"
    owner = Owner(tmp_path, {"docs/a.md": PLAIN + hidden})
    owner.apply(owner.answer(QUESTION, ANSWER))
    owner.sync()
    assert ANSWER.encode() in bytes(owner.view.read("/a.md"))


def test_the_owner_chooses_another_place_and_changes_to_one_file_join(tmp_path):
    owner = Owner(tmp_path, {"docs/a.md": GUIDE.format("")})
    first = owner.answer(QUESTION, ANSWER)
    assert ("/a.md", "old") in [(place.page, place.section) for place in first.other_places]
    moved = owner.answer(QUESTION, "Blue is not sold.", page="a.md", section="old")
    owner.apply(first, moved, owner.answer(QUESTION, "Retries stop after an hour."))
    expected = GUIDE.format(f"{FILLED}\nRetries stop after an hour.\n")
    assert owner.read("docs/a.md") == expected.replace("green.", "green.\n\nBlue is not sold.")


@pytest.mark.parametrize("options", [{}, {"ref": "main"}])
def test_a_changed_file_gives_the_approved_change_or_none(tmp_path, options):
    text = GUIDE.format("")
    owner = Owner(tmp_path, {"a.md": text}, "", options=options)
    change = owner.answer(QUESTION, ANSWER)
    for edited in (
        text.replace("retry\n", "retry --paid\n"),
        text.replace("## Retries", "## Refunds"),
        text.replace("title:", "groups: [staff]\ntitle:"),
        text.replace("title:", "draft: true\ntitle:"),
        GUIDE.format(FILLED),
    ):
        owner.write("a.md", edited)
        owner.commit()
        made = owner.patches(change)
        assert (made["patches"], len(made["left_out"])) == ([], 1), edited
    owner.write("a.md", text.replace("Intro.", "A longer\n\nintro."))
    owner.commit()
    owner.apply(change)
    assert owner.read("a.md") == GUIDE.format(FILLED).replace("Intro.", "A longer\n\nintro.")


def test_a_page_that_became_public_gets_no_restricted_answer(tmp_path):
    owner = Owner(tmp_path, {"docs/a.md": PLAIN}, access={"/a.md": ("staff",)})
    change = owner.answer(QUESTION, ANSWER)
    owner.access = {}
    owner.sync()
    assert "other readers" in owner.patches(change)["left_out"][0]["reason"]


def test_a_public_page_for_an_answer_beside_restricted_text_is_said_to_be_so(tmp_path):
    files = {"docs/a.md": PLAIN, "docs/hr/pay.md": "# Bonus\n\nThe bonus is paid in doubloons.\n"}
    owner = Owner(tmp_path, files, access={"/hr": ("staff",)})
    question, answer = "When is the bonus paid?", "The bonus is paid in March."
    proposed = owner.answer(question, answer)
    assert (proposed.page, proposed.readers) == ("/hr/pay.md", "staff only")
    assert "some who asked will not see it" in proposed.warnings[0]
    [warning] = owner.answer(question, answer, page="/a.md").warnings
    assert "/hr/pay.md (staff only)" in warning
    assert "read by everyone" in warning
    assert owner.answer(QUESTION, ANSWER).warnings == []
    assert "Only people in staff asked" in owner.answer(QUESTION, ANSWER, ("staff",)).warnings[0]


def test_pages_without_a_file_to_patch_say_why(tmp_path):
    owner = Owner(tmp_path, {"docs/a.html": "<h1>Retries</h1><p>Back off.", "docs/b.md": "# B\n"})
    (owner.repository / "docs/c.md").symlink_to("b.md")
    owner.sync()
    for page, why in ("", "not Markdown"), ("/c.md", "symbolic link"), ("/d.md", "No page at"):
        with pytest.raises(DocshellError, match=why):
            owner.answer(QUESTION, ANSWER, page=page)
    site = SourceSettings(location="http://ann:secret@127.0.0.1/llms.txt")
    proposer = Proposer(owner.view, OpenSources([site], tmp_path, fresh=False), "", set())
    with pytest.raises(DocshellError, match=r"website http://127\.0\.0\.1/llms\.txt, which has no"):
        proposer.answer(Wish(QUESTION, ANSWER, page="/b.md"), [])


@pytest.mark.parametrize(
    ("name", "link", "target", "fixed"),
    [
        ("a.md", "[s](setup.md#linux)", "setup.md#linux", "[s](new/setup.md#linux)"),
        ("a.md", "[s](./setpu.md#gone)", "./setpu.md#gone", "[s](./new/setup.md)"),
        ("a.md", "[s][1]\n\n[1]: /old/setup", "/old/setup", "[s][1]\n\n[1]: /new/setup"),
        ("a.md", '<a href="setup.html">s</a>', "setup.html", '<a href="new/setup.html">s</a>'),
        ("a.rst", ":doc:`s <old/setup>`", "old/setup", ":doc:`s <new/setup>`"),
    ],
)
def test_a_broken_link_is_fixed_in_its_own_style_and_not_in_code(
    tmp_path, name, link, target, fixed
):
    text = f"Type ``{target}`` or see {{}}\n"
    files = {f"docs/{name}": text.format(link), "docs/new/setup.md": "# Setup\n\n## Linux\n"}
    owner = Owner(tmp_path, files)
    owner.apply(owner.fix(f"/{name}", target))
    assert owner.read(f"docs/{name}") == text.format(fixed)
    owner.sync()
    assert owner.view.page(f"/{name}").broken_links == ()


def test_a_page_with_another_number_is_not_taken_for_the_missing_one(tmp_path):
    owner = Owner(tmp_path, {"docs/a.md": "[u](upgrade-28.md)\n", "docs/upgrade-29.md": "# Up\n"})
    with pytest.raises(DocshellError, match="No page has a name like it"):
        owner.fix("/a.md", "upgrade-28.md")


def test_a_link_is_never_pointed_at_a_page_that_its_readers_may_not_see(tmp_path):
    files = {"docs/a.md": "[p](pay.md)\n", "docs/hr/pay.md": "# Pay\n"}
    owner = Owner(tmp_path, files, access={"/hr": ("staff",)})
    for to, why in ("", "No page has a name like it"), ("/hr/pay.md", "is hidden from some"):
        with pytest.raises(DocshellError, match=why):
            owner.fix("/a.md", "pay.md", to)
