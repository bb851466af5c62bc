import hashlib
import json
import threading
from collections import defaultdict
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version

import pytest
from langchain_core.tracers.langchain import wait_for_all_tracers
from langsmith.utils import get_env_var

from tests.agent.harness import running
from tests.support.models import Reply, call, in_order
from tests.support.site import eventually

SECRET = "ghp_" + "a1B2" * 9
ID = "00000000-0000-4000-8000-000000000001"
PROJECT = {"id": ID, "tenant_id": ID, "reference_dataset_id": None}


class Endpoint(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path, body))
        if self.path == "/runs/multipart":
            head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
            for part in BytesParser().parsebytes(head + body).get_payload():
                _, id, *field = part.get_param("name", header="content-disposition").split(".")
                value = json.loads(part.get_payload(decode=True))
                self.server.runs[id].update({field[0]: value} if field else value)
        self.send_response(200)
        reply = json.dumps([PROJECT] if self.path.startswith("/sessions") else {}).encode()
        self.send_header("Content-Length", len(reply))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = do_PATCH = do_DELETE = respond


@pytest.fixture
def langsmith(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.requests, server.runs = [], defaultdict(dict)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("LANGSMITH_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


def test_trace_tells_how_the_answer_came_about(
    tmp_path, model, spare, langsmith, monkeypatch, streamed
):
    monkeypatch.setenv("LANGSMITH_API_KEY", "local")
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    model.script, model.guardrail = lambda _: Reply(status=404), lambda _: "Hmm."
    spare.script = in_order(
        call("search", query="brass"), "Widgets are brass [1](/guide.md#L3) [2](/no.md#L1)"
    )
    with running(tmp_path, model.toml + spare.toml.replace("scripted", "spare"), streamed) as site:
        reply = site.ask(f"Is {SECRET} brass?", headers=site.headers("staff"))
        revision = site.client.get("/health").json()["revision"]
        root = langsmith.runs[reply["answer_id"]]
        eventually(lambda: root.get("end_time"))
    assert {"docshell", "guardrail:undecided"} <= set(root["tags"])
    expected = {
        "agent_version": version("docshell"),
        "prompt_hash": hashlib.sha256(spare.seen()[-1].system.encode()).hexdigest()[:16],
        "docs_revision": revision,
        "guardrail": "undecided",
        "model": "spare",
        "citations": 1,
        "citations_removed": 1,
        "session_id": reply["session_id"],
    }
    assert {name: root["extra"]["metadata"].get(name) for name in expected} == expected
    everything = json.dumps(langsmith.runs)
    assert "[REDACTED]" in everything and SECRET not in everything and "eyJhbGci" not in everything


def test_the_admin_gets_a_link_to_the_trace(start, langsmith, monkeypatch):
    monkeypatch.setenv("LANGSMITH_API_KEY", "local")
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    monkeypatch.setattr("docshell.insights.asked.traces.PATIENCE", 60)
    site = start()
    id = site.ask()["answer_id"]
    listed = site.client.get("/admin/conversations", headers=site.headers(admin=True)).json()
    [turn] = listed["conversations"][0]["turns"]
    assert turn["trace"].endswith(f"/o/{ID}/projects/p/{ID}/r/{id}?poll=true")
    assert eventually(lambda: langsmith.runs[id].get("session_name")) == turn["trace_project"]


def test_last_vote_is_the_runs_feedback(start, langsmith, monkeypatch):
    monkeypatch.setenv("LANGSMITH_API_KEY", "local")
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    site = start()
    answer = site.ask()["answer_id"]
    for vote in (1, -1, 0):
        site.client.post("/feedback", json={"answer_id": answer, "vote": vote, "comment": SECRET})

    def feedback():
        return [request for request in langsmith.requests if request[1].startswith("/feedback")]

    eventually(lambda: len(feedback()) == 4)
    assert [method for method, *_ in feedback()] == ["POST", "DELETE", "POST", "DELETE"]
    up, down = (json.loads(body) for method, _, body in feedback() if method == "POST")
    assert (up["run_id"], up["score"], down["score"]) == (answer, 1, 0)
    assert up["session_id"] == ID
    assert (down["id"], down["comment"]) == (up["id"], "[REDACTED]")


@pytest.mark.parametrize(
    "variables",
    [{"TRACING": "true"}, {"API_KEY": "local"}, {"API_KEY": "local", "TRACING": "false"}],
)
def test_nothing_is_sent_without_both_a_key_and_the_switch(
    tmp_path, model, langsmith, monkeypatch, variables
):
    for name, value in variables.items():
        monkeypatch.setenv(f"LANGSMITH_{name}", value)
    get_env_var.cache_clear()
    try:
        with running(tmp_path, model.toml) as site:
            site.client.post("/feedback", json={"answer_id": site.ask()["answer_id"], "vote": 1})
        wait_for_all_tracers()
    finally:
        get_env_var.cache_clear()
    assert langsmith.requests == []
