"""A scripted OpenAI-compatible chat server on loopback, streamed and not."""

import json
import re
import select
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CITATION = re.compile(r"^(/\S+#L\d+-L\d+)", re.MULTILINE)
QUESTION = "</passages>\n\nQuestion: "


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple = ()
    """Pairs of a tool's name and its arguments: a dict, or a string sent as it is."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    finish: str | None = "stop"
    """None ends a stream cleanly, but early; a plain reply is cut off."""
    drop: bool = False
    """Closes the connection in the middle of the reply."""
    wait: threading.Event | None = None
    """Nothing is sent until this is set."""
    pause: float = 0
    """Seconds between the pieces of a stream."""


def uneven(sentence, times):
    """A long reply that is not taken for a loop, since its wider gaps come ever more seldom."""
    ends = {n * n for n in range(times)}
    return "".join(sentence + ("  " if n in ends else " ") for n in range(times))


def call(tool, **arguments):
    return Reply(calls=((tool, arguments),))


@dataclass(frozen=True)
class Request:
    body: dict
    headers: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def system(self):
        return self.messages[0]["content"] if self.messages[0]["role"] == "system" else ""

    @property
    def kind(self):
        marks = {"guardrail": '"on_topic"', "summary": "Summarise", "research": "You research"}
        return next((kind for kind, mark in marks.items() if mark in self.system), "agent")

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def turn(self):
        """The messages from the question on. A request for a repair is no new question."""
        asked = (n for n, m in enumerate(self.messages) if m["role"] == "user" and not is_repair(m))
        return self.messages[max(asked) :]

    @property
    def question(self):
        return self.turn[0]["content"].rpartition(QUESTION)[2].partition("\n\nAnswer ")[0]

    @property
    def passages(self):
        return self.turn[0]["content"].rpartition(QUESTION)[0]

    @property
    def repairing(self):
        return any(map(is_repair, self.turn))

    @property
    def may_call(self):
        return bool(self.tools) and self.body.get("tool_choice") != "none"

    @property
    def results(self):
        """What the tools have returned since the question."""
        return [m["content"] for m in self.turn if m["role"] == "tool"]


def is_repair(message):
    notes = "does not support this|not what the docs say"
    return message["role"] == "user" and bool(re.search(notes, str(message["content"])))


def search_then_cite(request):
    """Repeats the prose of the first passage that came with the question, and cites it."""
    found = CITATION.search(request.passages)
    if not found:
        return Reply("The docs do not say.")
    hit = found.string[found.end() :].split("\n\n")[0]
    prose = " ".join(re.findall(r"^\d+: ([^#`\n].*)", hit, re.MULTILINE))
    return Reply(f"{prose} [source]({found[1]})".strip())


def in_order(*replies):
    """A script that gives the nth reply to the nth call of each turn, and then repeats the last."""

    def script(request):
        return replies[min(sum(m["role"] == "assistant" for m in request.turn), len(replies) - 1)]

    return script


class ModelServer(ThreadingHTTPServer):
    """Set `script`, `guardrail` or `summary` to a function from a Request to a Reply or text."""

    request_queue_size = 256

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.base_url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = script
        self.guardrail = lambda request: '{"on_topic": true}'
        self.summary = lambda request: "They talked about the docs."
        self.requests = []
        self.abandoned = threading.Event()
        """Set when a client hangs up before its reply is whole."""
        self.closing = threading.Event()

    @property
    def toml(self):
        return f'[[models]]\nname = "scripted"\nbase_url = "{self.base_url}"\n'

    def seen(self, kind="agent"):
        return [request for request in self.requests if request.kind == kind]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.server.abandoned.set()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(body, {name.lower(): value for name, value in self.headers.items()})
        server = self.server
        server.requests.append(request)
        scripts = {"guardrail": server.guardrail, "summary": server.summary}
        reply = scripts.get(request.kind, server.script)(request)
        reply = Reply(reply) if isinstance(reply, str) else reply
        while reply.wait and not reply.wait.wait(0.01):
            if server.closing.is_set() or select.select([self.connection], [], [], 0)[0]:
                raise ConnectionResetError
        calls = [
            {
                "id": f"call_{n}",
                "type": "function",
                "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
            }
            for n, (name, a) in enumerate(reply.calls)
        ]
        finish = "tool_calls" if calls and reply.finish == "stop" else reply.finish
        used = {"prompt_tokens": len(json.dumps(body)) // 4, "completion_tokens": 10}
        usage = {**used, "total_tokens": sum(used.values())}
        # The same id every time, as careless servers send it.
        envelope = {"id": "chatcmpl-1", "created": 0, "model": request.model}
        if reply.status != 200:
            self.send_json(reply, {"error": {"message": reply.text or "Scripted failure"}})
        elif body.get("stream"):
            self.send_stream(reply, envelope, calls, finish, usage)
        else:
            message = {"role": "assistant", "content": reply.text or None}
            message |= {"tool_calls": calls} if calls else {}
            choices = [{"index": 0, "message": message, "finish_reason": finish}]
            whole = {**envelope, "object": "chat.completion", "choices": choices, "usage": usage}
            self.send_json(reply, whole)

    def begin(self, reply, headers):
        self.send_response(reply.status)
        for name, value in {**headers, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def send_json(self, reply, value):
        data = json.dumps(value).encode()
        data = data if reply.finish else data[: len(data) // 2]
        self.begin(reply, {"Content-Type": "application/json", "Content-Length": len(data)})
        self.wfile.write(data[:-5] if reply.drop else data)
        self.close_connection = reply.drop

    def send_stream(self, reply, envelope, calls, finish, usage):
        def send(data):
            event = f"data: {data}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))

        def delta(value, finish=None, **more):
            choices = [{"index": 0, "delta": value, "finish_reason": finish}]
            chunk = {**envelope, "object": "chat.completion.chunk", "choices": choices, **more}
            send(json.dumps(chunk))

        self.begin(reply, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        delta({"role": "assistant", "content": ""})
        for start in range(0, len(reply.text), 7):
            delta({"content": reply.text[start : start + 7]})
            if reply.pause:
                time.sleep(reply.pause)
        for index, whole in enumerate(calls):
            name, arguments = whole["function"].values()
            first = {"name": name, "arguments": arguments[:5]}
            delta({"tool_calls": [{**whole, "index": index, "function": first}]})
            delta({"tool_calls": [{"index": index, "function": {"arguments": arguments[5:]}}]})
        if reply.drop:
            self.close_connection = True
            return
        if finish:
            delta({}, finish, usage=usage)
            send("[DONE]")
        self.wfile.write(b"0\r\n\r\n")


@contextmanager
def model_server(script=search_then_cite):
    with ModelServer(script) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
