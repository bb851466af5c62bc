"""Everything that `docshell serve` serves: the docs, and MCP, the chat and the pages on top."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import httpx
from fastapi import APIRouter, FastAPI
from starlette.middleware import Middleware

from agent.chat import routes as chat_routes
from agent.chat.completions import routes as completion_routes
from agent.chat.completions.errors import OpenAiErrors
from agent.chat.service import Chat
from docshell.config.loading import Config
from docshell.insights.asked import routes as asked_routes
from docshell.insights.asked.usage import TodaysQuestions
from docshell.insights.gaps import routes as gap_routes
from docshell.server.deferred import deferred
from docshell.server.docs_app import build_docs_app, gated_app
from docshell.server.no_public_page import NoPublicPage
from docshell.server.openapi import document
from docshell.server.proxy import DocsProxy
from docshell.server.worker import SyncWorker
from fsserver.http import sign_in
from ui import routes as ui_routes


def build_app(config: Config, *, sync: bool = True, worker: SyncWorker | None = None) -> FastAPI:
    """With `sync`, the app makes its own sync worker. Without, it uses `worker` if given one."""
    if config.server.docs_url:
        app = gated_app(config, None)
        docs = httpx.AsyncClient(base_url=config.server.docs_url, timeout=60)
    else:
        app = build_docs_app(config, SyncWorker.of(config) if sync else worker)
        transport = httpx.ASGITransport(app, raise_app_exceptions=False)
        docs = httpx.AsyncClient(transport=transport, base_url="http://localhost")
    chat = Chat(config, docs, app.state.tokens.issue, config.data, app.state.allowance)
    app.state.chat = chat
    _report_failures(app, chat)
    if not config.server.docs_url:
        for path, build in ("/mcp", _mcp_routes), ("/admin/gaps/docs/{step}", _gap_docs_routes):
            app.include_router(deferred(path, partial(chat.loader.run, build, app, config)))
    # Appended, so that it runs after the gate has named the caller.
    app.user_middleware.append(Middleware(NoPublicPage, docs, config.auth))
    if config.server.docs_url:
        app.add_exception_handler(404, DocsProxy(docs, app.state.tokens).on_not_found)

    @asynccontextmanager
    async def chatting(_: FastAPI) -> AsyncIterator[None]:
        async with docs, chat:
            yield

    app.include_router(APIRouter(lifespan=chatting))
    app.include_router(sign_in.routes(app.state.tokens, app.state.revocations))
    app.include_router(chat_routes.routes(chat))
    app.include_router(asked_routes.routes(chat, app.state.allowance))
    app.state.metrics.registry.register(TodaysQuestions(chat.database))
    app.include_router(gap_routes.routes(chat, config.data, docs, app.state.tokens))
    app.include_router(completion_routes.routes(chat))
    app.add_middleware(OpenAiErrors)
    app.include_router(ui_routes.routes(config.ui, config.server.origins))
    if not config.server.docs_url:
        document.add_route(app)
    return app


def _mcp_routes(app: FastAPI, config: Config) -> APIRouter:
    from fsserver.http import mcp

    return mcp.routes(app.state.reads, config.ui.name)


def _gap_docs_routes(app: FastAPI, config: Config) -> APIRouter:
    from docshell.insights.gaps import docs_routes

    return docs_routes.routes(app.state.site, config.sources, config.data / "sources")


def _report_failures(app: FastAPI, chat: Chat) -> None:
    app.state.warners.append(chat.warnings)
    metrics, models = app.state.metrics, chat.model_health
    metrics.watch("models_failing", "1 from a failure until a model answers", models.is_failing)
    metrics.watch("model_failures", "Questions that no model answered", lambda: models.failures)
    metrics.watch(
        "conversations_failing",
        "1 while conversations cannot be kept",
        lambda: bool(chat.database.failure),
    )
