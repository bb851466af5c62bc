"""What tells of a caller's whole view: MCP's instructions, and /llms-full.txt."""

import asyncio

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from fsserver.http.contents import contents
from fsserver.snapshot.view import View
from tests.agent.harness import running
from tests.support.snapshots import make_snapshot

PAGES = {
    "/anvil/index.md": "# Anvil manual\n\nWelcome to Anvil.\n",
    "/anvil/v2/setup.md": "# Setup\n\nHow to install Anvil.",
    "/anvil/v10/setup.md": "# Setup\n\nHow to install Anvil today.\n",
    "/anvil/v11/setup.md": "# Setup\n\nUnreleased.\n",
    "/zephyr/index.md": "# Zephyr\n\nAll about Zephyr.\n",
}
ACCESS = {"/anvil/v11/setup.md": ["staff"], "/zephyr/index.md": ["staff"]}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    toml = '[ui]\nname = "Acme"\n[rate]\nper_minute = 20\n'
    with running(tmp_path_factory.mktemp("site"), toml) as site:
        yield site


async def instructions(site, mode, headers):
    async with (
        httpx2.AsyncClient(headers=headers) as http,
        Client(
            streamable_http_client(f"{site.client.base_url}/mcp", http_client=http), mode=mode
        ) as client,
    ):
        return client.instructions


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_instructions_name_only_the_callers_products_and_versions(site, mode):
    site.publish(PAGES, ACCESS)
    staff = asyncio.run(instructions(site, mode, site.headers("staff")))
    assert 'titled "Zephyr"' in staff and '"v11", "v10", "v2"' in staff
    public = asyncio.run(instructions(site, mode, {}))
    assert 'titled "Anvil manual"; about "Anvil"' in public and '"v10", "v2"' in public
    site.publish({path: text for path, text in PAGES.items() if path not in ACCESS}, {})
    assert public == asyncio.run(instructions(site, mode, {})) and '"Acme"' in public


def test_many_folders_and_long_titles_stay_short_and_quoted():
    title = 'A" and ' * 100
    told = contents(View(make_snapshot({f"/f{n}/index.md": f"# {title}\n" for n in range(300)})))
    assert len(told) < 1700 and "more folders" in told and 'titled "A\\" and' in told


def test_the_full_text_is_the_callers_view(site):
    site.publish(PAGES, ACCESS)
    public = site.client.get("/llms-full.txt")
    assert public.headers["content-type"] == "text/plain; charset=utf-8"
    assert [path for path, text in PAGES.items() if text not in public.text] == list(ACCESS)
    assert "zephyr" not in public.text and "Source: https://docs.test/anvil/index\n" in public.text
    assert f"Page: {site.client.base_url}/pages/anvil/v2/setup.md\n" in public.text
    assert "Unreleased" in site.client.get("/llms-full.txt", headers=site.headers("staff")).text


def test_a_large_view_arrives_whole_and_counts_by_its_size(site):
    site.publish({f"/{n}.md": f"# Page {n}\n\n" + "word " * 20_000 for n in range(50)}, {})
    reader = site.headers(user="reader")
    whole = site.client.get("/llms-full.txt", headers=reader)
    assert whole.text.count("word") == 1_000_000 and "content-length" not in whole.headers
    assert site.client.get("/llms-full.txt", headers=reader).status_code == 429
