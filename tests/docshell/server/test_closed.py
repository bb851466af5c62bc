"""Sites that a visitor may not use: by `[auth] required`, or for want of a public page."""

from contextlib import ExitStack

import pytest

from tests.support.models import model_server
from tests.support.site import serve, serving

PAGES = {"a.md": "# Apples\n\nPrune apples in winter.\n"}
ENV = {"DOCSHELL_SECRET": "shared by the docs and the agent, and long enough"}
RULES = {"required": "[auth]\nrequired = true\n", "no public page": '[access]\n"/" = ["staff"]\n'}
QUESTION = {"message": "When to prune apples?"}


@pytest.fixture(scope="module")
def model():
    with model_server() as server:
        yield server


@pytest.fixture(scope="module")
def sites(tmp_path_factory, model):
    """By rule, the docs server and an agent apart from it, whose own config closes nothing."""
    with ExitStack() as stack:
        sites = {}
        for name, rule in RULES.items():
            folder = tmp_path_factory.mktemp("closed")
            toml = f'[ui]\nstarters = ["About apples?"]\n{rule}{model.toml}'
            docs = stack.enter_context(serve(folder / "docs", PAGES, toml, ENV))
            (folder / "docshell.toml").write_text(
                f'[server]\ndocs_url = "{docs.url}"\n{model.toml}'
            )
            sites[name] = docs, stack.enter_context(serving(folder, env=ENV))
        yield sites


@pytest.mark.parametrize("rule", RULES)
def test_a_visitors_question_is_refused_before_any_model_is_called(sites, model, rule):
    for site in sites[rule]:
        model.requests.clear()
        for accept in ("application/json", "text/event-stream"):
            reply = site.client.post("/query", json=QUESTION, headers={"Accept": accept})
            assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert model.requests == []
        reply = site.client.post("/query", json=QUESTION, headers=site.headers("staff"))
        assert reply.json()["citations"][0]["file"] == "/a.md"


@pytest.mark.parametrize(
    "call",
    [
        *("POST /exec", "POST /search", "POST /mcp", "GET /mcp", "GET /pages", "GET /pages/a.md"),
        *("GET /page?path=/a.md", "GET /llms.txt", "GET /a-route-to-come"),
    ],
)
def test_required_closes_every_read_also_through_an_agent(sites, call):
    assert [site.client.request(*call.split()).status_code for site in sites["required"]] == [
        401
    ] * 2


def test_required_leaves_open_only_what_shows_nothing(sites):
    site = sites["required"][0]
    for path in ("/starters", "/chat", "/conversations", "/metrics"):
        assert site.client.get(path).status_code == 401
    for path in ("/", "/admin", "/widget.js", "/static/js/app.js", "/me", "/health"):
        reply = site.client.get(path)
        assert reply.status_code == 200 and "apples" not in reply.text.lower()
    assert [one.client.get("/health").json()["pages"] for one in sites["required"]] == [0, 0]
    assert site.cli("sh", "-c", "ls").stdout == "a.md\n"


def test_links_through_an_agent_lead_to_the_agent(sites):
    front = sites["required"][1]
    listing = front.client.get("/llms.txt", headers=front.headers()).text
    assert f"({front.url}/pages/a.md)" in listing
