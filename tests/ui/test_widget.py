from uuid import uuid4

from playwright.sync_api import expect

from tests.ui.browser import ask, assert_accessible, button


def embed(tab, host, site, attributes="", origin=None):
    policy = f"default-src 'none'; script-src {site.url}; frame-src {site.url}"
    name = f"{uuid4()}.html"
    (host.folder / name).write_text(
        f'<!doctype html><html lang="en"><title>Team</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'<script src="{site.url}/widget.js" {attributes}></script><main><h1>Team</h1></main>'
    )
    tab.goto(f"{origin or host.url}/{name}")
    button(tab, "Ask the docs").click()
    return tab.frame_locator("iframe")


def test_a_visitor_of_another_site_keeps_their_conversation(tab, host, site):
    chat = embed(tab, host, site)
    expect(chat.get_by_label("Your question")).to_be_focused()
    expect(ask(chat, "Which port does the daemon use?")).to_contain_text("The daemon listens")
    expect(ask(chat, "When does the pager rota change?")).not_to_contain_text("Tuesdays")
    expect(chat.locator(".foot .error")).to_have_count(0)
    tab.keyboard.press("Escape")
    expect(tab.locator("iframe")).to_be_hidden()
    expect(button(tab, "Ask the docs")).to_be_focused()
    assert_accessible(tab)

    chat = embed(tab, host, site)
    expect(chat.locator(".turn")).to_have_count(2)


def test_the_site_passes_its_visitors_token_and_can_take_it_back(tab, host, site):
    token, urls = site.token("staff", user="robin"), []
    tab.on("request", lambda request: urls.append(request.url))
    chat = embed(tab, host, site, f'data-token="{token}" data-theme="dark"')
    tab.evaluate("docshell.open('When does the pager rota change?')")
    expect(chat.locator(".answer")).to_contain_text("Tuesdays")
    expect(chat.locator("body")).to_have_css("background-color", "rgb(17, 17, 19)")
    assert not [url for url in urls if token in url]

    tab.evaluate("docshell.setToken(null)")
    expect(chat.locator("body")).not_to_contain_text("pager rota")


def test_a_renewed_token_leaves_the_conversation_open(tab, host, site):
    first, second = (site.token("staff", user="sam", admin=admin) for admin in (False, True))
    chat = embed(tab, host, site, f'data-token="{first}"')
    ask(chat, "When does the pager rota change?")
    with tab.expect_response("**/conversations"):
        tab.evaluate("token => docshell.setToken(token)", second)
    expect(chat.locator(".answer")).to_contain_text("Tuesdays")


def test_a_site_that_is_not_listed_gets_no_chat_and_is_told_why(tab, host, site):
    embed(tab, host, site, origin=f"http://127.0.0.1:{host.server_port}")
    expect(tab.get_by_role("alert")).to_contain_text("[server] origins")
    assert not [frame for frame in tab.frames if frame.url.startswith(site.url)]
    assert "frame-ancestors" in tab.faults.pop()


def test_the_widget_knows_the_visitors_page_and_keeps_to_its_path(tab, host, site, models):
    chat = embed(tab, host, site, 'data-path="reference/"')
    for name, text in ("ports", "7000"), ("retries", "/reference/retries.md#"):
        tab.evaluate(f"history.pushState(null, '', '/reference/{name}/?secret=1')")
        ask(chat, "Summarise this page")
        passages = models.seen()[-1].passages
        assert f"the page /reference/{name}.md" in passages and text in passages
    ask(chat, "How do I install it with pip?")
    assert "/guide/" not in models.seen()[-1].passages


def test_the_widget_outlasts_a_site_that_replaces_its_body_or_more(tab, host, site):
    chat = embed(tab, host, site)
    ask(chat, "Which port does the daemon use?")
    for part, tag in ("body", "body"), ("documentElement", "html"):
        tab.evaluate(f"document.{part}.replaceWith(document.createElement('{tag}'))")
        expect(button(tab, "Ask the docs")).to_be_visible()
        expect(chat.locator(".answer")).to_contain_text("7000")
