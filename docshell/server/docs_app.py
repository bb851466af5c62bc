"""The gate, the shell, search and pages: all that `docshell sh` and `docshell search` need.

The rest is added in `app.py`, so that those commands do not wait for its imports.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from starlette.middleware.cors import CORSMiddleware

from docshell.config.loading import Config
from docshell.server.discovery import open_tokens, site_id
from docshell.server.site import open_site
from docshell.server.worker import SyncWorker, kept_current
from fsserver.http import admin, api
from fsserver.http.failures import handle_failures
from fsserver.http.gate import VISITOR, Gate
from fsserver.http.metrics import Meter, Metrics
from fsserver.reads import Reads
from fsserver.site import LiveSite


def build_docs_app(config: Config, worker: SyncWorker | None = None) -> FastAPI:
    site = open_site(config)
    app = gated_app(config, site)
    app.state.reads = Reads(site)
    app.include_router(api.routes(app.state.reads))
    app.include_router(admin.routes(site, worker.start_sync if worker else None))
    app.include_router(APIRouter(lifespan=lambda _: off_loop(kept_current(config, site, worker))))
    return app


def gated_app(config: Config, site: LiveSite | None) -> FastAPI:
    app = FastAPI(title="docshell", openapi_url=None)
    app.state.site, app.state.tokens = site, open_tokens(config)
    metrics, identity = Metrics(site), site_id(config)
    handle_failures(app)
    # The last one added is the first that a request meets.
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


@asynccontextmanager
async def off_loop(context: AbstractContextManager[None]) -> AsyncIterator[None]:
    """Enter and leave a blocking context on threads. `langgraph dev` fails any blocking call."""
    await asyncio.to_thread(context.__enter__)
    try:
        yield
    finally:
        await asyncio.to_thread(context.__exit__, None, None, None)
