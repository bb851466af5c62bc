from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI
from fastapi.testclient import TestClient

from docshell.server.deferred import deferred


def test_routes_are_made_when_first_asked_for_again_after_a_failure_and_end_with_the_app():
    told = []

    @asynccontextmanager
    async def lifespan(_):
        told.append("begun")
        try:
            yield
        finally:
            told.append("ended")

    async def build():
        told.append("built")
        if len(told) == 1:
            raise OSError("Too many open files")
        router = APIRouter(lifespan=lifespan)
        router.add_api_route("/late/one", lambda: 1)
        return router

    app = FastAPI()
    app.include_router(deferred("/late/{name}", build))
    with TestClient(app, raise_server_exceptions=False) as client:
        assert (client.get("/other").status_code, told) == (404, [])
        replies = [client.get(f"/late/{name}") for name in ("one", "one", "one", "two")]
        assert [reply.status_code for reply in replies] == [500, 200, 200, 404]
        assert told == ["built", "built", "begun"]
    assert told[3:] == ["ended"]
