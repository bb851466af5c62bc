"""An OpenAI-compatible embedding endpoint on loopback. Its vectors are hashed bags of words."""

import base64
import json
import re
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from store.embedding.settings import EmbeddingSettings

WORD = re.compile(r"[a-z0-9]+|[^\W_]")


def embed(text, dimensions=384):
    slots = [zlib.crc32(word.encode()) % dimensions for word in WORD.findall(text.lower())]
    vector = np.sqrt(np.bincount(slots or [0], minlength=dimensions), dtype=np.float32)
    return vector / np.linalg.norm(vector)


class EmbeddingServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.base_url = f"http://127.0.0.1:{self.server_port}/v1"
        self.settings = EmbeddingSettings(model="stand-in", base_url=self.base_url)
        self.inputs = []
        """Every text that was embedded."""
        self.keys = []
        """The Authorization header of every request, or None."""
        self.dimensions = 384
        self.status = 200
        """Set it to 500, say, and every request fails."""
        self.failures = []
        """Statuses with which to answer the next requests, one each."""
        self.before = lambda texts: None
        """Called on each request. It may block, and may return a status to fail with."""
        self.after = lambda vectors: vectors
        """May spoil the vectors of a reply."""

    def answer(self, body):
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        status = self.before(texts) or (self.failures.pop(0) if self.failures else self.status)
        if status != 200:
            return status, {"error": {"message": "The stand-in was told to fail"}}
        self.inputs.extend(texts)
        vectors = self.after([embed(text, self.dimensions) for text in texts])
        vectors = [np.asarray(vector, "<f4") for vector in vectors]
        if body.get("encoding_format") == "base64":
            rows = [base64.b64encode(vector.tobytes()).decode() for vector in vectors]
        else:
            rows = [vector.tolist() for vector in vectors]
        return 200, {"data": [{"index": n, "embedding": row} for n, row in enumerate(rows)]}

    def handle_error(self, request, client_address):
        """Tests kill clients on purpose."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.keys.append(self.headers["Authorization"])
        status, reply = self.server.answer(body) if self.path == "/v1/embeddings" else (404, {})
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After", "0")
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(data)

    def log_message(self, *args):
        pass


@contextmanager
def embedding_server():
    with EmbeddingServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            # Connections that are kept alive outlive the listener.
            server.status = 503
            server.shutdown()
