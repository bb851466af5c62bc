"""Failures as HTTP replies: `{"detail": "one line"}`."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError

from fsserver.fair_share import TooBusy
from fsserver.http.provider import ProviderDown
from fsserver.site import NotReady
from store.errors import DocshellError, EmbeddingError, StoreError


def handle_failures(app: FastAPI) -> None:
    @app.exception_handler(DocshellError)
    async def failed(request: Request, error: DocshellError) -> JSONResponse:
        ours = isinstance(error, NotReady | ProviderDown | StoreError | EmbeddingError)
        return JSONResponse({"detail": str(error)}, 503 if ours else 400)

    @app.exception_handler(TooBusy)
    async def busy(request: Request, error: TooBusy) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 429, {"Retry-After": str(error.retry_after)})

    @app.exception_handler(ValidationError)
    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: ValidationError) -> JSONResponse:
        # The default reply repeats the input, which may hold a pasted key.
        first = error.errors()[0]
        where = ".".join(str(part) for part in first["loc"] if part != "body") or "body"
        return JSONResponse({"detail": f"{where[:80]}: {first['msg']}"}, 422)
