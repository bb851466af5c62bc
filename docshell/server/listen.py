"""An app on a socket."""

import asyncio
import errno
import socket

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from docshell.limits.arrival import BODY_BYTES_A_SECOND, REQUEST_SECONDS
from store.errors import DocshellError

HEAD_BYTES = 256 * 1024
TIMED_OUT = b"HTTP/1.1 408 Request Timeout\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise DocshellError(f"Port {port} is in use. Choose another with --port.") from None
        fix = "Check --host and --port."
        raise DocshellError(f"Cannot listen on {host}:{port}: {error.strerror}. {fix}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    """Where this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class TimedRequests(HttpToolsProtocol):
    """Ends a connection whose request does not arrive. uvicorn alone waits for ever."""

    _timer: asyncio.TimerHandle | None = None
    _part: str | None = None
    """Which part of a request is arriving: "head", "body" or none."""
    _head_bytes = _body_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        # Even a blank line, which begins no request, cancels uvicorn's timer for idle connections.
        self._start_timer()
        was_in_head = self._part == "head"
        super().data_received(data)
        self._head_bytes += len(data) if was_in_head and self._part == "head" else 0
        if self._head_bytes > HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's headers are too large.")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._part = "head"
        self._start_timer()

    def on_headers_complete(self) -> None:
        self._part, self._head_bytes = "body", 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._body_bytes += len(body)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._part, self._body_bytes = None, 0
        self._stop_timer()
        super().on_message_complete()

    def _start_timer(self, seconds: float | None = None) -> None:
        if not self._timer:
            self._timer = self.loop.call_later(seconds or REQUEST_SECONDS, self._time_is_up)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def _time_is_up(self) -> None:
        self._timer = None
        earned, self._body_bytes = self._body_bytes // BODY_BYTES_A_SECOND, 0
        answering = self.cycle is not None and not self.cycle.response_complete
        if self.flow.read_paused or (answering and self._part != "body"):
            # The wait is the server's: it is still busy with what came before.
            self._start_timer()
        elif earned:
            self._start_timer(earned)
        else:
            if self._part == "head" or (answering and not self.cycle.response_started):
                self.transport.write(TIMED_OUT)
            self.transport.close()


def http_server(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            http=TimedRequests,
            ws="none",
            lifespan="on",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=5,
        )
    )
