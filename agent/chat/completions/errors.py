"""Failures under /v1 in OpenAI's shape, also those of the gate, which come before any route."""

import json
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.chat.completions.replies import OpenAiFailure, OpenAiFault

CODES = {401: "invalid_api_key", 413: "context_length_exceeded", 429: "rate_limit_exceeded"}
NO_SUCH_MODEL = "There is no such model."


def error_body(status: int, message: str) -> dict[str, Any]:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    code = "model_not_found" if message.startswith(NO_SUCH_MODEL) else CODES.get(status)
    return OpenAiFailure(error=OpenAiFault(message=message, type=kind, code=code)).model_dump()


class OpenAiErrors:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        held: Message | None = None
        body = b""

        async def reshape(message: Message) -> None:
            nonlocal held, body
            # The path is read only now, when the gate has taken the site's sub-path off it.
            if message["type"] == "http.response.start" and message["status"] >= 400:
                route = scope["path"].removeprefix(scope.get("root_path", ""))
                held = message if route.startswith("/v1/") else None
            if not held:
                await send(message)
            elif message is not held:
                body += message.get("body", b"")
                if not message.get("more_body"):
                    await _send_reshaped(held, body, send)

        await self.app(scope, receive, reshape)


async def _send_reshaped(start: Message, body: bytes, send: Send) -> None:
    status = 400 if start["status"] == 422 else start["status"]
    try:
        said = json.loads(body)
    except ValueError:
        said = {"detail": body.decode(errors="replace")}
    # What an agent passes on from the docs server has this shape already.
    body = json.dumps(error_body(status, said["detail"]) if "detail" in said else said).encode()
    headers = MutableHeaders(scope=start)
    headers.update({"content-type": "application/json", "content-length": str(len(body))})
    await send({**start, "status": status})
    await send({"type": "http.response.body", "body": body})
