"""A real `chroma run` on loopback, and a proxy that shows a test each request to it."""

import json
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from tests.support.site import eventually, free_port

# What the `chroma` command runs, without its half second of importing the client.
CHROMA = "import sys, chromadb_rust_bindings as chroma; chroma.cli(['chroma', *sys.argv[1:]])"


class ChromaProcess:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        options = ["--path", self.folder, "--host", "127.0.0.1", "--port", str(self.port)]
        self.process = subprocess.Popen(
            [sys.executable, "-c", CHROMA, "run", *options],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        with httpx.Client() as client:
            eventually(lambda: client.get(f"{self.url}/api/v2/heartbeat").is_success)

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def chroma_server(folder):
    server = ChromaProcess(folder)
    try:
        server.start()
        yield server
    finally:
        server.kill()


class Forward(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def forward(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.seen(self.path.rpartition("/")[2], json.loads(body or "{}"), self.headers)
        upstream = HTTPConnection("127.0.0.1", self.server.target)
        self.close_connection = True
        with suppress(ConnectionError):
            upstream.request(self.command, self.path, body, dict(self.headers))
            reply = upstream.getresponse()
            data = reply.read()
            self.send_response(reply.status)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)
            self.close_connection = False
        upstream.close()

    do_GET = do_POST = do_DELETE = forward

    def log_message(self, *args):
        pass


@contextmanager
def proxy(server, seen):
    """Yields its URL. `seen(operation, body, headers)` runs before a request goes on."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Forward) as front:
        front.target, front.seen = server.port, seen
        threading.Thread(target=front.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{front.server_port}"
        finally:
            front.shutdown()
