"""Routes that are slow to import and that many servers never use, made at their first request."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from contextvars import Context

from fastapi import APIRouter, FastAPI
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

Build = Callable[[], Awaitable[APIRouter]]


def deferred(path: str, build: Build) -> APIRouter:
    """`path` must match all of the routes that `build` gives."""
    routes = DeferredRoutes(build)
    route = Route(path, routes, include_in_schema=False)
    return APIRouter(routes=[route], lifespan=routes.lifespan)


class DeferredRoutes:
    def __init__(self, build: Build) -> None:
        self._build = build
        self._keeping: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def lifespan(self, app: FastAPI) -> AsyncIterator[None]:
        try:
            yield
        finally:
            if self._keeping:
                self._keeping.cancel()
                await asyncio.wait([self._keeping])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._keeping or self._keeping.done():
            self._ready: asyncio.Future[APIRouter] = asyncio.Future()
            # The routes' lifespan must end in the task that began it, so it has a task of its own.
            self._keeping = asyncio.create_task(self._keep(scope["app"]), context=Context())
        router = await asyncio.shield(self._ready)
        await router(scope, receive, send)

    async def _keep(self, app: FastAPI) -> None:
        try:
            router = await self._build()
            async with router.lifespan_context(app):
                self._ready.set_result(router)
                await asyncio.Future()
        except Exception as error:
            if self._ready.done():
                raise
            self._ready.set_exception(error)
