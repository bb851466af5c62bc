import re
import threading

from playwright.sync_api import expect

from tests.support.embeddings import embedding_server
from tests.support.site import configure, eventually, serving
from tests.ui.browser import ask, assert_accessible, button, cite, look_again
from tests.ui.pages import INSTALL, RETRIES


def test_a_citation_opens_its_page_beside_the_chat_with_just_its_lines_marked(page, models):
    citations = cite(page, models, "/reference/retries.md", (10, 10), (12, 12))
    reader = page.locator("#reader")
    citations.first.click()
    expect(reader.locator(".marked")).to_have_text([re.compile(r"^\s*second\s+4 s\s*$")])
    expect(page.locator("#chat")).to_be_visible()
    expect(reader.get_by_label("Open on the site")).to_have_attribute(
        "href", re.compile(r"^https://docs\.example\.com/reference/retries/?#backoff$")
    )
    citations.last.click()
    expect(reader.locator(".marked")).to_have_text(["Jitter spreads the waits."])
    button(reader, "Show the lines").click()
    expect(reader.locator(".marked")).to_have_text(["- Jitter spreads the waits."])
    page.keyboard.press("Escape")
    expect(reader).to_be_hidden()
    expect(citations.last).to_be_focused()


def test_a_cited_line_of_code_is_marked_and_links_lead_to_pages(tab, site):
    tab.goto(f"{site.url}/#page=/guide/install.md&lines=11:11")
    band = tab.locator(".band").bounding_box()
    code = tab.locator("#reader pre").bounding_box()
    assert (band["y"] - code["y"]) / band["height"] == 1

    tab.get_by_role("link", name="the retries").click()
    expect(tab.locator("#reader .title")).to_have_text("Configuring retries")
    tab.go_back()
    expect(tab.locator("#reader .title")).to_have_text("Installation")


def test_the_reader_says_when_a_page_has_changed_since_the_answer(page, models, site):
    file, reader = site.docs / "changing.md", page.locator("#reader")

    def change(text):
        file.write_text(text) if text else file.unlink()
        eventually(lambda: site.sh("cat /changing.md")["stdout"] == text)

    change("# Changing\n\nThe moon is cheese.\n")
    citation = cite(page, models, "/changing.md", (3, 3))
    change("# Changing\n\nA preface.\n\nThe moon is cheese.\n")
    citation.click()
    expect(reader).to_contain_text("changed since the answer. The cited lines are still there")
    expect(reader.locator(".marked")).to_have_text(["The moon is cheese."])

    change("# Changing\n\nThe moon is rock.\n")
    look_again(page)
    expect(reader.locator(".as-cited")).to_have_text("The moon is cheese.")
    expect(reader.locator(".marked")).to_have_count(0)

    page.reload()
    expect(reader).to_contain_text("changed since the link was made. No lines are marked")

    change("")
    look_again(page)
    expect(reader).to_contain_text("moved or removed")

    page.reload()
    expect(page.locator(".turn")).to_contain_text("drew on a page that is no longer available")
    expect(page.locator(".source")).to_have_text(["1No longer available"])


def test_search_and_reading_need_only_the_keyboard(page):
    page.keyboard.press("Control+k")
    page.keyboard.type("insta")
    expect(page.get_by_role("option").first).to_contain_text("Installation")
    page.keyboard.press("Control+a")
    page.keyboard.type("jitter")
    expect(page.locator("#results .excerpt mark").first).to_have_text("Jitter")
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page.locator("#reader .marked").filter(has_text="Jitter")).to_be_visible()
    page.keyboard.press("Escape")

    page.keyboard.press("Control+k")
    page.keyboard.type("daemon port")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page.locator(".source")).to_contain_text("Ports")
    for _ in range(7):
        page.keyboard.press("Shift+Tab")
    expect(page.locator(".citation")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#reader .marked").last).to_contain_text("The daemon listens")


def test_search_marks_the_corrected_word_and_says_when_nothing_matches_well(page):
    page.keyboard.press("Control+k")
    page.keyboard.type("jiter")
    expect(page.locator("#search-note")).to_contain_text('"jitter" instead of "jiter"')
    expect(page.locator("#results .excerpt mark").first).to_have_text("Jitter")
    page.keyboard.press("Control+a")
    page.keyboard.type("xqzjk")
    expect(page.locator("#search-note")).to_contain_text("Nothing matches well")


def test_a_failed_search_does_not_look_like_an_empty_one(page):
    page.context.set_offline(True)
    button(page, "Search").click()
    page.keyboard.type("jitter")
    expect(page.locator("#search-note")).to_contain_text("The search failed")


def test_everything_fits_a_phone(page, models):
    page.set_viewport_size({"width": 360, "height": 640})
    citation = cite(page, models, "/guide/install.md", (7, 11))
    overflowing = "[...document.querySelectorAll('body, #thread, .body')].some(one => one.scrollWidth > one.clientWidth)"  # noqa: E501
    assert not page.evaluate(overflowing)
    citation.click()
    expect(page.locator("#chat")).to_be_hidden()
    assert not page.evaluate(overflowing)
    button(page, "Close the page").click()

    button(page, "Menu").click()
    page.get_by_role("tab", name="Pages").click()
    assert_accessible(page)
    page.get_by_text("reference", exact=True).click()
    page.get_by_role("link", name="Ports").click()
    expect(page.locator("#reader")).to_contain_text("The daemon listens")
    expect(page.locator("#sidebar")).to_be_hidden()


def test_with_no_model_and_no_vectors_yet_it_is_still_a_docs_search(tab, tmp_path):
    embed = threading.Event()
    with embedding_server() as embedder:
        embedder.before = lambda texts: embed.wait(120) and None
        script = "".join(f"# step{n}\nrun({n})\n" for n in range(200))
        long = f"# Script\n\n```python\n{script}```\n"
        configure(tmp_path, {"a.md": INSTALL, "b.md": RETRIES, "c.md": long}, embedder)
        with serving(tmp_path, until="pages") as site:
            tab.goto(site.url)
            expect(tab.get_by_role("progressbar", name="Indexing")).to_be_visible()
            turn = ask(tab, "How often is a failed delivery retried?")
            expect(turn).to_contain_text("No model wrote this answer")
            assert_accessible(tab)
            turn.locator(".passage").first.click()
            expect(tab.locator("#reader .marked").filter(has_text="five times")).to_be_visible()
            tab.keyboard.press("/")
            tab.keyboard.type("installer")
            expect(tab.get_by_role("option").filter(has_text="Python 3.11")).to_be_visible()

            tab.keyboard.press("Escape")

            # This passage starts in the middle of a long code block.
            found = ask(tab, "step199").locator(".passages > li").first
            expect(found.locator("pre")).to_contain_text("# step199")

            embed.set()
            expect(tab.locator("#status")).to_be_hidden()
