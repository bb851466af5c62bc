"""A running server, through each interface."""

import asyncio
import json

import httpx
import httpx2
import psutil
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.site import eventually, serve

PAGES = {
    "index.md": "# Home\n\nWelcome to the lantern manual.\n",
    "guide/wicks.md": "# Wicks\n\n## Trimming\n\nTrim the wick to six millimetres.\n",
    "internal/plan.md": "# Plan\n\nThe codename is zanzibar.\n",
}
TOML = """
[access]
"/internal" = ["staff"]
[server]
allowed_hosts = ["docs.example.com"]
origins = ["https://www.example.com"]
log = "json"
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("site"), PAGES, TOML) as site:
        yield site


def test_exec_reads_pages_and_refuses_writes(site):
    reply = site.sh("cat /index.md")
    assert reply.keys() == {"stdout", "stderr", "exit_code", "truncated", "revision"}
    assert reply["stdout"] == PAGES["index.md"]
    assert "Read-only file system" in site.sh("echo x > /index.md")["stderr"]


def test_a_hit_names_the_lines_that_hold_it(site):
    hit = site.client.post("/search", json={"query": "trim a wick"}).json()["results"][0]
    printed = site.sh(f"sed -n {hit['lines'].replace(':', ',')}p {hit['file']}")["stdout"]
    assert "six millimetres" in printed
    assert printed.rstrip("\n") == hit["content"].rstrip("\n")


@pytest.mark.parametrize("kind", ["application/json", "application/x-www-form-urlencoded"])
def test_search_takes_earlier_turns_and_a_budget_under_any_content_type(site, kind):
    def post(body):
        return site.client.post("/search", content=json.dumps(body), headers={"Content-Type": kind})

    earlier = [{"question": "What is a wick?", "answer": "A cord."}]
    receipt = post({"query": "How many milimetres?", "earlier": earlier, "chars": 120}).json()
    [hit] = receipt["results"]
    assert (hit["trail"], hit["section"], hit["header"]) == (["Wicks", "Trimming"], "3:5", None)
    assert (receipt["corrected"], receipt["weak"]) == ({"milimetres": "millimetres"}, False)
    assert post({"query": "wick \ud800"}).status_code == 422


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/exec", {"command": "grep -r zanzibar /"}),
        ("/search", {"query": "codename zanzibar"}),
        ("/pages", None),
        ("/llms.txt", None),
        ("/page?path=/internal/plan.md", None),
        ("/pages/internal/plan.md", None),
    ],
)
def test_a_restricted_page_shows_only_to_its_group(site, path, body):
    def seen(headers):
        reply = site.client.request("POST" if body else "GET", path, json=body, headers=headers)
        return "plan.md" in reply.text or "is zanzibar" in reply.text

    assert seen(site.headers("staff"))
    assert seen({"X-Api-Key": site.token("staff")})
    assert not seen({})
    assert not seen(site.headers("other", admin=True))


def test_health_counts_the_callers_view(site):
    assert site.client.get("/health").json()["pages"] == 2
    assert site.client.get("/health", headers=site.headers("staff")).json()["pages"] == 3


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": "Bearer nonsense"}, 401),
        ({"Authorization": "nonsense"}, 401),
        ({"Host": "other.example.com"}, 421),
        ({"Host": "localhost.example.com"}, 421),
        ({"Host": "docs.example.com"}, 200),
        ({"Origin": "https://other.example.com"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "https://www.example.com"}, 200),
        ({"Origin": "https://docs.example.com"}, 200),
    ],
)
def test_the_gate(site, headers, status):
    assert site.client.post("/exec", json={"command": "ls"}, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b"{", 422),
        (b'{"command": 1}', 422),
        (b'{"command": "\\ud800"}', 422),
        (b"[" * 100_000, 422),
        (b" " * 2_000_000, 413),
        (iter([b" " * 2_000_000]), 413),
    ],
    ids=["broken", "type", "surrogate", "nested", "large", "chunked"],
)
def test_a_bad_body_gets_one_line(site, content, status):
    reply = httpx.post(f"{site.url}/exec", content=content)
    assert reply.status_code == status
    assert len(reply.json()["detail"]) < 200


def test_admin_routes_need_an_admin(site):
    assert site.client.post("/admin/reload").status_code == 401
    assert site.client.post("/admin/reload", headers=site.headers("staff")).status_code == 403
    admin = site.headers(admin=True)
    reply = site.client.post("/admin/reload", headers=admin).json()
    assert reply["revision"] == site.sh("true")["revision"]
    assert site.client.post("/admin/sync", headers=admin).status_code == 202


def test_each_visitor_has_an_id_of_their_own(site):
    with httpx.Client(base_url=site.url) as one, httpx.Client(base_url=site.url) as other:
        first = one.get("/me")
        assert one.get("/me").json()["id"] == first.json()["id"] != other.get("/me").json()["id"]
    carried = {"X-Docshell-Visitor": first.headers["X-Docshell-Visitor"]}
    assert httpx.get(f"{site.url}/me", headers=carried).json()["id"] == first.json()["id"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_serves_the_callers_view(site, mode):
    async def use(headers):
        async with (
            httpx2.AsyncClient(headers=headers, timeout=60) as http,
            Client(streamable_http_client(f"{site.url}/mcp", http_client=http), mode=mode) as mcp,
        ):
            tools = (await mcp.list_tools()).tools
            assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
                "docs_bash": True,
                "search": True,
            }
            found = await mcp.call_tool("search", {"query": "wick", "k": 1})
            assert found.structured_content["results"][0]["file"] == "/guide/wicks.md"
            assert (await mcp.call_tool("search", {"query": ""})).is_error
            return await mcp.call_tool("docs_bash", {"command": "cat /internal/plan.md"})

    assert "zanzibar" in asyncio.run(use(site.headers("staff"))).content[0].text
    assert "No such file" in asyncio.run(use({})).content[0].text


def test_commands_work_beside_the_server(site, tmp_path):
    assert site.cli("sh", "-c", "grep -r zanzibar /").returncode == 1
    assert site.cli("sh", "--as", "staff", input="ls internal").stdout == "plan.md\n"
    receipt = json.loads(site.cli("search", "wick", "--json", "-k", 1).stdout)
    assert [hit["file"] for hit in receipt["results"]] == ["/guide/wicks.md"]
    token = site.cli("token", "--group", "staff").stdout.removesuffix("\n")
    assert site.client.get("/me", headers={"X-Api-Key": token}).json()["groups"] == ["staff"]
    assert site.cli("export", tmp_path).returncode == 0
    assert {file.name for file in tmp_path.rglob("*.md")} == {"index.md", "wicks.md"}
    assert "not an empty folder" in site.cli("export", tmp_path).stderr


def test_a_port_in_use_is_one_line(site):
    result = site.cli("serve", "--port", site.url.rpartition(":")[2])
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert "--port" in result.stderr


def test_metrics_and_logs_count_requests_without_their_text(site):
    site.sh("echo sesame")
    site.client.get("/pages/sesame.md")
    metrics = site.client.get("/metrics").text
    assert 'docshell_request_seconds_count{route="/exec",status="200"}' in metrics
    records = [json.loads(line) for line in site.log.splitlines()]
    assert any(record.get("route") == "/exec" for record in records)
    assert "sesame" not in metrics + site.log


def test_an_edit_is_answered_even_after_the_worker_was_killed(site):
    def answer():
        return site.client.post("/query", json={"message": "trim the wick"}).json()["answer"]

    assert "six millimetres" in answer()
    for worker in psutil.Process(site.process.pid).children():
        worker.kill()
    page = site.docs / "guide/wicks.md"
    page.write_text(page.read_text().replace("six", "seven"))
    eventually(lambda: "seven" in site.sh("cat guide/wicks.md")["stdout"])
    assert "seven millimetres" in answer()
