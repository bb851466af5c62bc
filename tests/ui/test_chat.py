import json
import threading

from playwright.sync_api import expect

from tests.support.models import Reply, call, in_order, search_then_cite
from tests.ui.browser import ask, assert_accessible, button, send
from tests.ui.pages import markup

RICH = """Install with pip [1](/guide/install.md#L5-L13) [2](/guide/install.md#L90-L99).

| System | Works |
|---|--:|
| Linux<br>macOS | runs |

```python
import lantern
```
"""


def test_steps_show_then_fold_and_the_answer_is_rendered(page, models):
    go_on = threading.Event()
    models.script = in_order(
        call("docs_bash", command="cat /guide/install.md"), Reply(RICH, wait=go_on)
    )
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    turn = send(page, "How do I install it?")
    expect(turn.get_by_text("cat /guide/install.md")).to_be_visible()
    expect(turn.locator(".found").first).to_contain_text("Installation")
    go_on.set()

    expect(turn.locator(".source").first).to_have_text("1Installationlines 5–13")
    expect(turn.get_by_text("cat /guide/install.md")).to_be_hidden()
    expect(turn.get_by_role("cell", name="runs")).to_have_css("text-align", "right")
    expect(turn.locator("td br")).to_have_count(1)
    expect(turn.locator(".hljs-keyword")).to_have_text("import")
    expect(turn).to_contain_text("Removed 1 citation that could not be verified")
    button(turn, "Copy the code").click()
    assert page.evaluate("navigator.clipboard.readText()") == "import lantern"

    with page.expect_download() as download:
        button(turn, "Download the receipt").click()
    receipt = json.loads(download.value.path().read_text())
    assert receipt["question"] == "How do I install it?"
    assert receipt["citations"][0]["lines"] == "5:13"

    turn.locator(".citation").first.click()
    expect(page.locator("#reader .marked").first).to_be_visible()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert_accessible(page)


def test_stop_keeps_the_text_ends_the_run_and_offers_a_retry(page, models):
    models.abandoned.clear()
    models.script = lambda request: Reply("The daemon listens. " * 500, pause=0.05)
    turn = send(page, "Which port does the daemon use?")
    expect(turn).to_contain_text("The daemon listens")
    button(page, "Stop").click()
    expect(turn).to_contain_text("Stopped.")
    expect(turn).to_contain_text("The daemon listens")
    assert models.abandoned.wait(30)

    models.script = search_then_cite
    button(turn, "Try again").click()
    expect(page.locator(".answer")).to_contain_text(["The daemon listens"])
    expect(page.locator(".turn")).to_have_count(1)


def test_a_fallback_replaces_the_failed_models_text(page, models):
    models.script = lambda request: (
        Reply("The daemon listens. " * 9, drop=True, pause=0.01)
        if request.model == "scripted"
        else Reply("It is port 7000.")
    )
    turn = ask(page, "Which port does the daemon use?")
    expect(turn.locator(".answer")).to_have_text("It is port 7000. 1")
    expect(turn.locator(".steps")).to_contain_text("another one is taking over")


def test_what_the_docs_do_not_say_is_marked_and_a_value_keeps_its_label(page, models):
    models.script = lambda _: (
        "The second attempt waits [4](/reference/retries.md#L10-L10) seconds. "
        "A failed delivery is retried `9` times. Jitter spreads the waits.\n\n"
        "```sh\nlantern --forever\n```"
    )
    turn = ask(page, "How is a failed delivery retried?")
    expect(turn.locator(".answer")).to_contain_text("waits 4 seconds.")
    expect(turn.locator("mark")).to_have_text("A failed delivery is retried 9 times.")
    expect(turn.locator(".unsupported").last).to_contain_text("lantern --forever")
    expect(turn.locator(".notice")).to_contain_text("The docs do not support the marked text")
    assert_accessible(page)


def test_a_lost_connection_is_an_error_with_a_retry(page):
    page.context.set_offline(True)
    turn = ask(page, "Which port does the daemon use?")
    expect(turn.get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    button(turn, "Try again").click()
    expect(page.locator(".source")).to_contain_text("Ports")


def test_conversations_continue_return_and_are_deleted(page, models):
    page.get_by_role("button", name="How do I configure retries?").click()
    expect(page.locator(".source")).to_contain_text("Configuring retries")
    ask(page, "And the daemon's port?")
    assert "How do I configure retries?" in json.dumps(models.seen()[-1].messages)
    button(page.locator(".turn").last, "Helpful").click()
    expect(button(page.locator(".turn").last, "Helpful")).to_have_attribute("aria-pressed", "true")

    page.reload()
    expect(page.locator(".turn")).to_have_count(2)
    button(page, "New chat").click()
    expect(page.locator(".turn")).to_have_count(0)
    page.get_by_role("link", name="How do I configure retries?").click()
    expect(button(page.locator(".turn").last, "Helpful")).to_have_attribute("aria-pressed", "true")

    address = page.url
    button(page, "Delete “How do I configure retries?”").click()
    button(page, "Delete").click()
    expect(page.locator("#chats")).to_have_text("Your chats will appear here.")
    expect(page.locator(".turn")).to_have_count(0)
    page.goto(address)
    expect(page.get_by_role("alert")).to_contain_text("This chat was deleted")


def test_enter_sends_only_a_finished_question_within_the_limit(page):
    box, keyboard = page.get_by_label("Your question"), page.context.new_cdp_session(page)
    box.focus()
    keyboard.send(
        "Input.imeSetComposition", {"text": "にほ", "selectionStart": 2, "selectionEnd": 2}
    )
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    keyboard.send("Input.insertText", {"text": "日本"})
    box.press("Shift+Enter")
    expect(box).to_have_value("日本\n")

    box.fill("x" * 501)
    box.press("Enter")
    assert "at most 500" in box.evaluate("box => box.validationMessage")
    expect(page.locator(".turn")).to_have_count(0)
    expect(page.locator("#small-print")).to_contain_text("Chats are kept for 30 days.")


def test_markup_in_a_question_answer_step_or_page_stays_text(page, models, host, site):
    text = markup(host.url)
    models.script = in_order(call("search", query=f"wombat {text}"), Reply(f"Wombats write {text}"))
    turn = ask(page, text)
    expect(turn.locator(".question")).to_have_text(text)
    expect(turn.locator(".answer")).to_contain_text("window.ran = true")

    # The server cleans answers and pages too. The page must be safe without that.
    def uncleaned(route):
        route.fulfill(json=route.fetch().json() | {"text": text, "title": text})

    page.route("**/page?*", uncleaned)
    page.get_by_role("tab", name="Pages").click()
    page.get_by_text("guide", exact=True).click()
    page.get_by_role("link", name="Wombat markup", exact=True).click()
    expect(page.locator("#reader .page")).to_contain_text("<script>window.ran = true</script>")
    page.locator("#reader .page").get_by_text("press me").click()

    assert page.locator(":is(#turns, #reader, #chats) :is(img, script)").count() == 0
    assert page.locator("[href^=javascript]").count() == 0
    assert page.evaluate("window.ran") is None
    assert not [path for path in host.paths if path.endswith(".png")]


def test_the_page_asks_nothing_of_other_hosts_and_no_token_is_in_a_url(tab, site):
    token, urls = site.token("staff", user="casey"), []
    tab.on("request", lambda request: urls.append(request.url))
    tab.goto(f"{site.url}/#token={token}")
    expect(tab.locator("#account")).to_contain_text("casey")
    ask(tab, "When does the pager rota change?").locator(".source").click()
    expect(tab.locator("#reader")).to_contain_text("Tuesdays")
    assert all(url.startswith(site.url) and token not in url for url in [*urls, tab.url])

    tab.locator("#account").click()
    button(tab, "Sign out").click()
    expect(tab.locator("#reader")).to_be_hidden()
    expect(tab.locator("body")).not_to_contain_text("pager rota")
    expect(tab.locator("#tree")).not_to_contain_text("internal")


def test_the_sign_in_box_takes_a_good_token_and_explains_a_bad_one(tab, site):
    tab.goto(f"{site.url}/#token=stale")
    expect(tab.locator("#turns")).to_contain_text("you are signed out")
    button(tab, "Sign in").click()
    box = tab.get_by_role("dialog").get_by_label("Token")
    box.fill("wröng")
    box.press("Enter")
    expect(tab.get_by_role("dialog").get_by_role("alert")).to_contain_text("token")
    assert_accessible(tab)

    box.fill(f" {site.token('staff')} ")
    box.press("Enter")
    expect(tab.locator("#tree")).to_contain_text("internal")
    tab.reload()
    expect(tab.locator("#tree")).to_contain_text("internal")


def test_the_brand_comes_from_the_config_and_the_theme_is_remembered(page):
    expect(page).to_have_title("Lantern <Docs>")
    page.get_by_label("Your question").fill("x")
    expect(button(page, "Send")).to_have_css("background-color", "rgb(255, 204, 0)")
    expect(button(page, "Send")).to_have_css("color", "rgb(0, 0, 0)")
    assert_accessible(page)
    button(page, "Switch to the dark theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 17, 19)")
