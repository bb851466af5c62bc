"""A stalled body under plain uvicorn, which is what `langgraph dev` runs."""

import socket
import threading

import httpx
import pytest
import uvicorn
from starlette.requests import Request
from starlette.responses import Response

from docshell.limits import arrival

HEAD = b"POST %b HTTP/1.1\r\nHost: localhost\r\n%b\r\n\r\n"


async def echo(scope, receive, send):
    body = await Request(scope, receive).body() if scope["path"] == "/read" else b""
    await Response(body)(scope, receive, send)


@pytest.fixture(scope="module")
def port():
    config = uvicorn.Config(arrival.TimedBodies(echo), lifespan="off", log_config=None, ws="none")
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield listener.getsockname()[1]
        server.should_exit = True
        thread.join()


@pytest.mark.parametrize("framing", [b"Content-Length: 99", b"Transfer-Encoding: chunked"])
@pytest.mark.parametrize(("path", "status"), [(b"/read", b"408"), (b"/unread", b"200")])
def test_stalled_body_ends_its_connection(port, monkeypatch, framing, path, status):
    monkeypatch.setattr(arrival, "REQUEST_SECONDS", 0.1)
    with socket.create_connection(("127.0.0.1", port), 60) as client:
        client.sendall(HEAD % (path, framing) + b"1\r\na\r\n")
        with client.makefile("rb") as reply:
            text = reply.read()
    assert text.split()[1] == status and b"connection: close" in text


def test_whole_body_keeps_its_connection(port):
    reply = httpx.post(f"http://127.0.0.1:{port}/read", content=b"a" * 200_000)
    assert (len(reply.content), reply.headers.get("connection")) == (200_000, None)
