"""What a stranger can cost a real server on loopback."""

import socket
import threading

import httpx
import pytest

from docshell.config.loading import load_config
from docshell.server import listen
from docshell.server.app import build_app
from fsserver.fair_share import CallerRate
from fsserver.shell import limits
from tests.support.site import eventually
from tests.support.snapshots import make_snapshot

ACCEPT = {"Accept": "application/json, text/event-stream"}
HEAD = b"POST /exec HTTP/1.1\r\nHost: localhost\r\n"


def mcp_call(command):
    call = {"name": "docs_bash", "arguments": {"command": command}}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, listen.listen("127.0.0.1", 0) as listener:
        patch.chdir(tmp_path_factory.mktemp("site"))
        app = build_app(load_config(), sync=False)
        app.state.site.serve(make_snapshot({"/a.md": "# Wicks\n"}))
        app.state.address = listener.getsockname()
        server = listen.http_server(app)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        eventually(lambda: server.started)
        yield app
        server.should_exit = True
        thread.join()


def post(app, path, body, **headers):
    url = "http://{}:{}".format(*app.state.address) + path
    return httpx.post(url, json=body, headers=ACCEPT | headers, timeout=90)


@pytest.mark.parametrize(
    ("path", "body", "served"),
    [
        ("/exec", {"command": "ls"}, 10),
        ("/mcp", mcp_call("ls"), 10),
        ("/search", {"query": "wicks"}, 2),
        ("/exec", {"command": "search wicks"}, 2),
    ],
)
def test_new_visitor_ids_share_their_addresses_rate(app, monkeypatch, path, body, served):
    monkeypatch.setattr(app.state.reads, "rate", CallerRate(10, lambda: 0))
    replies = [post(app, path, body) for _ in range(served + 1)]
    assert [reply.status_code for reply in replies] == [200] * served + [429]
    assert int(replies[-1].headers["retry-after"]) > 0
    for user in ("ada", "visitor:1"):
        token = app.state.tokens.issue(user)
        assert post(app, path, body, Authorization=f"Bearer {token}").status_code == 200


def test_an_ipv6_network_is_one_caller(app, monkeypatch):
    monkeypatch.setattr(app.state.reads, "rate", CallerRate(1, lambda: 0))
    statuses = [
        post(app, "/exec", {"command": "ls"}, **{"X-Forwarded-For": address}).status_code
        for address in ("2001:db8::1", "2001:db8::2", "2001:db8:1::1")
    ]
    assert statuses == [200, 429, 200]


@pytest.mark.parametrize(
    ("path", "body"), [("/exec", {"command": "sleep 900"}), ("/mcp", mcp_call("sleep 900"))]
)
def test_a_command_stops_when_its_client_hangs_up(app, monkeypatch, path, body):
    monkeypatch.setattr(limits, "SECONDS", 1000)
    running = app.state.reads._shells._running
    request = httpx.Request("POST", f"http://localhost{path}", json=body, headers=ACCEPT)
    head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    eventually(lambda: not running)
    with socket.create_connection(app.state.address) as client:
        client.sendall(f"POST {path} HTTP/1.1\r\n{head}\r\n".encode() + request.content)
        eventually(lambda: running)
    eventually(lambda: not running)


@pytest.mark.parametrize("sent", [b"", b"\r\n", HEAD, HEAD + b"Content-Length: 9\r\n\r\n{"])
def test_a_half_sent_request_times_out(app, monkeypatch, sent):
    monkeypatch.setattr(listen, "REQUEST_SECONDS", 0.3)
    with socket.create_connection(app.state.address, timeout=90) as client:
        client.sendall(sent)
        assert client.makefile("rb").read()[9:12] in (b"408", b"")


def test_a_slow_reply_is_not_taken_for_a_slow_request(app, monkeypatch):
    monkeypatch.setattr(listen, "REQUEST_SECONDS", 1)
    assert post(app, "/exec", {"command": "sleep 1.2; ls"}).json()["stdout"] == "a.md\n"


def test_headers_cannot_grow_without_end(app):
    with socket.create_connection(app.state.address, timeout=90) as client:
        client.sendall(HEAD + b"X: ")
        with pytest.raises(ConnectionError):
            for _ in range(500):
                client.sendall(b"x" * 100_000)
