"""An agent that runs apart from the docs."""

import httpx
import pytest

from tests.support.models import model_server
from tests.support.site import eventually, serve, serving

PAGES = {"a.md": "# Apples\n\nPrune in winter.\n", "hr/pay.md": "# Pay\n\nFridays.\n"}
ENV = {"DOCSHELL_SECRET": "shared by the docs and the agent, and long enough"}


@pytest.fixture(scope="module")
def front(tmp_path_factory):
    folder, rule = tmp_path_factory.mktemp("apart"), '[access]\n"/hr" = ["staff"]'
    with serve(folder / "docs", PAGES, rule, ENV) as docs, model_server() as model:
        model.script = lambda request: "The docs do not say."
        chat = "[chat]\nquestions_per_minute = 0\n"
        toml = f'[server]\ndocs_url = "{docs.url}"\n{chat}{model.toml}'
        (folder / "docshell.toml").write_text(toml)
        with serving(folder, env=ENV) as front:
            front.behind = docs
            yield front


def test_gaps_join_the_agents_questions_to_the_docs_pages(front):
    front.client.post("/query", json={"message": "Are apples sweet?"}).raise_for_status()
    assert front.client.get("/admin/gaps").status_code == 401
    [gap] = front.client.get("/admin/gaps", headers=front.headers(admin=True)).json()["gaps"]
    assert (gap["question"], gap["nearest"][0]["file"]) == ("Are apples sweet?", "/a.md")
    assert "nearest: /a.md" in front.cli("gaps").stdout


def test_more_questions_than_an_ordinary_request_may_hold_are_reported(front):
    asked = [{"question": "x" * 1000, "time": "", "reason": "no citation", "comment": None}] * 2000
    admin = front.headers(admin=True)
    reply = front.behind.client.post(
        "/admin/gaps/docs/report", json={"unanswered": asked}, headers=admin
    )
    assert len(reply.json()["gaps"][0]["asked"]) == 2000


def test_the_schema_and_the_full_text_name_this_server(front):
    schema = front.client.get("/openapi.json").json()
    assert schema["servers"] == [{"url": front.url}]
    assert {"/exec", "/query", "/v1/chat/completions"} <= schema["paths"].keys()
    public = front.client.get("/llms-full.txt").text
    assert f"{front.url}/pages/a.md" in public and "Fridays" not in public
    assert "Fridays" in front.client.get("/llms-full.txt", headers=front.headers("staff")).text
    assert front.client.post("/v1/embeddings").json()["error"]["message"] == "Not Found"


def test_any_route_of_the_docs_server_is_passed_on_as_the_caller(front):
    def cat(headers):
        call = {"name": "docs_bash", "arguments": {"command": "cat hr/pay.md"}}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        accept = {"Accept": "application/json, text/event-stream"}
        return front.client.post("/mcp", json=body, headers=accept | headers).text

    assert "Fridays" in cat(front.headers("staff"))
    assert "No such file" in cat({})
    assert front.client.get("/page", params={"path": "/a.md"}).json()["title"] == "Apples"


@pytest.mark.parametrize("path", ["/nothing", "/pages/hr/pay.md", "/conversations/x", "/static/x"])
def test_what_neither_server_has_is_not_found(front, path):
    assert front.client.get(path).status_code == 404


def test_tokens_are_counted_on_the_docs_server(front):
    front.client.post("/query", json={"message": "Are pears sweet?"}).raise_for_status()
    admin = front.headers(admin=True)
    here, there = (
        s.client.get("/admin/usage", headers=admin).json() for s in (front, front.behind)
    )
    assert here["days"][0]["model_calls"] == there["days"][0]["model_calls"] > 0


def test_a_hang_up_is_passed_on(front):
    def stopped():
        return 'route="/exec",status="400"' in front.behind.client.get("/metrics").text

    assert not stopped()
    with pytest.raises(httpx.ReadTimeout):
        front.client.post("/exec", json={"command": "sleep 9"}, timeout=2)
    eventually(stopped, 15)


def test_a_path_that_climbs_to_another_route_is_not_passed_on(front):
    target = {"target": b"/login/../pages"}
    assert front.client.get("/", extensions=target).status_code == 404
