"""The one place that assembles the running app."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from typing import Any

import httpx
from fastapi import APIRouter, FastAPI, Request
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware

from docshell.config.loading import Config
from docshell.server.discovery import open_site, open_tokens, site_id
from docshell.server.worker import SyncWorker, kept_current
from fsserver.http import admin, api
from fsserver.http.failures import handle_failures
from fsserver.http.gate import MAX_BODY, VISITOR, Gate
from fsserver.http.metrics import Meter, Metrics
from fsserver.reads import Reads
from fsserver.site import LiveSite


def build_app(config: Config, *, sync: bool = True, worker: SyncWorker | None = None) -> FastAPI:
    """Everything that `docshell serve` serves. Without `sync`, it may be given a `worker`."""
    from agent.chat import routes as chat_routes
    from agent.chat.service import Chat
    from docshell.insights import gaps
    from docshell.server import proxy
    from fsserver.http import mcp
    from ui import routes as ui_routes

    if config.server.docs_url:
        app = _gated_app(config, None)
        docs = httpx.AsyncClient(base_url=config.server.docs_url, timeout=60)
    else:
        app = build_docs_app(config, SyncWorker.of(config) if sync else worker)
        app.include_router(mcp.routes(app.state.reads))
        transport = httpx.ASGITransport(app, raise_app_exceptions=False)
        docs = httpx.AsyncClient(transport=transport, base_url="http://localhost")
    chat = Chat(config, docs, app.state.tokens.issue, config.data)
    app.state.chat = chat

    @asynccontextmanager
    async def chatting(_: FastAPI) -> AsyncIterator[None]:
        async with docs, chat:
            yield

    app.include_router(APIRouter(lifespan=chatting))
    app.include_router(chat_routes.routes(chat))
    app.include_router(ui_routes.routes(config.ui, config.server.origins))
    if config.server.docs_url:
        app.include_router(proxy.routes(docs, app.state.tokens))
    else:
        app.include_router(gaps.routes(app.state.site, chat))
    return app


def build_docs_app(config: Config, worker: SyncWorker | None = None) -> FastAPI:
    """The shell, search and pages alone."""
    site = open_site(config)
    app = _gated_app(config, site)
    app.state.reads = Reads(site)

    @asynccontextmanager
    async def serving(_: FastAPI) -> AsyncIterator[None]:
        stack = ExitStack()
        stack.enter_context(kept_current(config, site, worker))
        try:
            yield
        finally:
            await asyncio.to_thread(stack.close)

    # An included router would match each request twice.
    app.router.routes[:0] = api.routes(app.state.reads).routes
    app.include_router(admin.routes(site, worker.start_sync if worker else None))
    app.include_router(APIRouter(lifespan=serving))
    return app


def _gated_app(config: Config, site: LiveSite | None) -> FastAPI:
    app = FastAPI(title="docshell", openapi_url=None)
    app.state.site, app.state.tokens = site, open_tokens(config)
    metrics, identity = Metrics(site), site_id(config)
    handle_failures(app)
    # The last one added is the first that a request meets.
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY)
    app.add_middleware(Gate, tokens=app.state.tokens, settings=config.server)
    if config.server.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=config.server.origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=[VISITOR],
        )
    app.add_middleware(Meter, metrics=metrics)
    app.add_api_route("/metrics", metrics.export)

    @app.get("/me")
    async def me(request: Request) -> dict[str, Any]:
        caller = request.state.caller
        return {**vars(caller), "groups": sorted(caller.groups), "site": identity}

    return app
