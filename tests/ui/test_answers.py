"""What an answer shows, to whom, and after the docs change."""

from playwright.sync_api import expect

from tests.support.models import Reply, call, in_order
from tests.support.site import eventually
from tests.ui.browser import ask, assert_accessible, button

PORT = "Which port does the daemon use?"


def publish(page, site, files):
    """Writes pages, or removes them for None, and has the open page notice."""
    before = site.client.get("/health").json()["revision"]
    for name, text in files.items():
        (site.docs / name).unlink() if text is None else (site.docs / name).write_text(text)
    site.client.post("/admin/sync", headers=site.headers(admin=True)).raise_for_status()
    eventually(lambda: site.client.get("/health").json()["revision"] != before)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def test_an_open_chat_follows_a_rename_an_edit_and_a_removal(page, site, models):
    text = "# Kilns\n\nA kiln cools for eleven hours.\n"
    publish(page, site, {"kiln.md": text})
    prose = ask(page, "How long does a kiln cool?")
    models.script = lambda _: Reply("Penguins migrate across frozen oceans every single winter.")
    quoted = ask(page, "When is a kiln cool?")
    expect(quoted.locator(".passages")).to_contain_text("eleven")

    publish(page, site, {"kiln.md": None, "oven.md": text})
    expect(prose.locator(".source")).to_have_attribute("title", "/oven.md")
    expect(quoted.locator(".passages")).to_contain_text("eleven")

    publish(page, site, {"oven.md": None, "kiln.md": text.replace("eleven", "twelve")})
    expect(prose).to_contain_text("has changed since")
    expect(quoted).to_contain_text("has changed since")
    expect(quoted).not_to_contain_text("eleven")

    publish(page, site, {"kiln.md": None})
    expect(prose).to_contain_text("no longer available")
    expect(page.locator("#turns")).not_to_contain_text("eleven")


def test_citations_in_one_section_each_open_their_own_lines(page, models):
    a, b = "/reference/retries.md#L12-L12", "/reference/retries.md#L14-L14"
    answer = f"[Jitter]({a}) spreads the waits. A [deadline]({b}) ends them. [Jitter]({a}) spreads."
    models.script = in_order(call("read_file", path="/reference/retries.md"), answer)
    turn = ask(page, "What does jitter do?")
    expect(turn.locator(".citation .number")).to_have_text(["1", "2", "1"])
    turn.locator(".citation").nth(1).click()
    expect(page.locator("#reader .marked")).to_have_text("A deadline ends them.")


def test_a_long_question_is_folded_above_its_answer(page):
    turn = ask(page, PORT + "\nport" * 40)
    expect(turn.locator(".answer")).to_be_in_viewport()
    button(turn, "Show all").click()
    expect(turn.locator(".answer")).not_to_be_in_viewport()


def test_a_citations_address_shows_a_colleague_the_page_and_no_error(page, site):
    ask(page, PORT).locator(".source").click()
    address = page.url
    page.goto("about:blank")
    page.goto(f"{address}&token={site.token(user='colleague')}")
    expect(page.locator("#reader .marked").last).to_contain_text("7000")
    page.wait_for_url(lambda url: "chat=" not in url)
    expect(page.locator(".notice")).to_have_count(0)


def test_a_shared_link_shows_each_reader_their_own_part_until_it_is_unshared(tab, site):
    owner = site.token("staff", user="sharer")
    tab.goto(f"{site.url}/#token={owner}")
    ask(tab, "When does the pager rota change?")
    ask(tab, PORT)
    button(tab, "Share").click()
    button(tab, "Create a link").click()
    link, own = tab.get_by_label("Link", exact=True).input_value(), tab.url
    assert_accessible(tab)

    tab.goto(f"{link}&token={site.token('staff', user='colleague')}")
    expect(tab.locator(".shared .answer").first).to_contain_text("Tuesdays")
    tab.locator("#account").click()
    button(tab, "Sign out").click()
    expect(tab.locator(".shared .turn")).to_contain_text(["left out", "7000"])
    expect(tab.locator("body")).not_to_contain_text("pager")
    expect(tab.get_by_label("Your question")).to_be_hidden()

    tab.goto("about:blank")
    tab.goto(f"{own}&token={owner}")
    button(tab, "Share").click()
    button(tab, "Stop sharing").click()
    expect(button(tab, "Create a link")).to_be_visible()
    tab.goto(link)
    expect(tab.locator("#turns")).to_have_text("This chat is no longer shared.")


def test_the_picker_limits_a_chat_and_returns_with_it(page, models):
    page.get_by_label("Which docs to ask").select_option("/guide")
    ask(page, PORT)
    assert "/guide/" in models.seen()[-1].passages and "7000" not in models.seen()[-1].passages
    page.reload()
    expect(page.get_by_label("Which docs to ask")).to_have_value("/guide")


def test_only_a_question_that_the_docs_do_not_answer_offers_support(page, models):
    expect(ask(page, PORT).locator(".support")).to_have_count(0)
    models.script = lambda _: "The docs do not say."
    link = ask(page, "What does the daemon cost?").get_by_role("link", name="Contact support")
    expect(link).to_have_attribute("href", "https://help.example.com/new?from=docs&a=1")
