"""FastAPI's description of the routes, completed with what their signatures do not say."""

import asyncio
from collections.abc import Sequence
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter
from starlette.routing import BaseRoute

from agent.chat.completions.replies import ChatCompletion, OpenAiFailure
from agent.chat.completions.request import CompletionBody
from agent.chat.routes import Feedback, QueryBody
from docshell.server.openapi import replies

JSON, EVENTS = "application/json", "text/event-stream"
BODIES = {
    "POST /query": QueryBody,
    "POST /feedback": Feedback,
    "POST /v1/chat/completions": CompletionBody,
    "POST /mcp": replies.McpMessage,
}
REPLIES: dict[str, dict[int, list[Any]]] = {
    "POST /exec": {200: [replies.CommandOutput]},
    "POST /search": {200: [replies.SearchReceipt]},
    "GET /pages": {200: [replies.PageList]},
    "GET /page": {200: [replies.WholePage]},
    "GET /pages/{path}": {200: ["text/markdown"]},
    "GET /locate": {200: [replies.PageEntry]},
    "GET /llms.txt": {200: ["text/plain"]},
    "GET /health": {200: [replies.Health]},
    "GET /metrics": {200: ["text/plain"]},
    "POST /mcp": {200: [replies.McpMessage], 202: []},
    "GET /me": {200: [replies.AboutCaller]},
    "GET /login": {302: []},
    "GET /.well-known/oauth-protected-resource": {200: [replies.ResourceMetadata]},
    "GET /chat": {200: [replies.AboutChat]},
    "POST /query": {200: [replies.QueryReply, EVENTS], 202: [replies.AnswerIds]},
    "GET /answers/{id}/receipt": {200: [replies.AnswerReceipt]},
    "GET /answers/{id}/events": {200: [EVENTS]},
    "GET /conversations": {200: [list[replies.ListedConversation]]},
    "GET /conversations/{id}": {200: [replies.WholeConversation]},
    "PUT /conversations/{id}/share": {200: [replies.ShareLink]},
    "GET /shared/{id}": {200: [replies.SharedConversation]},
    "POST /feedback": {200: [replies.SavedVote]},
    "POST /v1/chat/completions": {200: [ChatCompletion, EVENTS]},
}
"""By status: the types of a reply in JSON, and the media types of one in text."""

Document = dict[str, Any]


def add_route(app: FastAPI) -> None:
    """Call it once the app has its other routes. An agent that runs apart passes the request on."""
    described = cache(partial(describe, list(app.routes)))
    # `langgraph dev` merges this with its own description.
    app.openapi = described  # type: ignore[method-assign]

    @app.get("/openapi.json", include_in_schema=False)
    async def openapi(request: Request) -> Document:
        servers = [{"url": str(request.base_url).rstrip("/")}]
        return await asyncio.to_thread(described) | {"servers": servers}


def describe(routes: Sequence[BaseRoute]) -> Document:
    document = get_openapi(title="docshell", version=version("docshell"), routes=routes)
    # MCP's library brings a route that is not FastAPI's.
    document["paths"]["/mcp"] = {"post": {"operationId": "mcp", "responses": {}}}
    schemas = document["components"]["schemas"]
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            _complete(operation, f"{method.upper()} {path}", schemas)
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return document | {"security": [{}, {"token": []}]}


def _complete(operation: Document, route: str, schemas: Document) -> None:
    def content(*forms: Any) -> Document:
        return dict(_media(form, schemas) for form in forms)

    if route in BODIES:
        operation["requestBody"] = {"required": True, "content": content(BODIES[route])}
    if route in REPLIES:
        operation["responses"] = {
            str(status): {"description": "Success"}
            | ({"content": content(*forms)} if forms else {})
            for status, forms in REPLIES[route].items()
        }
    # An invalid request gets one line, like any other failure, and not FastAPI's list.
    operation["responses"].pop("422", None)
    failure = OpenAiFailure if " /v1/" in route else replies.Failure
    operation["responses"]["default"] = {"description": "Failure", "content": content(failure)}
    if " /admin/" in route:
        operation |= {"tags": ["admin"], "security": [{"token": []}]}


def _media(form: Any, schemas: Document) -> tuple[str, Document]:
    """Adds the named types that it uses to `schemas`."""
    if isinstance(form, str):
        return form, {"schema": {"type": "string"}}
    # As a list's items, a model too is named, and not written out in place.
    listed = TypeAdapter(list[form]).json_schema(ref_template="#/components/schemas/{model}")
    schemas |= listed["$defs"]
    return JSON, {"schema": listed["items"]}
