"""One server for every protocol. A call to a tool comes with reasoning that must come back."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.providers import protocols
from tests.support.providers.protocols import Refusal, Request

ROUTES = {
    "/responses": protocols.responses,
    "/messages": protocols.messages,
    ":streamGenerateContent": protocols.gemini,
    "/converse-stream": protocols.converse,
    "/api/chat": protocols.ollama,
    "/chat/completions": protocols.chat,
}


@dataclass(frozen=True)
class Raw:
    """A reply sent as it is."""

    body: object
    status: int = 200
    headers: tuple = ()


class ProviderServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.refusals = []
        """Each way in which a request broke the provider's rules."""
        self.pages = {}
        """JSON by path, for whatever is not a call to a model."""
        self.instead = lambda request: None
        """May give a Raw to send in place of the reply."""
        self.spoil = lambda events: events
        """May change the events of a reply, which are bytes."""

    def answer(self, request):
        path = request.path.partition("?")[0]
        protocol = next((ROUTES[end] for end in ROUTES if path.endswith(end)), None)
        if not protocol:
            return Raw(self.pages[path]) if path in self.pages else Raw({}, 404)
        self.requests.append(request)
        try:
            return self.instead(request) or Raw(b"".join(self.spoil(list(protocol(request)))))
        except Refusal as refusal:
            self.refusals.append(str(refusal))
            return Raw({"error": {"message": str(refusal), "code": 400}}, 400)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.answer(Request(self.path, headers, body))
        is_stream = isinstance(reply.body, bytes)
        data = reply.body if is_stream else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.send_header("Content-Length", str(len(data)))
        for name, value in reply.headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *args):
        pass


@contextmanager
def provider_server(tls=None):
    with ProviderServer() as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
