"""Polite, bounded downloads from one website."""

import hashlib
import threading
import time
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx

from ingest.sources.limits import check_size
from store.files import replace_file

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


class DownloadError(Exception):
    def __init__(self, reason: str, status: int = 0) -> None:
        super().__init__(reason)
        self.status = status


class _Busy(DownloadError):
    """Worth another attempt."""


class Downloader:
    """Thread-safe. When the site asks one thread to wait, all do."""

    def __init__(self, site: httpx.URL, folder: Path, last: dict[str, Copy]) -> None:
        """`last` has the copies of the last sync, by the URL that was asked for."""
        self.site, self.folder, self.last = site, folder, last
        self._client = httpx.Client(
            auth=(site.username, site.password) if site.userinfo else None,
            headers={
                "User-Agent": "docshell",
                "Accept": "text/markdown, text/html;q=0.9, */*;q=0.8",
            },
            timeout=httpx.Timeout(20, connect=10),
        )
        self._lock = threading.Lock()
        self._resume = 0.0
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

    def get(self, url: httpx.URL) -> Copy:
        """Download, or confirm that the last copy is current. Raises DownloadError."""
        last = self.last.get(str(url))
        if last and not (self.folder / last.digest).exists():
            last = None
        attempt = 1
        while True:
            self._wait_for_turn()
            try:
                copy = self._follow(url, last)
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

    def _follow(self, url: httpx.URL, last: Copy | None) -> Copy:
        for _ in range(MAX_REDIRECTS + 1):
            known = last if last and last.url == str(url) else None
            conditions = known.conditions if known else {}
            try:
                with self._client.stream("GET", url, headers=conditions) as reply:
                    if reply.status_code == 304 and known:
                        return known
                    if reply.next_request is None:
                        return self._save(reply)
                    target = reply.next_request.url
            except httpx.TransportError as error:
                raise _Busy(str(error).rstrip(".") or type(error).__name__) from None
            except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
                raise DownloadError(getattr(error, "strerror", None) or str(error)) from None
            if not (allowed := self.on_site(target)):
                raise DownloadError(f"redirects to another site, {target}")
            url = allowed
        raise DownloadError("too many redirects")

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
        digest = hashlib.sha256(body).hexdigest()
        with self._lock:
            self._bytes += len(body)
        replace_file(self.folder / digest, bytes(body))
        media_type = reply.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        return Copy(
            str(reply.url), digest, media_type, reply.charset_encoding, _conditions(reply.headers)
        )


def _conditions(headers: httpx.Headers) -> dict[str, str]:
    if (etag := headers.get("ETag")) and etag.isascii():
        return {"If-None-Match": etag}
    # A page served in the second it was written may change again under the same date.
    modified = headers.get("Last-Modified", "")
    if modified.isascii() and 0 < _seconds(modified) < _seconds(headers.get("Date", "")):
        return {"If-Modified-Since": modified}
    return {}


def _retry_after(headers: httpx.Headers) -> float:
    value = headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    return _seconds(value) - (_seconds(headers.get("Date", "")) or time.time())


def _seconds(date: str) -> float:
    """An HTTP date since the epoch, or 0."""
    try:
        moment = parsedate_to_datetime(date)
    except (ValueError, OverflowError):
        return 0
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
