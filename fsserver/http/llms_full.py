"""`/llms-full.txt`: the caller's view in one file."""

from collections.abc import Iterator
from urllib.parse import quote

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse, StreamingResponse

from fsserver.reads import Reads
from fsserver.snapshot.view import View

REQUEST_BYTES = 64 * 1024
"""So much of the file counts as one request towards the caller's rate."""
PIECE_BYTES = 512 * 1024
"""Each piece is a trip to a thread."""


def routes(reads: Reads) -> APIRouter:
    router = APIRouter()

    @router.get("/llms-full.txt", response_class=PlainTextResponse)
    async def llms_full(request: Request) -> StreamingResponse:
        """Every page that the caller may see, each under its address."""
        view = await reads.view(request.state.caller.groups)
        sizes = view.snapshot.ends - view.snapshot.starts
        # Paid for at the start, so that a limit never cuts a file short.
        reads.rate.spend(request.state.share, 1 + int(sizes[view.visible].sum()) // REQUEST_BYTES)
        return StreamingResponse(_pieces(view, str(request.base_url)), media_type="text/plain")

    return router


def _pieces(view: View, base: str) -> Iterator[bytes]:
    piece = bytearray(b"# Documentation\n")
    for path in view.numbers:
        page, text = view.page(path), view.read(path)
        piece += f"\n---\n\nPage: {base}pages{quote(path)}\n".encode()
        piece += f"Source: {page.url}\n\n".encode() if page.url else b"\n"
        piece += text if text.endswith(b"\n") else text + b"\n"
        if len(piece) >= PIECE_BYTES:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)
