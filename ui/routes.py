"""The chat page, the admin page, the widget's script and their static files."""

import html
import json
from collections.abc import Sequence
from pathlib import Path
from string import Template

from fastapi import APIRouter, Request, Response
from starlette.staticfiles import StaticFiles

from ui import brand
from ui.settings import UiSettings

HERE = Path(__file__).parent
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors "
)
# The files have no version in their names, so a browser must ask whether its copy is current.
HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": POLICY + "'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def routes(settings: UiSettings, origins: Sequence[str]) -> APIRouter:
    """`origins` are the sites that may frame the chat. Raises OSError for an unreadable logo."""
    router = APIRouter(include_in_schema=False)
    files = StaticFiles(directory=HERE / "static")

    def fixed(path: str, body: str | bytes, media_type: str, policy: str | None = None) -> None:
        headers = HEADERS | ({"Content-Security-Policy": policy} if policy else {})

        @router.api_route(path, methods=["GET", "HEAD"])
        async def reply() -> Response:
            return Response(body, media_type=media_type, headers=headers)

    fixed("/", page("chat.html", settings), "text/html", POLICY + " ".join(["'self'", *origins]))
    fixed("/admin", page("admin.html", settings), "text/html")
    fixed("/widget.js", widget(settings), "text/javascript")
    fixed("/static/brand.css", brand.stylesheet(settings), "text/css")
    # Logos are often styled inline. Opened by itself, an SVG still may not run a script.
    fixed("/static/logo", *brand.logo(settings), "default-src 'none'; style-src 'unsafe-inline'")

    # These tell what the docs are about, so they are not in the page, which a closed site serves.
    @router.get("/starters")
    async def starters() -> Sequence[str]:
        return settings.starters

    @router.get("/static/{path:path}")
    async def static(path: str, request: Request) -> Response:
        response = await files.get_response(path, request.scope)
        response.headers.update(HEADERS)
        return response

    return router


def page(name: str, settings: UiSettings) -> str:
    return template(name).substitute(
        name=html.escape(settings.name),
        support=html.escape(settings.support_url or ""),
        icons=(HERE / "static/vendor/lucide/icons.svg").read_text("utf-8"),
    )


def widget(settings: UiSettings) -> str:
    colours = {"accent": settings.accent, "ink": brand.ink(settings.accent)}
    return template("widget.js").safe_substitute(BRAND=json.dumps(colours))


def template(name: str) -> Template:
    return Template((HERE / "templates" / name).read_text("utf-8"))
