"""Chromium signs in at a real provider, to a closed site behind nginx under a sub-path."""

from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.sign_in import ENV, auth_table, identity_provider, nginx
from tests.support.site import free_port, serve
from tests.ui.browser import ask, assert_accessible, button

PAGES = {"internal/pay.md": "# Pay\n\nWages come on Fridays.\n"}


@pytest.fixture(scope="module", params=["required", "no public page"])
def closed(request, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("closed"), free_port()
    public = f"http://127.0.0.1:{port}/ask"
    rule = "required = true" if request.param == "required" else '[access]\n"/" = ["staff"]'
    with ExitStack() as stack:
        issuer = stack.enter_context(identity_provider(public))
        toml = f'[server]\npublic_url = "{public}"\n[ui]\nstarters = ["When is pay day?"]\n'
        site = stack.enter_context(serve(folder, PAGES, toml + auth_table(issuer) + rule, ENV))
        stack.enter_context(nginx(folder, port, f"location /ask/ {{ proxy_pass {site.url}/; }}"))
        yield public


def sign_in(tab, name):
    button(tab.locator("#locked"), "Sign in").click()
    tab.get_by_label("Name").fill(name)
    tab.keyboard.press("Enter")
    expect(tab.locator("#account")).to_have_text(f"{name}@example.com")


def test_a_link_to_a_page_leads_through_the_provider_to_that_page(tab, closed):
    tab.goto(f"{closed}/#page=/internal/pay.md")
    expect(tab.get_by_role("heading", name="Sign in to read")).to_be_visible()
    expect(tab.get_by_label("Your question")).to_be_hidden()
    assert_accessible(tab)
    sign_in(tab, "staffer")
    expect(tab.locator("#reader")).to_contain_text("Fridays")
    button(tab.locator("#sidebar"), "New chat").click()
    expect(tab.locator("#starters")).to_have_text("When is pay day?")
    expect(ask(tab, "When do wages come?")).to_contain_text("Fridays")

    tab.locator("#account").click()
    button(tab, "Sign out").click()
    expect(tab.get_by_role("heading", name="Sign in to read")).to_be_visible()
    assert "Fridays" not in tab.content()


def test_the_page_notices_a_session_that_ended_elsewhere(tab, closed):
    tab.goto(f"{closed}/")
    sign_in(tab, "staffer")
    expect(ask(tab, "When do wages come?")).to_contain_text("Fridays")
    cookies = {one["name"]: one["value"] for one in tab.context.cookies(f"{closed}/")}
    httpx.post(f"{closed}/logout", cookies=cookies).raise_for_status()
    tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(tab.locator("#locked")).to_contain_text("Your session has ended")
    assert "Fridays" not in tab.content()


def test_an_admin_signs_in_on_the_admin_page_and_is_told_of_the_bare_proxy(tab, closed):
    httpx.post(f"{closed}/logout")
    tab.goto(f"{closed}/admin")
    button(tab, "Use a token").click()
    expect(tab.get_by_label("Token")).to_be_focused()
    tab.reload()
    sign_in(tab, "operator")
    expect(tab.locator(".facts")).to_contain_text("Last success")
    expect(tab.locator("#sync")).to_contain_text("proxy_set_header X-Forwarded-For")
