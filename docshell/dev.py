"""The entry point that `langgraph.json` names: all of `docshell serve`, beside LangGraph's API."""

import asyncio
import logging
import os
import threading
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager

from fastapi import APIRouter, FastAPI
from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph

from agent.chat.langgraph_server import STUDIO, authorization, graph_for
from docshell.config.loading import Config, load_config
from docshell.server.announce import announce
from docshell.server.app import build_app
from docshell.server.discovery import noted
from store.errors import DocshellError

log = logging.getLogger(__name__)


def _build() -> FastAPI:
    config = load_config()
    server = config.server.model_copy(update={"origins": (*config.server.origins, STUDIO)})
    config = config.model_copy(update={"server": server})
    app = build_app(config)

    @asynccontextmanager
    async def announced(_: FastAPI) -> AsyncIterator[None]:
        # The server fails any file operation on its event loop.
        stack, url = ExitStack(), os.environ["LANGGRAPH_API_URL"]
        await asyncio.to_thread(stack.enter_context, noted(config, url))
        # Loaded now, so that the first run does not count as a slow start.
        await app.state.chat.assistant()
        threading.Thread(target=_announce, args=(app, config, url), daemon=True).start()
        try:
            yield
        finally:
            await asyncio.to_thread(stack.close)

    app.include_router(APIRouter(lifespan=announced))
    return app


def _announce(app: FastAPI, config: Config, url: str) -> None:
    if not announce(app, config, url):
        log.error("%s", app.state.site.failure)


def graph(config: RunnableConfig) -> AbstractAsyncContextManager[CompiledStateGraph]:
    return graph_for(app.state.chat, config)


try:
    app = _build()
except DocshellError as error:
    raise SystemExit(str(error)) from None
auth = authorization(app.state.chat)
