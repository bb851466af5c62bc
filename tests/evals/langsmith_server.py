"""As much of LangSmith's API as an experiment and the prompt hub use, on loopback."""

import json
import threading
import uuid
from collections import defaultdict
from contextlib import contextmanager
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

NOW = "2026-01-01T00:00:00Z"


class LangSmith(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.status = 200
        self.requests, self.datasets, self.examples = [], [], []
        self.experiments, self.feedback = [], []
        self.runs = defaultdict(dict)
        self.prompts = {}
        """Manifests, by "owner/name/tag"."""

    def answer(self, method, path, query, body):
        named = {"id": str(uuid.uuid4()), "tenant_id": str(uuid.UUID(int=1)), "created_at": NOW}
        match method, path.strip("/").split("/"):
            case "GET", ["datasets"]:
                return [one for one in self.datasets if one["name"] == query["name"]]
            case "POST", ["datasets"]:
                self.datasets.append({**named, **body})
                return self.datasets[-1]
            case "GET", ["examples"]:
                mine = [one for one in self.examples if one["dataset_id"] == query["dataset"]]
                return mine[int(query["offset"]) :][: int(query["limit"])]
            case "POST", ["examples", "bulk"]:
                self.examples += [{**one, "created_at": NOW} for one in body]
                return body
            case "POST", ["sessions"]:
                self.experiments.append({**named, **body})
                return self.experiments[-1]
            case _, ["sessions", id]:
                return next(one for one in self.experiments if one["id"] == id)
            case "GET", ["sessions"]:
                return []
            case "GET", ["commits", *address]:
                manifest = self.prompts.get("/".join(address))
                return manifest and {"commit_hash": "c0ffee", "manifest": manifest, "examples": []}
            case "POST", ["feedback"]:
                self.feedback.append(body)
            case "POST", ["runs", "multipart"]:
                for name, value in body:
                    kind, id, *field = name.split(".")
                    if kind == "feedback":
                        self.feedback.append(value)
                    else:
                        self.runs[id].update({field[0]: value} if field else value)
        return {}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def respond(self):
        url = urlsplit(self.path)
        self.server.requests.append((self.command, url.path))
        reply = self.server.answer(self.command, url.path, dict(parse_qsl(url.query)), self.body())
        self.send_response(404 if reply is None else self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def body(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        kind = self.headers.get("Content-Type", "")
        if not kind.startswith("multipart/"):
            return json.loads(data or "{}")
        message = BytesParser(policy=HTTP).parsebytes(f"Content-Type: {kind}\n\n".encode() + data)
        return [
            (part.get_param("name", header="content-disposition"), json.loads(part.get_content()))
            for part in message.iter_parts()
        ]

    do_GET = do_POST = do_PATCH = respond


@contextmanager
def langsmith_server():
    with LangSmith() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
