"""Slack on loopback: the Web API and Socket Mode, under the rules of Slack's reference.

It grants only the scopes and events that the app's manifest asks for.
"""

import itertools
import json
import queue
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import parse_qsl, urlsplit

import yaml
from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

BOT, BOT_TOKEN, APP_TOKEN = "UBOT", "xoxb-local", "xapp-local"
MANIFEST = yaml.safe_load((files("docshell.integrations.slack") / "manifest.yaml").read_text())
SCOPES = MANIFEST["oauth_config"]["scopes"]["bot"]
EVENTS = MANIFEST["settings"]["event_subscriptions"]["bot_events"]
KINDS = {"C": "channels", "G": "groups", "D": "im"}
NEEDS = {"chat": "chat:write", "reactions": "reactions:write", "users": "users:read"}
WAIT = 60


def texts_of(message):
    """Each text in which Slack looks for markup, and whether it also takes a bare @name."""
    yield message["text"], bool(message.get("link_names")) or message.get("parse") == "full"
    for block in message.get("blocks", ()):
        for part in [block.get("text", {}), *block.get("elements", ())]:
            if part.get("type") == "mrkdwn":
                yield part["text"], not part.get("verbatim")


def pings(message):
    patterns = ((text, r"<[@!#][^>]*>" + r"|@\w+" * bare) for text, bare in texts_of(message))
    return [found for text, pattern in patterns for found in re.findall(pattern, text)]


def fault_in(message):
    blocks = message.get("blocks", [])
    if not message.get("text"):
        return "no_text"
    if len(message["text"]) > 40_000:
        return "msg_too_long"
    try:
        for block in blocks:
            Block.parse(block).to_dict()
    except SlackObjectFormationError:
        return "invalid_blocks"
    _, *in_blocks = texts = [text for text, _ in texts_of(message)]
    if len(blocks) > 50 or not all(0 < len(text) <= 3000 for text in in_blocks):
        return "invalid_blocks"
    # Slack would show these wrongly, where this refuses them.
    bare = (re.sub(r"<[^<>\s|]+(?:\|[^<>]*)?>|&(?:amp|lt|gt);|(?m:^>)", "", t) for t in texts)
    return "unescaped" if any(re.search("[<>&]", text) for text in bare) else None


class Slack(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/"
        self.channels, self.users = {}, {}
        """Flags by id. None for one that Slack does not know."""
        self.posts, self.connections, self.acks = queue.Queue(), queue.Queue(), queue.Queue()
        self.failures = {}
        """For a method, the error of its next call."""
        self.sockets = serve(self.hold, "127.0.0.1", 0)
        self.connection = None
        self.numbers = itertools.count(1)

    def hold(self, connection):
        connection.send(json.dumps({"type": "hello", "num_connections": 1}))
        self.connections.put(connection)
        with suppress(ConnectionClosed):
            for frame in connection:
                self.acks.put(json.loads(frame)["envelope_id"])

    def deliver(self, kind, payload, attempt=0):
        """Returns once the envelope is acknowledged."""
        self.connection = self.connection or self.connections.get(timeout=WAIT)
        id = f"envelope-{next(self.numbers)}"
        envelope = {"envelope_id": id, "type": kind, "payload": payload, "retry_attempt": attempt}
        self.connection.send(json.dumps(envelope | {"accepts_response_payload": False}))
        assert self.acks.get(timeout=WAIT) == id

    def refresh(self):
        self.connection.send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))
        self.connection = self.connections.get(timeout=WAIT)

    def callbacks(self, text, channel, user, ts, **more):
        """A mention comes twice: as itself, and as a message in its channel."""
        event = {"text": text, "channel": channel, "user": user, "ts": ts, **more}
        kind, events = KINDS[channel[0]], []
        if f"<@{BOT}>" in text and kind != "im" and "app_mention" in EVENTS:
            events.append(event | {"type": "app_mention"})
        if f"message.{kind}" in EVENTS and f"{kind}:history" in SCOPES:
            events.append(event | {"type": "message", "channel_type": kind.removesuffix("s")})
        return [{"type": "event_callback", "team_id": "T1", "event": one} for one in events]

    def say(self, text, channel="C1", user="UANN", attempts=1, **more):
        ts = f"{next(self.numbers)}.000100"
        for attempt in range(attempts):
            for callback in self.callbacks(text, channel, user, ts, **more):
                self.deliver("events_api", callback, attempt)
        return ts

    def click(self, message, action_id, user="UANN"):
        [button] = [b for b in message["blocks"][-1]["elements"] if b["action_id"] == action_id]
        about = {"user": {"id": user}, "team": {"id": "T1"}, "channel": {"id": message["channel"]}}
        click = {"type": "block_actions", "message": message, "actions": [button]}
        self.deliver("interactive", click | about)

    def posted(self):
        return self.posts.get(timeout=WAIT)

    def call(self, method, token, given):
        """The reply's fields, or the name of an error."""
        if token != (APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN):
            return "invalid_auth"
        family = method.partition(".")[0]
        needed = f"{KINDS[given['channel'][0]]}:read" if family == "conversations" else None
        if (needed := NEEDS.get(family, needed)) and needed not in SCOPES:
            return "missing_scope"
        if failure := self.failures.pop(method, None):
            return failure
        match method:
            case "auth.test":
                return {"user_id": BOT, "bot_id": "B1", "team_id": "T1"}
            case "apps.connections.open":
                return {"url": f"ws://127.0.0.1:{self.sockets.socket.getsockname()[1]}/link?a=1"}
            case "conversations.info":
                flags = self.channels.get(given["channel"], {})
                return "channel_not_found" if flags is None else {"channel": flags}
            case "users.info":
                return {"user": self.users.get(given["user"], {})}
            case "reactions.add" | "reactions.remove":
                return {}
            case "chat.postMessage" | "chat.postEphemeral":
                if fault := fault_in(given):
                    return fault
                self.posts.put(given | {"method": method})
                return {"ts": f"{next(self.numbers)}.000100"}
        return "unknown_method"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0))
        is_json = "json" in self.headers.get("Content-Type", "")
        given = json.loads(body) if is_json else dict(parse_qsl(body.decode() or url.query))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        reply = self.server.call(url.path.removeprefix("/api/"), token, given)
        self.send_response(429 if reply == "ratelimited" else 200)
        self.send_header("Retry-After", "0")
        self.end_headers()
        whole = {"ok": False, "error": reply} if isinstance(reply, str) else {"ok": True, **reply}
        self.wfile.write(json.dumps(whole).encode())


@contextmanager
def slack_server():
    with Slack() as server, server.sockets:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        threading.Thread(target=server.sockets.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
