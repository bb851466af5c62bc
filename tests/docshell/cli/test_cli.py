"""The commands with no server running, and a server's first moments."""

import asyncio
import shutil
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from docshell.config.loading import load_config
from tests.support.embeddings import embedding_server
from tests.support.models import model_server
from tests.support.site import DOCSHELL, cli, configure, free_port, serve, serving

PAGES = {"a.md": "# Apples\n\nPrune apple trees in winter.\n"}


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "docshell", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pydantic", "httpx", "rich", "fastapi"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["serve", "doc", "--port", "0"], "Did you mean"),
        (["serve", "docs", "--port", "0"], "pages"),
        (["mcp", "doc"], "Did you mean"),
        (["sh", "-c", "ls"], "docshell sync"),
        (["token", "--config", "other.toml"], "docshell init"),
    ],
)
def test_a_command_that_cannot_go_on_says_why_in_one_line(tmp_path, arguments, message):
    (tmp_path / "docs").mkdir()
    result = cli(tmp_path, *arguments, input="")
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def test_init_writes_a_config_that_loads_and_never_overwrites_one(tmp_path):
    assert cli(tmp_path, "init", 'my "docs"').returncode == 0
    assert cli(tmp_path, "init").returncode == 1
    [source] = load_config(tmp_path / "docshell.toml").sources
    assert source.location == str(tmp_path / 'my "docs"')


def test_pages_are_served_before_they_are_embedded(tmp_path):
    class Down:
        base_url = f"http://127.0.0.1:{free_port()}/v1"

    configure(tmp_path, PAGES, Down)
    with serving(tmp_path, until="pages") as site:
        assert site.client.get("/health").json()["semantic"] is False
        assert site.sh("grep -rl winter")["stdout"] == "a.md\n"
        assert site.client.post("/search", json={"query": "prune"}).json()["results"]


def test_a_rule_added_while_the_server_was_down_holds_from_the_first_request(tmp_path):
    with embedding_server() as embedder:
        configure(tmp_path, PAGES, embedder)
        assert cli(tmp_path, "sync").returncode == 0
        configure(tmp_path, PAGES, embedder, '[access]\n"/a.md" = ["staff"]')
        with serving(tmp_path, until="revision") as site:
            assert site.sh("cat a.md")["stdout"] == ""
            assert site.sh("cat a.md", "staff")["stdout"] == PAGES["a.md"]


def test_stdio_needs_no_prior_step_and_sh_needs_no_server(tmp_path):
    async def use():
        command, *arguments = [*DOCSHELL, "mcp"]
        async with Client(
            StdioServerParameters(command=command, args=arguments, cwd=tmp_path)
        ) as mcp:
            return await mcp.call_tool("docs_bash", {"command": "cat a.md"})

    with embedding_server() as embedder:
        configure(tmp_path, PAGES, embedder)
        assert asyncio.run(use()).content[0].text == PAGES["a.md"]
        assert cli(tmp_path, "sync").returncode == 0
    result = cli(tmp_path, "sh", "-c", "cat a.md; exit 3")
    assert (result.stdout, result.returncode) == (PAGES["a.md"], 3)


def test_a_copied_folder_does_not_use_the_originals_server(tmp_path):
    from docshell.server.discovery import live_server

    with serve(tmp_path / "one", PAGES) as site:
        # The worker's drafts come and go while the folder is being copied.
        shutil.copytree(site.folder, tmp_path / "two", ignore=shutil.ignore_patterns("*.partial"))
        assert live_server(load_config(tmp_path / "one/docshell.toml")) == site.url
        assert live_server(load_config(tmp_path / "two/docshell.toml")) is None


def test_the_agent_runs_apart_from_the_docs(tmp_path):
    env, rule = {"DOCSHELL_SECRET": "shared, and long enough"}, '[access]\n"/" = ["staff"]'
    with serve(tmp_path / "docs", PAGES, rule, env) as docs, model_server() as model:
        (tmp_path / "docshell.toml").write_text(f'[server]\ndocs_url = "{docs.url}"\n{model.toml}')
        with serving(tmp_path, env=env) as front:
            question, staff = {"message": "When to prune apples?"}, front.headers("staff")
            reply = front.client.post("/query", json=question, headers=staff).json()
            assert [citation["file"] for citation in reply["citations"]] == ["/a.md"]
            assert front.client.get("/pages/a.md", headers=staff).text == PAGES["a.md"]
            assert front.client.get("/pages/a.md").status_code == 404
