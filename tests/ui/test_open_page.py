"""The open page, while the docs change under it and the visitor comes and goes."""

import random

import pytest
from playwright.sync_api import expect

from agent.docs import PageHeading, PageReply
from agent.grounding.context import context_of
from tests.support.site import eventually, serve
from tests.ui.browser import assert_accessible, button, cite, look_again

FILLER = "".join(f"Paragraph {n} of a long page.\n\n" for n in range(60))
LONG = f"""# Long

[To the spot](#spot), [to a term](#term-wombat), [to nothing](#nothing), and a note[^n].

{FILLER}<a id="spot"></a>

The spot. [Away](shapes.md)

{FILLER.replace("Paragraph", "Passage")}Wombat
: An animal.

[^n]: The note itself.

{FILLER.replace("Paragraph", "Ending")}"""
SHAPES = """# Shapes

```js title="app.js"
first()
// highlight-next-line
second()
```

See [the site][site].

[site]: https://example.com/site

:::warning

It is hot.

| Side | Heat |
|---|---|
| top | high |

:::

Outside again.
"""
JAPANESE = "# 設定\n\n" + "この文は前置きであり、長く続きます。" * 9 + "環境変数で切り替えます。\n"
PAGES = {
    "mkdocs.yml": "site_name: S\ndocs_dir: .\nnav: [shapes.md, {Z: [zoo/b.md, zoo/a.md]}, long.md]",
    "long.md": LONG,
    "shapes.md": SHAPES,
    "ja.md": JAPANESE,
    "zoo/a.md": "# Ant\n\nSmall.\n",
    "zoo/b.md": "# Bear\n\nLarge.\n",
}
WIDE_AND_DARK = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 240 24">
<rect x="4" y="4" width="232" height="16" fill="#111"/></svg>"""
SAME = "Backups are kept for a week."


@pytest.fixture(scope="module")
def site(tmp_path_factory, models):
    folder = tmp_path_factory.mktemp("reading")
    (folder / "logo.svg").write_text(WIDE_AND_DARK)
    ui = '[ui]\nname = "Lantern Developer Docs"\nlogo = "logo.svg"'
    with serve(folder, PAGES, f"{models.toml}\n[chat]\nquestions_per_minute = 0\n{ui}") as served:
        yield served


def change(site, name, text, shown=None):
    (site.docs / name).write_text(text)
    eventually(lambda: site.sh(f"cat /{name}")["stdout"] == (text if shown is None else shown))


def line(page, text):
    return page.locator("#reader .body").get_by_text(text)


def test_an_open_page_follows_an_edit_and_goes_when_it_is_hidden(tab, site):
    change(site, "live.md", f"# Live\n\n{FILLER}".rstrip() + "\n")
    tab.goto(f"{site.url}/#page=/live.md")
    expect(tab).to_have_title("Live · Lantern Developer Docs")
    line(tab, "Paragraph 40 ").scroll_into_view_if_needed()
    preface = FILLER.replace("Paragraph", "Preface")
    change(site, "live.md", f"# Live\n\n{preface}{FILLER}".rstrip() + "\n")
    look_again(tab)
    expect(tab.locator("#reader")).to_contain_text("This page has just been updated.")
    expect(line(tab, "Paragraph 40 ")).to_be_in_viewport()

    tab.keyboard.press("Control+k")
    tab.keyboard.type("preface")
    hits = tab.get_by_role("option").filter(has_text="/live.md")
    expect(hits.first).to_be_visible()
    change(site, "live.md", f"---\ngroups: [staff]\n---\n# Live\n\n{FILLER}", shown="")
    look_again(tab)
    expect(tab.locator("#reader")).to_contain_text("no longer open to you")
    expect(tab.locator("#reader")).not_to_contain_text("Paragraph")
    expect(tab).to_have_title("Lantern Developer Docs")
    expect(hits).to_have_count(0)


@pytest.mark.parametrize("label", ["## {}", "**{}**", "For {}:"])
def test_a_copy_of_a_cited_line_is_not_taken_for_it(page, site, models, label):
    def plans(free, pro, preface=""):
        parts = "# Plans" + preface, label.format("Free"), free, label.format("Pro"), pro
        change(site, "plans.md", "\n\n".join(parts) + "\n")

    plans(SAME, SAME)
    citation, marked = cite(page, models, "/plans.md", (5, 5)), page.locator("#reader .marked")
    plans(SAME, "No backups.", "\n\nA preface.")
    citation.click()
    expect(page.locator("#reader")).to_contain_text("still there")
    expect(marked).to_have_attribute("data-first", "7")
    plans("No backups.", SAME)
    look_again(page)
    expect(page.locator("#reader .as-cited")).to_have_text(SAME)
    expect(marked).to_have_count(0)


def test_a_search_hit_keeps_its_marks_through_an_edit_a_reload_and_back(page, site):
    hit = "## Otters\n\nOtters hold hands.\n"
    change(site, "hit.md", f"# Hit\n\n{hit}")
    page.keyboard.press("Control+k")
    page.keyboard.type("otters hands")
    page.get_by_role("option").filter(has_text="Otters hold").click()
    marked = page.locator("#reader p.marked")
    expect(marked).to_have_text(["Otters hold hands."])
    change(site, "hit.md", f"# Hit\n\nOwls hoot.\n\nBats fly.\n\n{hit}")
    page.reload()
    expect(page.locator("#reader")).to_contain_text("changed since the link was made")
    expect(marked).to_have_text(["Otters hold hands."])
    page.keyboard.press("Escape")
    page.go_back()
    expect(marked).to_have_text(["Otters hold hands."])


def test_the_server_and_the_reader_agree_on_the_context_of_any_lines(page):
    chance, cases = random.Random(0), []
    pieces = [
        "",
        "",
        "a",
        "a",
        "b",
        "  a",
        "    値😀",
        "**A**",
        "> **B：**",
        "**Note:**",
        "## A",
        "### B",
    ]
    for _ in range(300):
        lines = ["# T", *chance.choices(pieces, k=24)]
        titled = [(n, text.split()) for n, text in enumerate(lines, 1) if text.startswith("#")]
        headings = tuple(PageHeading(n, len(marks), "", words) for n, (marks, words) in titled)
        reply = PageReply("/a.md", "T", "", "", "", "\n".join(lines) + "\n", headings)
        first = chance.choice([n for n, text in enumerate(lines, 1) if text])
        last = chance.choice([first, min(first + 2, len(lines))])
        text, context = "\n".join(lines[first - 1 : last]), context_of(reply, first, last)
        shown = {"text": reply.text, "headings": list(map(vars, headings))}
        cases.append([shown, {"text": text, "context": context}, [first, last]])
    found = page.evaluate(
        """async (cases) => {
          const { findMark, markAt, markOf } = await import("./static/js/reader/marks.js");
          return cases.map(([page, cited, range]) =>
            markAt(page, range) === markOf(cited) && findMark(page, markOf(cited)));
        }""",
        cases,
    )
    assert found == [cited for *_, cited in cases]


def test_every_cited_line_marks_something_and_a_warning_has_an_end(tab, site):
    def marked(lines):
        tab.goto(f"{site.url}/#page=/shapes.md&lines={lines}")
        expect(tab.locator("#reader .path")).to_contain_text(f"line {lines}")
        return tab.locator("#reader .marked")

    expect(marked(3)).to_contain_text("app.js")
    band, code = marked(6).bounding_box(), tab.locator("#reader pre").bounding_box()
    assert (band["y"] - code["y"]) / band["height"] == 1
    expect(marked(11)).to_have_text("[site]: https://example.com/site")
    expect(marked(18)).to_contain_text("Side")
    expect(tab.locator(".box.warning")).to_have_text("Warning:It is hot. Side Heat top high")
    assert_accessible(tab)


def test_back_reload_and_the_other_view_keep_the_place_in_a_long_page(tab, site):
    tab.goto(f"{site.url}/#page=/long.md")
    away = line(tab, "The spot.")
    away.scroll_into_view_if_needed()
    tab.get_by_role("link", name="Away").click()
    expect(tab).to_have_title("Shapes · Lantern Developer Docs")
    tab.go_back()
    expect(away).to_be_in_viewport()
    top = away.bounding_box()["y"]
    tab.reload()
    expect(away).to_be_in_viewport()
    assert away.bounding_box()["y"] == pytest.approx(top, abs=3)
    for _ in range(2):
        button(tab, "Show the lines").click()
        expect(away).to_be_in_viewport()


def test_a_link_leads_to_an_anchor_that_is_no_heading(tab, site):
    tab.goto(f"{site.url}/#page=/long.md")
    for link, text in {
        "To the spot": "The spot.",
        "to a term": "An animal",
        "[1]": "itself",
    }.items():
        tab.get_by_role("link", name=link).click()
        expect(line(tab, text)).to_be_in_viewport()
        tab.go_back()
        expect(line(tab, "To the spot")).to_be_in_viewport()
    tab.get_by_role("link", name="to nothing").click()
    expect(tab.locator("#reader")).to_contain_text("was not found on this page")


def test_the_tree_is_in_the_order_of_the_sites_navigation(tab, site):
    tab.goto(f"{site.url}/#page=/zoo/a.md")
    rows = tab.locator("#tree .row")
    expect(rows.filter(has_text="Ant")).to_be_visible()
    assert rows.all_text_contents()[:5] == ["Shapes", "zoo", "Bear", "Ant", "Long"]


def test_a_japanese_match_is_in_sight_in_its_excerpt_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.keyboard.press("Control+k")
    page.locator("#query").fill("環境変数の使い方")
    mark = page.locator("#results .excerpt mark").first
    expect(mark).to_have_text("環境変数")
    expect(mark).to_be_in_viewport(ratio=1)


def test_a_wide_logo_leaves_room_for_the_name_and_a_dark_one_is_seen_in_the_dark(page):
    logo, name = page.locator("#sidebar .brand img"), page.locator("#sidebar .brand span")
    assert name.evaluate("name => name.scrollWidth <= name.clientWidth")
    expect(logo).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    page.emulate_media(color_scheme="dark")
    expect(logo).to_have_css("background-color", "rgb(244, 244, 245)")
