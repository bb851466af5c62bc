"""For an agent that runs apart from fsserver: the chat page's reads, passed on as its caller."""

import httpx
from fastapi import APIRouter, HTTPException, Request, Response

from fsserver.http.tokens import Tokens

READS = ("/health", "/pages", "/pages/{path:path}", "/page", "/llms.txt", "/admin/status")
CALLS = ("/exec", "/search", "/admin/reload", "/admin/sync")


def routes(docs: httpx.AsyncClient, tokens: Tokens) -> APIRouter:
    async def forward(request: Request) -> Response:
        caller = request.state.caller
        token = tokens.issue(caller.id, caller.groups, caller.admin)
        try:
            reply = await docs.request(
                request.method,
                request.scope["raw_path"].decode("latin-1"),
                params=request.url.query,
                content=await request.body(),
                headers={"Authorization": f"Bearer {token}"},
            )
        except httpx.HTTPError:
            raise HTTPException(502, "The docs server is down. Check [server] docs_url.") from None
        return Response(reply.content, reply.status_code, media_type=reply.headers["content-type"])

    router = APIRouter()
    for path in READS + CALLS:
        router.add_api_route(path, forward, methods=["GET" if path in READS else "POST"])
    return router
