"""/openapi.json against the server that it describes."""

import copy

import jsonschema
import pytest
from openapi_spec_validator import validate

from docshell.server.openapi.document import BODIES, REPLIES
from scripts import reference
from tests.agent.harness import running
from tests.support.models import model_server

QUESTION = "Which colour is a widget?"
NEED_A_PROVIDER = {"GET /login", "GET /.well-known/oauth-protected-resource"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with model_server() as model, running(tmp_path_factory.mktemp("site"), model.toml) as site:
        site.document = site.client.get("/openapi.json").json()
        site.operations = {
            f"{method.upper()} {path}": operation
            for path, methods in site.document["paths"].items()
            for method, operation in methods.items()
        }
        yield site


def test_it_is_valid_and_describes_no_route_that_is_gone(site):
    validate(site.document)
    assert {*BODIES, *REPLIES} <= site.operations.keys()


def test_every_public_reply_has_a_shape(site):
    """Give a new route a return type, or add it to REPLIES."""
    vague = [
        route
        for route, operation in site.operations.items()
        for reply in operation["responses"].values()
        if " /admin/" not in route and (json := reply.get("content", {}).get("application/json"))
        if not json["schema"] or json["schema"].get("additionalProperties") is True
    ]
    assert vague == []


def test_real_requests_and_replies_fit_it_and_have_no_other_field(site):
    components, tried = copy.deepcopy(site.document["components"]), set()
    for schema in components["schemas"].values():
        schema.setdefault("additionalProperties", False)

    def check(value, described):
        jsonschema.Draft202012Validator(described["schema"] | {"components": components}).validate(
            value
        )

    def call(route, body=None, status=200, params=None, **parts):
        tried.add(route)
        operation, (method, path) = site.operations[route], route.format(**parts).split()
        headers = site.headers() | {
            "Accept": "application/json, text/event-stream" if "mcp" in path else "*/*"
        }
        response = site.client.request(method, path, json=body, params=params, headers=headers)
        assert response.status_code == status, response.text
        if body and status < 400:
            check(body, operation["requestBody"]["content"]["application/json"])
        described = operation["responses"][str(status) if status < 400 else "default"]
        if not response.content:
            return None
        kind = response.headers["content-type"].partition(";")[0]
        value = response.json() if kind == "application/json" else response.text
        check(value, described["content"][kind])
        return value

    for path in [
        "/pages",
        "/llms.txt",
        "/llms-full.txt",
        "/health",
        "/metrics",
        "/me",
        "/chat",
        "/v1/models",
    ]:
        call(f"GET {path}")
    call("POST /exec", {"command": "cat guide.md", "evidence": True})
    call("POST /exec", {"command": 1}, 422)
    call("POST /search", {"query": "widget"})
    call("GET /page", params={"path": "/guide.md"})
    call("GET /pages/{path}", path="guide.md")
    call("GET /locate", params={"url": "https://docs.test/guide"})
    call("POST /mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    call("GET /v1/models/{name}", name="docshell")
    call("GET /v1/models/{name}", status=404, name="other")
    call("POST /v1/chat/completions", {"messages": [{"role": "user", "content": QUESTION}]})
    started = call("POST /query", {"message": QUESTION, "background": True}, 202)
    call("GET /answers/{id}/events", id=started["answer_id"])
    call("POST /answers/{id}/stop", status=409, id=started["answer_id"])
    reply = call("POST /query", {"message": QUESTION})
    conversation = reply["session_id"]
    call("GET /answers/{id}/receipt", id=reply["answer_id"])
    call("POST /feedback", {"answer_id": reply["answer_id"], "vote": -1})
    share = call("PUT /conversations/{id}/share", id=conversation)
    call("GET /conversations")
    for pages in (), ({"/other.md": "# Other\n"}, {}):
        site.publish(*pages)
        call("GET /conversations/{id}", id=conversation)
        call("GET /shared/{id}", id=share["id"])
    call("DELETE /conversations/{id}/share", status=204, id=conversation)
    call("DELETE /conversations/{id}", status=204, id=conversation)
    call("POST /logout", status=204)
    assert {
        route for route in site.operations if " /admin/" not in route
    } - tried == NEED_A_PROVIDER


def test_the_manuals_reference_pages_say_what_the_code_does(site):
    for page, text in reference.pages(site.document).items():
        assert page.read_text() == text, "Run `python -m scripts.reference`."
