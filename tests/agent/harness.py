"""The real app on a loopback port in this process, over pages that a test can swap."""

import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, replace

import httpx

from docshell.config.loading import load_config
from docshell.server.app import build_app
from docshell.server.listen import address, http_server, listen
from store.chunk import digest
from tests.support.site import eventually
from tests.support.snapshots import make_snapshot

GUIDE = """# Guide

Widgets are made of brass.

## Install

Run the installer twice.
See [the forge](https://forge.test/start) and [limits](/limits.md).

## Colours

Every widget is green.
"""
PAGES = {
    "/guide.md": GUIDE,
    "/limits.md": "# Limits\n\nA crate holds forty sprockets.\n",
    "/local (old)/a b.md": "# Local\n\nGaskets have no public address.\n",
    "/internal/pay.md": "# Pay\n\nThe bonus is nine doubloons.\n",
}
ACCESS = {"/internal/pay.md": ["staff"]}
SITE = "https://docs.test"
GREEN = "Every widget is green."


def snapshot(pages=PAGES, access=ACCESS):
    made = make_snapshot(pages, access)
    public = tuple(
        page if page.path.startswith("/local") else replace(page, url=SITE + page.path[:-3])
        for page in made.pages
    )
    return replace(made, pages=public, revision=digest(made.revision, str(access)))


def said(reply):
    """The answer without the markers of its citations."""
    return re.sub(r" \[\d+\]\(\S+?\)(?=[. \n]|$)", "", reply["answer"])


def events(lines):
    name = None
    for line in lines:
        if line.startswith("event: "):
            name = line[7:]
        elif line.startswith("data: "):
            yield name, json.loads(line[6:])


@dataclass
class Running:
    app: object
    client: httpx.Client
    streamed: bool = False

    def publish(self, pages=PAGES, access=ACCESS):
        self.app.state.site.serve(snapshot(pages, access))

    def headers(self, *groups, user="ann", admin=False):
        return {"Authorization": f"Bearer {self.app.state.tokens.issue(user, groups, admin)}"}

    @contextmanager
    def stream(self, message, after=None, headers=None):
        body = {"message": message, "session_id": after and after["session_id"]}
        headers = {"Accept": "text/event-stream", **(headers or {})}
        with self.client.stream("POST", "/query", json=body, headers=headers) as response:
            assert response.status_code == 200, response.read()
            yield events(response.iter_lines())

    def ask(self, message="Which colour is a widget?", after=None, headers=None, path=None):
        """The reply. If streamed, the text that a reader is left with must be its answer."""
        if not self.streamed:
            body = {"message": message, "session_id": after and after["session_id"], "path": path}
            response = self.client.post("/query", json=body, headers=headers)
            assert response.status_code == 200, response.text
            return response.json()
        with self.stream(message, after, headers) as stream:
            self.events = list(stream)
        shown = ""
        for name, data in self.events:
            shown = "" if name == "restart" else shown + data.get("text", "")
        assert self.events[-1][0] == "done", self.events[-1]
        assert shown == self.events[-1][1]["answer"]
        return self.events[-1][1]

    def receipt(self, reply, headers=None):
        return self.client.get(f"/answers/{reply['answer_id']}/receipt", headers=headers).json()


@contextmanager
def running(folder, toml="", streamed=False):
    (folder / "docshell.toml").write_text(toml)
    app = build_app(load_config(folder / "docshell.toml"), sync=False)
    server = http_server(app)
    with (
        listen("127.0.0.1", 0) as listener,
        httpx.Client(base_url=address(listener), timeout=60, verify=False) as client,
    ):
        site = Running(app, client, streamed)
        if app.state.site:
            site.publish()
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            eventually(lambda: server.started or not thread.is_alive())
            assert server.started
            yield site
        finally:
            client.close()
            server.should_exit = True
            thread.join()
