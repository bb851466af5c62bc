"""A website on loopback whose pages a test sets."""

import hashlib
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TYPES = {"md": "text/markdown", "txt": "text/plain", "xml": "application/xml"}


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Website:
    url: str = ""
    pages: dict = field(default_factory=dict)
    """By path: text (served with an ETag), a Reply, or a function from the request to either."""
    served: list = field(default_factory=list)
    """(path, status) of each request."""
    knows_head: bool = False


@contextmanager
def website(pages=None):
    site = Website(pages=dict(pages or {}))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reply = site.pages.get(self.path) or site.pages.get("*", Reply(status=404))
            if callable(reply):
                reply = reply(self)
            if isinstance(reply, str):
                etag = f'"{hashlib.sha256(reply.encode()).hexdigest()}"'
                same = self.headers["If-None-Match"] == etag
                reply = Reply(status=304) if same else Reply(reply, headers={"ETag": etag})
            body = reply.body.encode() if isinstance(reply.body, str) else reply.body
            site.served.append((self.path, reply.status))
            self.send_response_only(reply.status)
            defaults = {
                "Content-Type": TYPES.get(self.path.rpartition(".")[2], "text/html"),
                "Content-Length": len(body),
            }
            for name, value in (defaults | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

        do_POST = do_GET

        def do_HEAD(self):
            self.do_GET() if site.knows_head else self.send_error(501)

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        site.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()
