"""Polite, bounded downloads from one website."""

import hashlib
import threading
import time
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from ingest.access.markers import forbids
from ingest.sources.charset import as_utf8
from ingest.sources.limits import check_size
from store.files import replace_file

AGENT = "docshell"
MARKDOWN = "text/markdown, text/html;q=0.9, */*;q=0.8"
HTML = "text/html, */*;q=0.8"
CONCURRENCY = 8
ATTEMPTS = 3
MAX_REDIRECTS = 5
MAX_WAIT = 60.0
PAGE_SECONDS = 60.0
BACKOFF = 0.5
MAX_SITE_BYTES = 2_000_000_000
_GIVE_UP_AFTER = 3 * CONCURRENCY
_BUSY = (429, 502, 503, 504)


@dataclass(frozen=True)
class Copy:
    """A download, whose body is the file named `digest` in the cache."""

    url: str
    """Where the redirects ended."""
    digest: str
    media_type: str
    charset: str | None
    conditions: dict[str, str]
    """Headers that ask whether it has changed."""
    noindex: bool = False

    def body(self, folder: Path) -> bytes:
        body = (folder / self.digest).read_bytes()
        if self.charset not in (None, "utf-8") and self.media_type.startswith("text/"):
            # The header outranks a <meta> tag, and so does the byte order mark in its place.
            with suppress(LookupError, ValueError):
                return BOM_UTF8 + body.decode(self.charset).removeprefix("\ufeff").encode()
        return as_utf8(body) if "html" in self.media_type else body


Refusal = Callable[[httpx.URL], str]
"""Why a URL may not be asked for, if it may not."""


class DownloadError(Exception):
    def __init__(self, reason: str, status: int = 0, target: str = "") -> None:
        """`target` is where a redirect that was not followed leads."""
        super().__init__(reason)
        self.status, self.target = status, target

    @property
    def may_pass(self) -> bool:
        """Whether the site failed to answer, and so did not say that nothing is there."""
        return not (self.target or 300 <= self.status < 500) or self.status == 429


class _Busy(DownloadError):
    """Worth another attempt."""


class Downloader:
    """Thread-safe. When the site asks one thread to wait, all do."""

    def __init__(self, site: httpx.URL, folder: Path, last: dict[str, Copy]) -> None:
        """`last` has the copies of the last sync, by the URL that was asked for."""
        self.site, self.folder, self.last = site, folder, last
        self.address = site.copy_with(userinfo=b"", fragment=None)
        self._client = httpx.Client(
            auth=(site.username, site.password) if site.userinfo else None,
            headers={"User-Agent": AGENT},
            timeout=httpx.Timeout(20, connect=10),
        )
        self._lock = threading.Lock()
        self.delay = 0.0
        """The seconds from one request to the next, if robots.txt asks for any."""
        self._resume = self._next_turn = 0.0
        self._failures_in_a_row = 0
        self._bytes = 0

    def close(self) -> None:
        self._client.close()

    def on_site(self, url: httpx.URL) -> httpx.URL | None:
        """The URL as it is to be requested, or None if it belongs to another site."""
        site = self.site
        if url.scheme not in ("http", "https") or url.port != site.port:
            return None
        if url.host.removeprefix("www.") != site.host.removeprefix("www."):
            return None
        scheme = "https" if site.scheme == "https" else url.scheme
        return url.copy_with(scheme=scheme, userinfo=b"", fragment=None)

    def get(self, url: httpx.URL, accept: str = MARKDOWN, refusal: Refusal | None = None) -> Copy:
        """Download, or confirm that the last copy is current. Raises DownloadError."""
        last = self.last.get(str(url))
        # A 304 need not repeat the headers, so it would not show that a noindex has gone.
        if last and (last.noindex or not (self.folder / last.digest).exists()):
            last = None
        return self._request("GET", url, accept, refusal, last)

    def web_page_at(self, url: httpx.URL, refusal: Refusal) -> Copy | None:
        """Where a browser would end up, if at a page. Raises DownloadError if the site fails."""
        try:
            copy = self._request("HEAD", url, HTML, refusal, None)
        except DownloadError as error:
            if error.may_pass and error.status != 501:  # 501: it does not know HEAD
                raise
            return None
        return copy if copy.media_type == "text/html" else None

    def _request(
        self, method: str, url: httpx.URL, accept: str, refusal: Refusal | None, last: Copy | None
    ) -> Copy:
        attempt = 1
        while True:
            self._wait_for_turn()
            try:
                copy = self._follow(method, url, accept, refusal, last)
            except _Busy:
                if attempt == ATTEMPTS:
                    self._failures_in_a_row += 1
                    raise
                time.sleep(BACKOFF * attempt)
                attempt += 1
            else:
                self._failures_in_a_row = 0
                return copy

    def _wait_for_turn(self) -> None:
        if self._failures_in_a_row >= _GIVE_UP_AFTER:
            raise DownloadError("not tried, as the site has stopped answering")
        if self._bytes > MAX_SITE_BYTES:
            raise DownloadError(f"not tried, as this sync has read {MAX_SITE_BYTES / 1e9:g} GB")
        while (wait := self._resume - time.monotonic()) > 0:
            if wait > MAX_WAIT:
                raise DownloadError(f"the site asks for a pause of over {MAX_WAIT:g} s")
            time.sleep(wait)

    def _keep_distance(self) -> None:
        with self._lock:
            turn = max(self._next_turn, now := time.monotonic())
            self._next_turn = turn + self.delay
        time.sleep(turn - now)

    def _follow(
        self, method: str, url: httpx.URL, accept: str, refusal: Refusal | None, last: Copy | None
    ) -> Copy:
        for _ in range(MAX_REDIRECTS + 1):
            if refusal and (reason := refusal(url)):
                raise DownloadError(f"leads to {url}, which is {reason}", target=str(url))
            known = last if last and last.url == str(url) else None
            headers = {"Accept": accept} | (known.conditions if known else {})
            self._keep_distance()
            try:
                with self._client.stream(method, url, headers=headers) as reply:
                    if reply.status_code == 304 and known:
                        return replace(known, noindex=_is_noindex(reply.headers))
                    if reply.next_request is None:
                        return self._save(reply)
                    target = reply.next_request.url
            except httpx.TransportError as error:
                raise _Busy(str(error).rstrip(".") or type(error).__name__) from None
            except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
                raise DownloadError(getattr(error, "strerror", None) or str(error)) from None
            if not (allowed := self.on_site(target)):
                raise DownloadError(f"redirects to another site, {target}", target=str(target))
            url = allowed
        raise DownloadError("too many redirects", 302)

    def _save(self, reply: httpx.Response) -> Copy:
        status = reply.status_code
        if status != 200:
            reason = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
            if status not in _BUSY:
                raise DownloadError(reason, status)
            with self._lock:
                self._resume = max(self._resume, time.monotonic() + _retry_after(reply.headers))
            raise _Busy(reason, status)
        deadline = time.monotonic() + PAGE_SECONDS
        body = bytearray()
        for part in reply.iter_bytes():
            body += part
            check_size(len(body))
            if time.monotonic() > deadline:
                raise DownloadError(f"took over {PAGE_SECONDS:g} s")
        with self._lock:
            self._bytes += len(body)
        digest = keep(bytes(body), self.folder)
        media_type = reply.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        facts = reply.charset_encoding, _conditions(reply.headers), _is_noindex(reply.headers)
        return Copy(str(reply.url), digest, media_type, *facts)


def keep(body: bytes, folder: Path) -> str:
    """Returns the name of its file."""
    digest = hashlib.sha256(body).hexdigest()
    replace_file(folder / digest, body)
    return digest


def _conditions(headers: httpx.Headers) -> dict[str, str]:
    if (etag := headers.get("ETag")) and etag.isascii():
        return {"If-None-Match": etag}
    # A page served in the second it was written may change again under the same date.
    modified = headers.get("Last-Modified", "")
    if modified.isascii() and 0 < _seconds(modified) < _seconds(headers.get("Date", "")):
        return {"If-Modified-Since": modified}
    return {}


def _retry_after(headers: httpx.Headers) -> float:
    try:
        return Retry().parse_retry_after(headers.get("Retry-After", ""))
    except (InvalidHeader, ValueError, OverflowError):
        return 0


def _is_noindex(headers: httpx.Headers) -> bool:
    """A rule that follows the name of another robot is for that robot alone."""
    for value in headers.get_list("X-Robots-Tag"):
        robot = AGENT
        for rule in value.lower().split(","):
            name, colon, rest = map(str.strip, rule.partition(":"))
            if colon and not name.startswith(("max-", "unavailable_")):
                robot, rule = name, rest
            if robot in (AGENT, "*") and forbids(rule):
                return True
    return False


def _seconds(date: str) -> float:
    """An HTTP date since the epoch, or 0."""
    try:
        moment = parsedate_to_datetime(date)
    except (ValueError, OverflowError):
        return 0
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
