"""The entry point that `langgraph.json` names: all of `docshell serve`, beside LangGraph's API.

That file empties LANGSMITH_CONTROL_PLANE_API_KEY, or LangGraph would turn tracing on for any key.
"""

import logging
import os
import threading
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from fastapi import APIRouter, FastAPI
from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from agent.chat.langgraph_server import STUDIO, authorization, graph_for
from agent.errors import ChatError
from docshell.config.loading import Config, load_config
from docshell.limits.arrival import TimedBodies
from docshell.server.announce import announce
from docshell.server.app import build_app
from docshell.server.discovery import noted
from docshell.server.docs_app import off_loop
from fsserver.http.gate import route_of
from store.errors import DocshellError

log = logging.getLogger(__name__)


class UncheckedRoutes:
    """Closes the routes with which LangGraph lets anybody read any thread, erase all, or deploy."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = scope["type"] == "http" and route_of(scope).startswith(("/internal/", "/deploy"))
        app = JSONResponse({"detail": "Not Found"}, 404) if refused else self.app
        await app(scope, receive, send)


def _build() -> FastAPI:
    config = load_config()
    server = config.server.model_copy(update={"origins": (*config.server.origins, STUDIO)})
    config = config.model_copy(update={"server": server})
    app = build_app(config)
    # Appended, so that it runs after the gate.
    app.user_middleware.append(Middleware(UncheckedRoutes))
    app.add_middleware(TimedBodies)

    @asynccontextmanager
    async def announced(_: FastAPI) -> AsyncIterator[None]:
        url = os.environ["LANGGRAPH_API_URL"]
        async with off_loop(noted(config, url)):
            # LangGraph warns of a graph that is slow to load, so it is loaded before the first run.
            await app.state.chat.assistant()
            threading.Thread(target=_announce, args=(app, config, url), daemon=True).start()
            yield

    app.include_router(APIRouter(lifespan=announced))
    return app


def _announce(app: FastAPI, config: Config, url: str) -> None:
    if not announce(app, config, url):
        log.error("%s", app.state.site.failure)


def graph(config: RunnableConfig) -> AbstractAsyncContextManager[CompiledStateGraph]:
    return graph_for(app.state.chat, config)


try:
    app = _build()
except (DocshellError, ChatError) as error:
    raise SystemExit(str(error)) from None
auth = authorization(app.state.chat)
