"""The installed Firefox, driven over WebDriver BiDi. Playwright can drive only its own build."""

import json
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.support.site import eventually
from tests.ui.browser import program

ENTER = "\ue007"


class FirefoxTab:
    def __init__(self, socket):
        self._socket, self.faults = socket, []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._context = self._call("browsingContext.create", type="tab")["context"]
        self.do("setViewport", viewport={"width": 1200, "height": 700})

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(90)))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.faults.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def do(self, command, **params):
        return self._call(f"browsingContext.{command}", context=self._context, **params)

    def evaluate(self, expression):
        target = {"context": self._context}
        reply = self._call(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert reply["type"] == "success", reply
        return reply["result"]

    def find(self, selector, text=""):
        """Waits for a visible element that has the text."""
        search = f"""[...document.querySelectorAll({json.dumps(selector)})].find(
            (one) => one.checkVisibility() && one.textContent.includes({json.dumps(text)}))"""
        return {"sharedId": eventually(lambda: self.evaluate(search).get("sharedId"))}

    def _perform(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._call("input.performActions", context=self._context, actions=[source])

    def click(self, selector, text=""):
        origin = {"type": "element", "element": self.find(selector, text)}
        presses = [{"type": step, "button": 0} for step in ("pointerDown", "pointerUp")]
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        self._perform("pointer", [move, *presses])

    def type(self, text):
        steps = "keyDown", "keyUp"
        self._perform("key", [{"type": step, "value": key} for key in text for step in steps])


@contextmanager
def firefox(profile):
    # Without names, Firefox cannot call home. The tests' servers have an address.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);\n')
    flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    command = [program("firefox-esr", "firefox"), *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            file = profile / "WebDriverBiDiServer.json"
            port = json.loads(eventually(lambda: file.exists() and file.read_text()))["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as socket:
                yield FirefoxTab(socket)
        finally:
            process.terminate()
