"""Tries each thing that a site depends on, and says what works and what to do about the rest."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import httpx

from agent.errors import ChatError
from agent.models.failures import diagnose, own_words
from agent.models.settings import ModelSettings
from agent.models.trial import try_model
from agent.prompts import load_prompts
from agent.tools import docs_tools
from docshell.config.loading import Config, load_config
from store.embedding.embedder import open_embedder
from store.errors import DocshellError
from store.store import open_store

SMALL_WINDOW = 8000


@dataclass(frozen=True)
class Diagnosis:
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    lines: Sequence[str]


def findings(config_file: Path | None) -> Iterator[Diagnosis]:
    try:
        config = load_config(config_file)
    except DocshellError as error:
        yield Diagnosis("FAIL", "Config", str(error).splitlines())
        return
    yield Diagnosis("ok", "Config", [str(config.file) if config.file.exists() else "the defaults"])
    models = [*config.chain(), *filter(None, [config.guardrail.model])]
    checks = {"Store": _store, "Embedder": _embedder}
    if config.server.docs_url:
        checks = {"Docs server": _docs_server}
    if config.prompts.folder or config.prompts.hub:
        checks["Prompts"] = _prompts
    with ThreadPoolExecutor() as pool:
        parts = [pool.submit(_checked, name, check, config) for name, check in checks.items()]
        tried = pool.submit(asyncio.run, _models(models))
        yield from (part.result() for part in parts)
        yield from tried.result()


def _checked(subject: str, check: Callable[[Config], tuple[str, str]], config: Config) -> Diagnosis:
    """A check gives what it found, and any advice."""
    try:
        found, advice = check(config)
    except (DocshellError, ChatError) as error:
        return Diagnosis("FAIL", subject, [str(error)])
    return Diagnosis("note" if advice else "ok", subject, [found, *filter(None, [advice])])


def _store(config: Config) -> tuple[str, str]:
    status = open_store(config.store, config.data).status()
    if not status["revision"]:
        found, advice = "no docs yet", "Run `docshell sync`, or `docshell serve`."
    else:
        found, advice = f"revision {status['revision']}, {status['pages']:,} pages", ""
    if status["last_error"]:
        advice = f"The last sync failed: {status['last_error']['message']}"
    return found, advice


def _embedder(config: Config) -> tuple[str, str]:
    began = time.monotonic()
    # As a document, which is given time for the model to load.
    vector = open_embedder(config.embedding).documents(["A short test."])[0]
    seconds = time.monotonic() - began
    return f"{config.embedding.model}, {len(vector)} dimensions, in {seconds:.1f} s", ""


def _prompts(config: Config) -> tuple[str, str]:
    own = [f"{name} from {one.origin}" for name, one in load_prompts(config.prompts).own.items()]
    return ", ".join(own) or "all built in", "" if own else "[prompts] folder holds no prompt."


def _docs_server(config: Config) -> tuple[str, str]:
    try:
        httpx.get(f"{str(config.server.docs_url).rstrip('/')}/health").raise_for_status()
    except httpx.HTTPError as error:
        raise DocshellError(
            f"It is not ready ({type(error).__name__}). Check it, and [server] docs_url."
        ) from None
    return "ready. Run `docshell doctor` there for its store and embedder.", ""


async def _models(models: Sequence[ModelSettings]) -> list[Diagnosis]:
    if not models:
        advice = "Set a provider's API key, or add [[models]] to docshell.toml."
        return [Diagnosis("note", "Model", ["none, so questions get passages", advice])]
    return await asyncio.gather(*map(_model, models))


async def _model(settings: ModelSettings) -> Diagnosis:
    subject = f"Model {settings.label}"
    try:
        trial = await try_model(settings, docs_tools(1000, SMALL_WINDOW, with_search=True))
    except Exception as error:
        said = own_words(error, settings)
        fault = diagnose(error, settings).text.replace(": see the server's log", "")
        return Diagnosis("FAIL", subject, [fault, *([f"It said: {said}"] if said else [])])
    window, advice = trial.window, []
    facts = [
        "a streamed tool round trip works" if trial.tools == "used" else "it answers",
        f"first token in {trial.first_token:.1f} s",
        f"window {window.tokens:,} ({window.source})",
        "price unknown" if trial.cost is None else f"this test cost ${trial.cost:.4f}",
    ]
    if trial.tools != "used":
        fault = "Its server refuses tools" if trial.tools == "refused" else "It called no tool"
        advice.append(f"{fault}, so it answers from one search. To read on, it needs tool calling.")
    if window.source == "assumed":
        advice.append("Set context_window to what its server allows.")
    elif window.tokens < SMALL_WINDOW:
        advice.append(
            "That window leaves little room for passages. Raise it on the server; for Ollama, "
            'set OLLAMA_CONTEXT_LENGTH there, or provider = "ollama" here.'
        )
    return Diagnosis("note" if advice else "ok", subject, ["; ".join(facts), *advice])
