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
from docshell.limits import report
from docshell.limits.allowance import Allowance
from docshell.server.discovery import open_tokens, site_id
from docshell.server.revocation_list import open_revocation_list
from docshell.server.site import open_site
from docshell.server.usage_ledger import open_ledger
from docshell.server.worker import SyncWorker, kept_current
from fsserver.http import admin, api, llms_full, locate, revocations
from fsserver.http.failures import handle_failures
from fsserver.http.gate import Gate
from fsserver.http.identity import VISITOR, Identifier
from fsserver.http.metrics import Meter, Metrics
from fsserver.http.proxy_watch import ProxyWatch
from fsserver.reads import Reads
from fsserver.site import LiveSite


def build_docs_app(config: Config, worker: SyncWorker | None = None) -> FastAPI:
    site = open_site(config)
    app = gated_app(config, site)
    app.state.reads = Reads(site, config.rate, app.state.allowance.pay_for_embedding)
    app.include_router(api.routes(app.state.reads))
    app.include_router(llms_full.routes(app.state.reads))
    app.include_router(locate.routes(app.state.reads))
    app.include_router(admin.routes(site, worker.start_sync if worker else None))
    app.include_router(revocations.routes(app.state.revocations.kept))
    app.include_router(APIRouter(lifespan=lambda _: off_loop(kept_current(config, site, worker))))
    return app


def gated_app(config: Config, site: LiveSite | None) -> FastAPI:
    app = FastAPI(title="docshell", openapi_url=None)
    app.state.site, app.state.tokens = site, open_tokens(config)
    app.state.revocations = revocations.Revocations(open_revocation_list(config))
    identifier = Identifier(app.state.tokens, app.state.revocations)
    metrics, proxies = Metrics(site), ProxyWatch()
    allowance = Allowance(config.limits.tokens_per_day, open_ledger(config))
    app.state.metrics, app.state.allowance = metrics, allowance
    app.state.warners = [lambda: proxies.warnings, lambda: report.warnings(allowance)]
    report.add_gauges(allowance, metrics)
    app.include_router(report.routes(allowance))
    about_site = {
        "site": site_id(config),
        "required": config.auth.required,
        "login": bool(config.auth.client_id),
    }
    handle_failures(app)
    # The last one added is the first that a request meets.
    app.add_middleware(Gate, identifier=identifier, settings=config.server, proxies=proxies)
    if config.server.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=config.server.origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=[VISITOR, "WWW-Authenticate"],
        )
    app.add_middleware(Meter, metrics=metrics)
    app.add_api_route("/metrics", metrics.export)

    @app.get("/me")
    async def me(request: Request) -> dict[str, Any]:
        caller = request.state.caller
        about_caller = {**vars(caller), "groups": sorted(caller.groups), "via": request.state.via}
        return about_caller | about_site

    @app.get("/admin/warnings")
    def warnings() -> list[str]:
        return [warning for warner in app.state.warners for warning in warner()]

    return app


@asynccontextmanager
async def off_loop(context: AbstractContextManager[None]) -> AsyncIterator[None]:
    """Enter and leave a blocking context on threads. `langgraph dev` fails any blocking call."""
    await asyncio.to_thread(context.__enter__)
    try:
        yield
    finally:
        await asyncio.to_thread(context.__exit__, None, None, None)
