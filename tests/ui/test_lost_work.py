"""A question, an answer or a comment outlasts whatever the browser and the network do."""

import threading

import pytest
from playwright.sync_api import expect

from tests.support.models import Reply, search_then_cite
from tests.ui.browser import ask, button, send
from tests.ui.test_widget import embed

PORT = "Which port does the daemon use?"


@pytest.fixture
def held(site, models):
    """The model says nothing until this is set."""
    go_on = threading.Event()
    models.script = lambda request: Reply(search_then_cite(request).text, wait=go_on)
    yield go_on
    go_on.set()


def assert_under_way(chat):
    expect(chat.locator(".turn[aria-busy=true] .found").first).to_contain_text("Ports")
    expect(button(chat, "Stop")).to_be_visible()


def test_an_answer_goes_on_through_a_reload_and_another_chat(page, held):
    send(page, PORT)
    assert_under_way(page)
    page.get_by_label("Your question").fill("A draft")
    page.reload()
    assert_under_way(page)
    expect(page.get_by_label("Your question")).to_have_value("A draft")
    button(page, "New chat").click()
    expect(page.locator(".turn")).to_have_count(0)
    page.get_by_role("link", name=PORT).click()
    assert_under_way(page)
    held.set()
    expect(page.locator(".answer")).to_have_text("The daemon listens on port 7000. 1")
    expect(button(page, "Stop")).to_be_hidden()


def test_an_answer_goes_on_when_the_page_under_the_widget_changes(tab, host, site, held):
    chat = embed(tab, host, site)
    send(chat, PORT)
    assert_under_way(chat)
    tab.evaluate("docshell.open('And the retries?')")
    expect(chat.get_by_label("Your question")).to_have_value("And the retries?")
    chat = embed(tab, host, site)
    assert_under_way(chat)
    held.set()
    expect(chat.locator(".source")).to_contain_text("Ports")


def test_a_double_click_sends_once_and_a_stopped_question_is_not_kept(page, held, models):
    page.get_by_label("Your question").fill(PORT)
    button(page, "Send").dblclick()
    assert_under_way(page)
    models.abandoned.clear()
    page.reload()
    button(page, "Stop").click()
    expect(page.locator(".turn")).to_contain_text("Stopped.")
    assert models.abandoned.wait(30)
    held.set()
    ask(page, "How do I install it?")
    page.reload()
    expect(page.locator(".question")).to_have_text(["How do I install it?"])
    expect(page.locator("#chats a")).to_have_text(["How do I install it?"])


def test_a_comment_is_shown_again_and_outlasts_the_thumb(page):
    turn = ask(page, PORT)
    button(turn, "Not helpful").click()
    turn.get_by_role("textbox").fill("Too short")
    button(turn, "Send comment").click()
    expect(turn).to_contain_text("Your comment was saved")
    for pressed in "true", "false":
        button(turn, "Helpful").click()
        expect(button(turn, "Helpful")).to_have_attribute("aria-pressed", pressed)
    page.reload()
    expect(turn.get_by_role("textbox")).to_have_value("Too short")


def test_a_silent_connection_is_noticed_and_the_answer_still_comes(window, site, held):
    with window.context.browser.new_context() as context:
        page = context.new_page()
        page.clock.install()
        page.goto(site.url)
        turn = send(page, PORT)
        assert_under_way(page)
        page.route("**/events", lambda route: None, times=1)
        page.clock.fast_forward(30_000)
        expect(turn.get_by_role("alert")).to_contain_text("connection was lost")
        with page.expect_request("**/events"):
            page.clock.fast_forward(2_000)
        page.clock.fast_forward(30_000)
        held.set()
        expect(turn.locator(".answer")).to_have_text("The daemon listens on port 7000. 1")
        expect(turn.get_by_role("alert")).to_have_count(0)


def test_a_chat_that_failed_to_open_or_delete_is_not_stuck(page):
    ask(page, PORT)
    button(page, "New chat").click()
    page.route("**/conversations/*", lambda route: route.abort(), times=1)
    page.get_by_role("link", name=PORT).click()
    expect(page.locator("#turns")).to_contain_text("cannot be reached")
    expect(page.locator(".answer")).to_contain_text("7000")

    page.route("**/conversations/*", lambda route: route.abort(), times=1)
    for outcome in "was not deleted", "Your chats will appear here.":
        button(page, f"Delete “{PORT}”").press("Enter")
        button(page, "Delete").click()
        expect(page.locator("#chats")).to_contain_text(outcome)
