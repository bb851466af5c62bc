"""Signing in at a real provider, to a server behind a real nginx under a sub-path."""

import asyncio
from contextlib import ExitStack

import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from tests.support.sign_in import (
    ENV,
    at_the_provider,
    auth_table,
    identity_provider,
    nginx,
    sign_in,
)
from tests.support.site import free_port, serve

PAGES = {"index.md": "# Home\n\nWelcome.\n", "internal/pay.md": "# Pay\n\nFridays.\n"}
LISTED = "https://www.example.com"
FORWARDED = "proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("site"), free_port()
    public = f"http://127.0.0.1:{port}/ask"
    with ExitStack() as stack:
        issuer = stack.enter_context(identity_provider(public))
        server = f'[server]\npublic_url = "{public}/"\norigins = ["{LISTED}"]\n'
        toml = f'[access]\n"/internal" = ["staff"]\n{server}{auth_table(issuer)}'
        site = stack.enter_context(serve(folder, PAGES, toml, ENV))
        locations = f"""
            location /ask/ {{ proxy_pass {site.url}/; {FORWARDED} }}
            location /ask/pages/ {{ proxy_pass {site.url}; {FORWARDED} }}
            location /bare/ {{ proxy_pass {site.url}/; }}
            location /far/ {{ proxy_pass {site.url}/; proxy_bind 127.0.0.2; {FORWARDED} }}"""
        site.proxy = stack.enter_context(nginx(folder, port, locations))
        site.public, site.issuer = public, issuer
        yield site


@pytest.fixture
def browser(site):
    with httpx.Client(base_url=site.public, timeout=60) as client:
        yield client


def reads_pay(client, **headers):
    return "Fridays" in client.post("/exec", json={"command": "cat */pay.md"}, headers=headers).text


def test_a_session_has_the_providers_groups_until_it_is_signed_out(site, browser):
    back = sign_in(browser, site.public, "staffer", next="#page=/internal/pay.md")
    assert back.headers["location"] == f"{site.public}/#page=/internal/pay.md"
    cookie = next(one for one in back.headers.get_list("set-cookie") if "_session=" in one)
    assert {"HttpOnly", "SameSite=lax", "Path=/ask/"} <= set(cookie.split("; "))
    me = browser.get("/me").json()
    assert (me["name"], me["groups"], me["admin"]) == ("staffer@example.com", ["staff"], False)

    copied = cookie.partition(";")[0]
    with httpx.Client(base_url=site.public) as other, httpx.Client(base_url=site.public) as laptop:
        sign_in(laptop, site.public, "staffer")
        assert reads_pay(other, Cookie=copied)
        assert browser.post("/logout").status_code == 204
        assert browser.get("/me").json()["anonymous"]
        assert not reads_pay(other, Cookie=copied)
        assert reads_pay(laptop)


@pytest.mark.parametrize(
    "headers",
    [{"Origin": LISTED}, {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}],
)
def test_a_session_does_not_count_on_another_sites_request(site, browser, headers):
    sign_in(browser, site.public, "staffer")
    assert not reads_pay(browser, **headers)
    browser.post("/logout", headers=headers)
    assert reads_pay(browser, Origin=site.proxy)
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert browser.get("/pages/internal/pay.md", headers=link).status_code == 200


def test_a_return_from_the_provider_works_once_and_only_in_the_browser_that_left(site, browser):
    back = at_the_provider(browser, f"{site.public}/login", "staffer")
    cookies = httpx.Cookies(browser.cookies)
    with httpx.Client() as other:
        other.get(f"{site.public}/login")
        assert other.get(back).status_code == 400
    assert browser.get(back).status_code == 303
    assert httpx.get(back, cookies=cookies).status_code == 400


@pytest.mark.parametrize("changed", ["nonce", "code_challenge"])
def test_a_code_that_was_made_for_another_request_is_refused(site, browser, changed):
    url = httpx.URL(browser.get("/login").headers["location"]).copy_set_param(changed, "x" * 43)
    assert browser.get(at_the_provider(browser, url, "staffer")).status_code == 400
    assert browser.get("/me").json()["anonymous"]


@pytest.mark.parametrize(("name", "why"), [("nobody", "access_denied"), ("joiner", "200 groups")])
def test_a_failed_sign_in_says_why(site, browser, name, why):
    assert why in sign_in(browser, site.public, name).text
    assert browser.get("/me").json()["anonymous"]


@pytest.mark.parametrize("elsewhere", ["https://elsewhere.test/", "//elsewhere.test", "../other"])
def test_signing_in_leads_only_to_this_site(site, browser, elsewhere):
    back = sign_in(browser, site.public, "staffer", next=elsewhere)
    assert back.headers["location"] == f"{site.public}/"


def test_llms_txt_links_to_the_public_address(site, browser):
    link = f"{site.public}/pages/index.md"
    assert f"({link})" in browser.get("/llms.txt").text
    assert browser.get(link).text == PAGES["index.md"]


def test_an_mcp_client_finds_the_provider_and_reads_as_its_user(site, browser):
    kept = {}

    class Storage:
        async def get_tokens(self):
            return kept.get("tokens")

        async def set_tokens(self, tokens):
            kept["tokens"] = tokens

        async def get_client_info(self):
            return kept.get("client")

        async def set_client_info(self, client):
            kept["client"] = client

    async def visit(url):
        kept["back"] = httpx.URL(at_the_provider(browser, url, "staffer")).params

    async def returned():
        return AuthorizationCodeResult(**kept["back"])

    async def use(url):
        about = OAuthClientMetadata(
            redirect_uris=["http://127.0.0.1/back"], token_endpoint_auth_method="none"
        )
        auth = OAuthClientProvider(url, about, Storage(), visit, returned)
        async with (
            httpx2.AsyncClient(auth=auth, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http)) as mcp,
        ):
            return (await mcp.call_tool("docs_bash", {"command": "cat */pay.md"})).content[0].text

    assert "No such file" in asyncio.run(use(f"{site.public}/mcp"))
    assert "Fridays" in asyncio.run(use(f"{site.public}/mcp?login"))

    token = kept["tokens"].access_token
    assert site.cli("token", "--revoke", token).returncode == 0
    assert browser.get("/me", headers={"X-Api-Key": token}).status_code == 401


def test_the_owner_is_told_of_a_proxy_that_hides_who_is_asking(site, browser):
    def warnings_after(prefix):
        browser.post(f"{site.proxy}{prefix}/search", json={"query": "welcome"}).raise_for_status()
        return browser.get("/admin/warnings", headers=site.headers(admin=True)).json()

    assert warnings_after("/ask") == []
    [bare] = warnings_after("/bare")
    assert bare.endswith(FORWARDED)
    assert warnings_after("/far")[1].endswith("FORWARDED_ALLOW_IPS=127.0.0.2")
    assert len(warnings_after("/far")) == 2
    assert site.log.count("FORWARDED_ALLOW_IPS=127.0.0.2") == 1
