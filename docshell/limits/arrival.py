"""How long a request may take to arrive, and as much of that limit as an app can enforce."""

import asyncio
import time

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

REQUEST_SECONDS = 15.0
"""For a request to arrive whole. Each `BODY_BYTES_A_SECOND` of its body adds a second."""
BODY_BYTES_A_SECOND = 16_384
TOO_SLOW = {"detail": "The request's body was sent too slowly."}


class TimedBodies:
    """Ends a request whose body stalls. An app never learns of one whose headers do."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        is_arriving = headers.get("content-length", "0") != "0" or "transfer-encoding" in headers
        if not is_arriving:
            await self.app(scope, receive, send)
            return
        seconds, has_answered, has_stalled = REQUEST_SECONDS, False, False

        async def timed_receive() -> Message:
            nonlocal seconds, is_arriving, has_stalled
            if not is_arriving:
                return await receive()
            started = time.monotonic()
            try:
                message = await asyncio.wait_for(receive(), seconds)
            except TimeoutError:
                has_stalled = True
                if not has_answered:
                    await JSONResponse(TOO_SLOW, 408, {"Connection": "close"})(scope, receive, send)
                return {"type": "http.disconnect"}
            # Only the time spent waiting for the client counts against it.
            seconds -= time.monotonic() - started
            seconds += len(message.get("body", b"")) / BODY_BYTES_A_SECOND
            is_arriving = message.get("more_body", False)
            return message

        async def closing_send(message: Message) -> None:
            nonlocal has_answered
            if has_stalled and not has_answered:
                return
            if message["type"] == "http.response.start" and is_arriving:
                # Nobody will read the rest, and the server would wait for it without end.
                message["headers"] = list(message.get("headers", ()))
                MutableHeaders(scope=message)["connection"] = "close"
            has_answered = True
            await send(message)

        try:
            await self.app(scope, timed_receive, closing_send)
        except ClientDisconnect:
            if not has_stalled:
                raise
