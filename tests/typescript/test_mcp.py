"""Both MCP transports, as the official TypeScript client sees them."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.site import DOCSHELL, serve

HERE = Path(__file__).parent
PAGES = {"guide.md": "# Guide\n\nRotate keys monthly.\n", "internal/pay.md": "# Pay\n\nFridays.\n"}
CALLS = [
    {"name": "docs_bash", "arguments": {"command": "find / -type f"}},
    {"name": "search", "arguments": {"query": "rotate keys", "k": 1}},
    {"name": "search", "arguments": {"query": ""}},
]

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (HERE / "node_modules").is_dir()),
    reason="needs Node, and `npm install --prefix tests/typescript`",
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("site"), PAGES, '[access]\n"/internal" = ["staff"]') as site:
        yield site


def visible_pages(**connection):
    """Checks all that does not depend on the caller, and returns what does."""
    command = ["node", HERE / "client.mjs", json.dumps({**connection, "calls": CALLS})]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    seen = json.loads(ran.stdout)
    found, searched, refused = seen["results"]
    assert seen["errors"] == []
    hints = {tool["name"]: tool["annotations"]["readOnlyHint"] for tool in seen["tools"]}
    assert hints == {"docs_bash": True, "search": True}
    assert [hit["file"] for hit in searched["structuredContent"]["results"]] == ["/guide.md"]
    assert refused["isError"] and "empty" in refused["content"][0]["text"]
    return sorted(found["content"][0]["text"].split())


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_http_serves_the_view_of_the_token(site, mode):
    url = f"{site.url}/mcp"
    assert visible_pages(url=url, mode=mode) == ["/guide.md"]
    staff = visible_pages(url=url, mode=mode, headers=site.headers("staff"))
    assert staff == ["/guide.md", "/internal/pay.md"]


def test_stdio_carries_nothing_but_the_protocol(site):
    stdio = {"command": DOCSHELL[0], "args": [*DOCSHELL[1:], "mcp"], "cwd": str(site.folder)}
    assert visible_pages(stdio=stdio, mode="legacy") == ["/guide.md"]
