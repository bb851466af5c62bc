"""Trying the links that lead out of the docs, without being a burden to their hosts."""

import ipaddress
import socket
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, NamedTuple

import httpx
from markdown_it import MarkdownIt
from protego import Protego

from ingest.render.rendering import Rendering
from ingest.sources.download import AGENT
from store.status import Finding, Place

HOSTS_AT_ONCE = 8
PAUSE_SECONDS = 0.5
"""Between two links of one host."""
TIMEOUT_SECONDS = 10
TOTAL_SECONDS = 300
MAX_REDIRECTS = 5
MAX_ROBOTS_BYTES = 500_000
GONE = (404, 410)
NEVER_TRIED = "it leads to an address that is never tried"
WRAPPERS = tuple(map(ipaddress.ip_network, ("::ffff:0:0/96", "64:ff9b::/96")))
SAMPLE_DOMAINS = (
    *(".localhost", ".local", ".test", ".invalid", ".example"),
    *(".example.com", ".example.org", ".example.net"),
)


class LinkTrial(NamedTuple):
    """Of one link. One that works has no `detail`."""

    detail: str = ""
    is_dead: bool = False


TOO_MANY = LinkTrial("its host asked for fewer requests")
OUT_OF_TIME = LinkTrial(f"not tried within {TOTAL_SECONDS} seconds")


class NotTried(ValueError):
    """The host has an address that whoever writes the docs must not make this machine ask."""


def try_outside_links(rendering: Rendering, private: bool = False) -> list[Finding]:
    """With `private`, also those to this machine and to its own networks."""
    paths = outside_links(rendering)
    by_host = defaultdict(list)
    for url in paths:
        by_host[url.host].append(url)
    deadline = time.monotonic() + TOTAL_SECONDS
    with ThreadPoolExecutor(HOSTS_AT_ONCE) as pool:
        hosts = list(pool.map(lambda urls: [*_try_host(urls, deadline, private)], by_host.values()))
    dead: list[Place] = []
    unknown: list[Place] = []
    for url, trial in (each for trials in hosts for each in trials if each[1].detail):
        places = (Place(path, f"{url} ({trial.detail})") for path in paths[url])
        (dead if trial.is_dead else unknown).extend(places)
    title = "Outside links that could not be tried"
    return [
        Finding.of("dead-link", "warning", "Dead outside links", "Correct or remove them.", dead),
        Finding.of("untried-link", "note", title, "Open them in a browser.", unknown),
    ]


def outside_links(rendering: Rendering) -> dict[httpx.URL, set[str]]:
    """The paths of the pages that link to each address. One in code is no link."""
    parser, paths = MarkdownIt("commonmark").enable("table"), defaultdict(set)
    for path, page in rendering.pages.items():
        text = "".join(rendering.chunks[id].text for id in page.chunks if id in rendering.chunks)
        tokens = (token for block in parser.parse(text) for token in block.children or ())
        for token in (token for token in tokens if token.type == "link_open"):
            with suppress(httpx.InvalidURL, ValueError):
                if _may_try(url := httpx.URL(str(token.attrs["href"]).partition("#")[0])):
                    paths[url].add(path)
    return paths


def _may_try(url: httpx.URL) -> bool:
    """Docs link to made-up hosts, and to those that mean the reader's own machine."""
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        return False
    return not f".{url.host.rstrip('.')}".endswith(SAMPLE_DOMAINS)


def is_public(address: str) -> bool:
    parsed = _unwrapped(address)
    return parsed.is_global and not (parsed.is_multicast or getattr(parsed, "is_site_local", False))


def _unwrapped(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """An IPv6 address may stand for one of IPv4."""
    parsed = ipaddress.ip_address(address)
    if parsed.version == 6 and any(parsed in network for network in WRAPPERS):
        return ipaddress.IPv4Address(parsed.packed[-4:])
    return parsed


def _check(address: str, private: bool) -> None:
    if (parsed := _unwrapped(address)).is_link_local or parsed.is_unspecified:
        raise NotTried(NEVER_TRIED)
    if not (private or is_public(address)):
        raise NotTried("it leads to a private address, which only --private-links tries")


def _addresses(url: httpx.URL) -> list[str]:
    """Empty if the name is not known here. A proxy may know it."""
    with suppress(OSError):
        return [str(found[4][0]) for found in socket.getaddrinfo(url.raw_host, None)]
    return []


def _guard(request: httpx.Request, private: bool) -> None:
    """Runs before every request, so also for robots.txt and after a redirect."""
    for address in _addresses(request.url):
        _check(address, private)
    is_direct = False

    def trace(event: str, info: dict[str, Any]) -> None:
        # The name is looked up once more to connect, and may then give another address.
        nonlocal is_direct
        if event == "connection.connect_tcp.started":
            is_direct = info["host"] == request.url.raw_host.decode()
        elif event == "connection.connect_tcp.complete" and is_direct:
            with ExitStack() as unless_allowed:
                unless_allowed.callback(info["return_value"].close)
                _check(info["return_value"].get_extra_info("server_addr")[0], private)
                unless_allowed.pop_all()

    request.extensions["trace"] = trace


def _try_host(
    urls: list[httpx.URL], deadline: float, private: bool
) -> Iterator[tuple[httpx.URL, LinkTrial]]:
    robots: dict[httpx.URL, Protego] = {}
    trial = LinkTrial()
    with httpx.Client(
        headers={"User-Agent": AGENT},
        timeout=TIMEOUT_SECONDS,
        event_hooks={"request": [partial(_guard, private=private)]},
    ) as client:
        for url in urls:
            if time.monotonic() > deadline:
                trial = OUT_OF_TIME
            elif trial != TOO_MANY:
                if (rules := url.join("/robots.txt")) not in robots:
                    robots[rules] = _robots(client, rules)
                is_allowed = robots[rules].can_fetch(str(url), AGENT)
                trial = _try(client, url) if is_allowed else LinkTrial("robots.txt forbids it")
            yield url, trial


def _robots(client: httpx.Client, url: httpx.URL) -> Protego:
    text, deadline = b"", time.monotonic() + TIMEOUT_SECONDS
    plain = {"Accept-Encoding": "identity"}
    with suppress(httpx.HTTPError, ValueError), client.stream("GET", url, headers=plain) as reply:
        for part in reply.iter_raw() if reply.is_success else ():
            if len(text := text + part) > MAX_ROBOTS_BYTES or time.monotonic() > deadline:
                break
    return Protego.parse(text.decode("utf-8-sig", "replace"))


def _try(client: httpx.Client, url: httpx.URL) -> LinkTrial:
    """Many servers answer HEAD wrongly, so this asks with GET and reads no body."""
    for _ in range(MAX_REDIRECTS + 1):
        time.sleep(PAUSE_SECONDS)
        try:
            with client.stream("GET", url) as reply:
                status, further = reply.status_code, reply.next_request
        except httpx.ConnectError as error:
            # A private address may well answer on the reader's own network.
            return LinkTrial(f"no connection: {error}", all(map(is_public, _addresses(url))))
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            return LinkTrial(str(error) or type(error).__name__)
        if status == 429:
            return TOO_MANY
        if not further:
            return LinkTrial(f"HTTP {status}", status in GONE) if status >= 400 else LinkTrial()
        if not _may_try(url := further.url):
            return LinkTrial(NEVER_TRIED)
    return LinkTrial(f"more than {MAX_REDIRECTS} redirects")
