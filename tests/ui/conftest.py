"""One server and one browser for all of these tests.

They last for the package, not the session: Playwright keeps an event loop running on this thread.
"""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.models import model_server, search_then_cite
from tests.support.site import serve
from tests.ui.browser import PATIENCE_MS, chromium
from tests.ui.pages import pages


@pytest.fixture(scope="package")
def host(tmp_path_factory):
    """A team's own site. As `localhost` it is another site than the server, at 127.0.0.1."""

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *args):
            server.paths.append(self.path)

    folder = tmp_path_factory.mktemp("host")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.folder, server.paths = folder, []
        server.url = f"http://localhost:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="package")
def models():
    with model_server() as server:
        yield server


@pytest.fixture(scope="package")
def server(tmp_path_factory, models, host):
    toml = f"""site_url = "https://docs.example.com"
{models.toml}
{models.toml.replace("scripted", "spare")}
[access]
"/internal" = ["staff"]
[server]
origins = ["{host.url}"]
[chat]
questions_per_minute = 0
max_message = 500
[ui]
name = "Lantern <Docs>"
accent = "#fc0"
support_url = "https://help.example.com/new?from=docs&a=1"
"""
    with serve(tmp_path_factory.mktemp("site"), pages(host.url), toml) as site:
        yield site


@pytest.fixture
def site(server, models):
    models.script = search_then_cite
    return server


@pytest.fixture(scope="package")
def window():
    """One tab, since opening one costs more than most of the tests."""
    with chromium() as browser:
        page = browser.new_context(reduced_motion="reduce").new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.faults = []
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        page.on("console", lambda m: "Security Policy" in m.text and page.faults.append(m.text))
        yield page


@pytest.fixture
def tab(window):
    """A new visitor. Any uncaught error, or breach of the security policy, fails the test."""
    window.faults.clear()
    window.set_viewport_size({"width": 1024, "height": 640})
    window.emulate_media(color_scheme="light")
    yield window
    window.context.set_offline(False)
    window.unroute_all()
    window.evaluate("localStorage.clear(), sessionStorage.clear()")
    window.goto("about:blank")
    window.context.clear_cookies()
    assert window.faults == []


@pytest.fixture
def page(tab, site):
    tab.goto(site.url)
    tab.locator("#starters button").first.wait_for()
    return tab
