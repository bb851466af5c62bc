import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from docshell.insights import outside_links
from tests.ingest.render.support import render


@pytest.fixture
def host(monkeypatch):
    """Answers /404 with that status, /to/X with a redirect to /X, and /loop with one to itself."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            redirects = self.path.startswith(("/to/", "/loop"))
            self.send_response(302 if redirects else int(self.path.strip("/robts.x") or 200))
            self.send_header("Location", self.path.removeprefix("/to"))
            self.end_headers()
            if self.path == "/robots.txt":
                self.wfile.write(b"User-agent: *\nDisallow: /410\n")

        def log_message(self, *_):
            pass

    monkeypatch.setattr(outside_links, "PAUSE_SECONDS", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def tried(host, *paths):
    links = " ".join(f"[x]({host.url}{path})" for path in paths)
    findings = outside_links.try_outside_links(render({"a.md": links}), private=True)
    return [[each.detail.removeprefix(host.url) for each in found.places] for found in findings]


def test_only_what_is_surely_gone_is_dead(host):
    dead, unknown = tried(host, "/200", "/200#again", "/to/404", "/403", "/410", "/loop")
    assert dead == ["/to/404 (HTTP 404)"]
    assert unknown == [
        "/403 (HTTP 403)",
        "/410 (robots.txt forbids it)",
        "/loop (more than 5 redirects)",
    ]
    assert [host.asked.count(path) for path in ("/robots.txt", "/200", "/410")] == [1, 1, 0]


def test_host_that_asks_for_a_rest_gets_one(host):
    dead, unknown = tried(host, "/429", "/404")
    assert (dead, len(unknown), host.asked) == ([], 2, ["/robots.txt", "/429"])


def test_links_past_the_time_limit_are_named_as_untried(host, monkeypatch):
    monkeypatch.setattr(outside_links, "TOTAL_SECONDS", -1)
    assert tried(host, "/404") == [[], ["/404 (not tried within 300 seconds)"]]
    assert host.asked == []


def test_samples_code_and_logins_are_not_collected(host):
    login = host.url.replace("//", "//user:password@")
    content = f"[a](https://docs.example.com/) `[b]({host.url}/b)` [c]({login}/c) <{host.url}/d>"
    assert list(outside_links.outside_links(render({"a.md": content}))) == [f"{host.url}/d"]


def untried(*urls):
    content = " ".join(f"[x]({url})" for url in urls)
    dead, unknown = outside_links.try_outside_links(render({"a.md": content}))
    assert not dead.places
    return ["--private-links" in place.detail for place in unknown.places]


def test_this_machine_is_not_asked_however_it_is_spelt(host):
    names = "127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "[::ffff:127.0.0.1]"
    assert untried(*(f"http://{name}:{host.server_port}/404" for name in names)) == [True] * 5
    assert host.asked == []


def test_redirect_does_not_lead_to_a_private_address(host, monkeypatch):
    # The host counts as public until it has been asked for the link.
    monkeypatch.setattr(outside_links, "is_public", lambda _: "/to/404" not in host.asked)
    assert untried(f"{host.url}/to/404") == [True]
    assert host.asked == ["/robots.txt", "/to/404"]


def test_name_that_changes_its_address_is_sent_nothing(host, monkeypatch):
    real = socket.getaddrinfo
    monkeypatch.setattr(outside_links, "_addresses", lambda _: [])
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest: real("127.0.0.1", *rest))
    monkeypatch.setenv("no_proxy", "*")
    assert untried(f"http://docs.invalid-name:{host.server_port}/404") == [True]
    assert host.asked == []


def test_only_the_open_internet_is_public():
    closed = "10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 224.0.0.1 fd00::1 fec0::1 64:ff9b::a00:1"
    assert not any(map(outside_links.is_public, closed.split()))
    assert all(map(outside_links.is_public, ["93.184.216.34", "2606:2800::1"]))
