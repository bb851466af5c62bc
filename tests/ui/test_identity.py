"""What one caller saw or typed is never left for the next."""

import pytest
from playwright.sync_api import expect

from fsserver.http.tokens import Tokens
from tests.support.site import eventually
from tests.ui.browser import FLAGS, ask, button, program, send
from tests.ui.test_widget import embed

ROTA = "When does the pager rota change?"


@pytest.fixture(scope="module")
def caching(window):
    """A browser that keeps pages whole for Back, as Playwright's does not."""
    with window.context.browser.browser_type.launch(
        executable_path=program("chromium", "chromium-browser", "google-chrome"),
        args=FLAGS,
        ignore_default_args=["--disable-back-forward-cache"],
    ) as browser:
        yield browser


def sign_out(tab):
    tab.locator("#account").click()
    button(tab, "Sign out").click()


def read_and_draft(chat):
    ask(chat, ROTA).locator(".source").click()
    expect(chat.locator("#reader")).to_contain_text("Tuesdays")
    chat.locator("#question").evaluate("box => box.value = 'My own pager'")


def assert_nothing_left(chat):
    expect(chat.locator("#reader")).to_be_hidden()
    expect(chat.locator("#question")).to_have_value("")
    for trace in "pager", "oncall", "Tuesdays":
        expect(chat.locator("body")).not_to_contain_text(trace)


def back(tab, until):
    """Playwright's locators lose a page that comes from the cache, so the browser is asked."""
    tab.evaluate("history.back()")
    browser = tab.context.new_cdp_session(tab)
    ask = {"expression": f"window.wasKept && !document.documentElement.hidden && {until}"}
    eventually(lambda: browser.send("Runtime.evaluate", ask)["result"].get("value"), 30)
    everything = "document.body.textContent + location.hash + window.question?.value"
    return browser.send("Runtime.evaluate", {"expression": everything})["result"]["value"]


@pytest.mark.parametrize(("first", "second"), [("/", "/admin"), ("/admin", "/")])
def test_back_after_signing_out_elsewhere_restores_nothing(caching, site, first, second):
    tab = caching.new_page()
    tab.goto(f"{site.url}{first}#token={site.token('staff', user='kim', admin=True)}")
    if first == "/":
        read_and_draft(tab)
    else:
        expect(tab.locator("body")).to_contain_text("Last success")
    tab.evaluate("window.wasKept = true")
    tab.goto(site.url + second)
    expect(tab.locator("#account")).to_have_text("kim")
    sign_out(tab)
    shown = back(tab, "account.textContent == 'Sign in'")
    assert not [trace for trace in ("pager", "oncall", "Last success") if trace in shown]


def test_back_to_a_page_that_is_loaded_anew_restores_nothing_either(tab, site):
    tab.goto(f"{site.url}/#token={site.token('staff', user='kim', admin=True)}")
    read_and_draft(tab)
    tab.goto(f"{site.url}/admin")
    sign_out(tab)
    tab.go_back()
    expect(tab.locator("#starters button").first).to_be_visible()
    assert_nothing_left(tab)


def test_signing_out_takes_the_draft_and_the_open_page_even_offline(tab, site):
    tab.goto(f"{site.url}/#token={site.token('staff', user='kim')}")
    read_and_draft(tab)
    tab.evaluate("location.hash += '&anchor=on-call'")
    tab.context.set_offline(True)
    sign_out(tab)
    assert_nothing_left(tab)
    assert "oncall" not in tab.url + tab.title()
    tab.go_back()
    tab.wait_for_url(lambda url: "oncall" not in url)
    assert_nothing_left(tab)


@pytest.mark.parametrize("successor", [None, "lee"])
def test_the_widgets_next_caller_finds_nothing(tab, host, site, successor):
    chat = embed(tab, host, site, f'data-token="{site.token("staff", user="kim")}"')
    read_and_draft(chat)
    tab.evaluate("token => docshell.setToken(token)", successor and site.token(user=successor))
    assert_nothing_left(chat)


def test_an_expired_token_gives_the_question_back(tab, site):
    tab.goto(f"{site.url}/#token={site.token('staff', user='kim')}")
    expect(tab.locator("#tree")).to_contain_text("internal")
    tokens = Tokens((site.folder / ".docshell/secret").read_text())
    expired = {"Authorization": f"Bearer {tokens.issue('kim', ['staff'], seconds=-3600)}"}
    tab.route("**/query", lambda route: route.continue_(headers=expired), times=1)
    send(tab, ROTA)
    expect(tab.locator("#turns")).to_contain_text("you are signed out")
    expect(tab.get_by_label("Your question")).to_have_value(ROTA)
    tab.goto(f"{site.url}/#token={site.token('staff', user='kim')}")
    expect(tab.locator("#tree")).to_contain_text("internal")
    tab.get_by_label("Your question").press("Enter")
    expect(tab.locator(".answer")).to_contain_text("Tuesdays")
