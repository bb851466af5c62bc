"""The whole round over HTTP and the command line, with an agent that runs apart from the docs."""

from contextlib import ExitStack

import pytest
from typer import Typer
from typer.testing import CliRunner

from docshell.cli.commands.gaps import gaps
from tests.agent.harness import running
from tests.docshell.insights.gaps.owner import git
from tests.support.models import model_server
from tests.support.postgres import INITDB, postgres_server
from tests.support.site import eventually, serve, write_pages

SECRET = "shared by the docs and the agent, and long enough"
PAGES = {name: f"# {name[:-3]}\n\nAll about {name[:-3]}.\n" for name in ("apples.md", "pears.md")}
MORE = '[[sources]]\nlocation = "more"\nmount = "/more"\n[access]\n"/pay.md" = ["staff"]\n'


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    write_pages(folder / "more", {"plums.md": "# Plums\n\nSee [it](plum.md).\n"})
    for repository in folder, folder / "more":
        git(repository, "init", "-q")
    pages = PAGES | {"pay.md": "# Pay\n\nThe bonus is nine doubloons. See [it](aples.md).\n"}
    with serve(folder, pages, MORE, {"DOCSHELL_SECRET": SECRET}) as site:
        yield site


@pytest.fixture
def agent_config(docs, monkeypatch):
    monkeypatch.setenv("DOCSHELL_SECRET", SECRET)
    with model_server() as model:
        model.script = lambda request: "The docs do not say."
        yield f'{model.toml}\n[server]\ndocs_url = "{docs.url}"\n[chat]\n'


def admin(site, method, route="", groups=(), **body):
    headers = site.headers(*groups, admin=True)
    return site.client.request(method, f"/admin/gaps{route}", json=body or None, headers=headers)


def approve(site, **wish):
    change = admin(site, "POST", "/changes", **wish).raise_for_status().json()
    admin(site, "PUT", f"/changes/{change['id']}", state="approved").raise_for_status()


def take_patch(folder, file, *options):
    arguments = ["--patch", str(file), *options, "--config", str(folder / "docshell.toml")]
    (command_line := Typer()).command()(gaps)
    return CliRunner().invoke(command_line, arguments)


@pytest.mark.parametrize(("database", "fruit"), [("sqlite", "apples"), ("postgres", "pears")])
def test_decisions_outlive_a_restart_and_a_sync_closes_the_gap(
    tmp_path, docs, agent_config, database, fruit
):
    question, patch = f"Are {fruit} sweet?", tmp_path / "docs.patch"
    with ExitStack() as stack:
        if database == "postgres":
            pytest.importorskip("psycopg")
            if not INITDB:
                pytest.skip("Postgres is not installed")
            agent_config += f'database_url = "{stack.enter_context(postgres_server())[0]}"\n'
        with running(tmp_path, agent_config) as site:
            site.ask(question)
            approve(site, question=question, answer=f"Ripe {fruit} are 10% sugar.")
            other = admin(site, "POST", "/changes", question=question, answer="Never.").json()
            admin(site, "PUT", f"/changes/{other['id']}", state="rejected").raise_for_status()
        assert take_patch(tmp_path, patch).exit_code == 0
        git(docs.folder, "apply", patch)
        added = f"\nRipe {fruit} are 10% sugar.\n"
        assert (docs.docs / f"{fruit}.md").read_text() == PAGES[f"{fruit}.md"] + added
        with running(tmp_path, agent_config) as site:
            docs.client.post("/admin/sync", headers=docs.headers(admin=True))
            [gap] = eventually(lambda: admin(site, "GET").json()["closed_gaps"])
            assert (gap["question"], gap["closed"]["page"]) == (question, f"/{fruit}.md")
            assert admin(site, "GET", "/patches").json() == {"patches": [], "left_out": []}
            admin(site, "PUT", f"/{gap['id']}", closed=False).raise_for_status()
            assert admin(site, "GET").json()["total_gaps"] == 1


def test_each_repository_gets_its_own_patch_and_bad_requests_are_refused(
    tmp_path, docs, agent_config
):
    with running(tmp_path, agent_config) as site:
        site.ask("Do apples float?")
        approve(site, question="do apples float", answer="Apples float in water.")
        approve(site, page="/more/plums.md", broken_link="plum.md", link_to="/more/plums.md")
        for status, method, route, body in [
            (404, "POST", "/changes", {"question": "Never asked", "answer": "Yes."}),
            (400, "POST", "/changes", {"question": "Do apples float?", "answer": " "}),
            (422, "POST", "/changes", {"answer": 5}),
            (404, "PUT", "/changes/none", {"state": "approved"}),
            (422, "PUT", "/changes/none", {"state": "applied"}),
            (404, "PUT", "/none", {"closed": True}),
        ]:
            assert admin(site, method, route, **body).status_code == status
        assert site.client.get("/admin/gaps/patches", headers=site.headers()).status_code == 403
    assert take_patch(tmp_path, tmp_path / "docs.patch").exit_code == 0
    git(docs.folder, "apply", tmp_path / "docs.patch")
    git(docs.folder / "more", "apply", tmp_path / "docs-2.patch")
    assert "[it](plums.md)" in (docs.folder / "more/plums.md").read_text()
    again = take_patch(tmp_path, tmp_path / "docs.patch")
    assert (again.exit_code, (tmp_path / "docs.patch").read_text()) == (1, "")
    assert "already has this answer" in again.stderr


def test_an_admin_without_a_pages_groups_gets_none_of_its_text(tmp_path, agent_config):
    wish, patch = {"page": "/pay.md", "broken_link": "aples.md"}, tmp_path / "docs.patch"
    with running(tmp_path, agent_config) as site:
        refused = admin(site, "POST", "/changes", **wish)
        assert refused.status_code == 400 and "staff only" in refused.text
        site.ask("When is the bonus paid?")
        answer = {"question": "When is the bonus paid?", "answer": "The bonus comes in March."}
        assert "doubloons" not in admin(site, "POST", "/changes", **answer).text
        change = admin(site, "POST", "/changes", ["staff"], **wish).json()
        admin(site, "PUT", f"/changes/{change['id']}", state="approved").raise_for_status()
        for route in "", "/patches":
            assert "doubloons" not in admin(site, "GET", route).raise_for_status().text
            assert "doubloons" in admin(site, "GET", route, ["staff"]).text
    assert "--as GROUP" in take_patch(tmp_path, patch).stderr and not patch.read_text()
    assert take_patch(tmp_path, patch, "--as", "staff").exit_code == 0
    assert "[it](apples.md)" in patch.read_text()
