"""How many tokens a model can read. Some servers cut a longer prompt without a word."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx2

from agent.models.prices import find_listing
from agent.models.settings import ModelSettings
from agent.models.wire import certificates, request_headers, route

log = logging.getLogger(__name__)

UNKNOWN_WINDOW = 16_000
HOSTED_WINDOW = 128_000
"""For a model too new for the table. Its provider refuses what is too long, and never cuts."""
OLLAMA_WINDOW = 4096
"""The least that Ollama gives a model unless it is told otherwise."""
ASKING_SECONDS = 1
UNEXPECTED_SHAPE = (ValueError, TypeError, LookupError, AttributeError)
WINDOW_FIELDS = ("max_model_len", "context_length", "context_window", "max_context_length", "n_ctx")


@dataclass(frozen=True)
class Window:
    tokens: int
    source: str
    settled: bool = True
    """False if the server may know more once it has answered a call."""


def first_window(settings: ModelSettings) -> Window:
    """The large providers' windows are all ample, so no question waits for the table to load."""
    if settings.integration and settings.owner in ("openai", "anthropic", "google_genai"):
        return Window(settings.context_window or HOSTED_WINDOW, "assumed", settled=False)
    return find_window(settings)


def find_window(settings: ModelSettings) -> Window:
    """May ask the server, and block for a moment."""
    own, listing = settings.context_window, find_listing(settings)
    if listing and listing[1].context_window:
        found = Window(listing[1].context_window, "from the price table")
    elif _is_hosted(settings):
        found = Window(HOSTED_WINDOW, "assumed")
    elif told := _ask_server(settings):
        if own and told.tokens < own and told.settled:
            log.warning(
                "%s has a window of %d tokens, not %d. Raise it on its server.",
                *(settings.name, told.tokens, own),
            )
        found = told
        own = own if own and own <= told.tokens else None
    else:
        return Window(own or UNKNOWN_WINDOW, "configured" if own else "assumed", settled=False)
    return Window(own, "configured") if own else found


def ollama_window(settings: ModelSettings) -> int:
    """What its own API is asked for. The Chat Completions route cannot ask."""
    return settings.options.get("num_ctx") or settings.context_window or UNKNOWN_WINDOW


def _is_hosted(settings: ModelSettings) -> bool:
    if settings.vendor in ("openai", "anthropic"):  # Local servers speak their protocols too.
        return settings.owner == settings.vendor
    return settings.vendor not in (None, "ollama")


def _ask_server(settings: ModelSettings) -> Window | None:
    root = settings.url.removesuffix("/v1")
    # Whatever a server that has no such route sends, the window is simply not known.
    with (
        suppress(httpx2.HTTPError, httpx2.InvalidURL, *UNEXPECTED_SHAPE),
        httpx2.Client(
            headers=request_headers(settings), timeout=ASKING_SECONDS, verify=certificates()
        ) as client,
    ):
        if settings.provider == "ollama":
            about = client.post(route(root, "api/show"), json={"model": settings.name}).json()
            facts = about["model_info"]
            most = facts[f"{facts['general.architecture']}.context_length"]
            return Window(min(most, ollama_window(settings)), "set with each call")
        base = f"{root}/v1" if settings.provider == "anthropic" else settings.url
        listed = client.get(route(base, "models"))
        if listed.is_success and (tokens := _listed_window(listed.json()["data"], settings.name)):
            return Window(tokens, "from its server")
        if root != settings.url:
            return _loaded_in_ollama(client.get(route(root, "api/ps")).json(), settings.name)
    return None


def _listed_window(models: list[dict[str, Any]], name: str) -> int | None:
    # A server with one model answers to any name.
    for model in models if len(models) == 1 else (m for m in models if m["id"] == name):
        facts = model | (model.get("meta") or {})
        return next((int(facts[field]) for field in WINDOW_FIELDS if facts.get(field)), None)
    return None


def _loaded_in_ollama(running: dict[str, Any], name: str) -> Window:
    for model in running["models"]:
        if model["name"].lower() in (name.lower(), f"{name.lower()}:latest"):
            return Window(int(model["context_length"]), "from its server")
    return Window(OLLAMA_WINDOW, "Ollama's default, until the model is loaded", settled=False)
