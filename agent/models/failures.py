"""What went wrong with a model call, in words for the owner, and what to do next."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import openai

from agent.errors import BadReply
from agent.models.reader import ReportedError
from agent.models.settings import ModelSettings

MAX_REST = 300
TOO_LONG = re.compile(
    r"(?i)context[ _]?(?:length|window|size)|too (?:long|many tokens)|input tokens? .*exceed"
)


@dataclass(frozen=True)
class ModelFailure:
    text: str
    """Ours alone: a provider's message may quote the key or the question."""
    transient: bool = False
    """The same call may well succeed in a moment."""
    permanent: bool = False
    """The same call will fail again."""
    slow: bool = False
    unreachable: bool = False
    """Other models at the same address would fail too."""
    wait: float = 0
    """The seconds that the provider asked for."""
    our_request: bool = False
    """This request is at fault, so other people's calls should still go to the model."""


def diagnose(error: Exception, model: ModelSettings) -> ModelFailure:
    name = model.name
    if isinstance(error, openai.APIStatusError):
        return _refusal(error, model)
    causes = {type(cause).__name__ for cause in _causes(error)}
    if causes & {"ConnectTimeout", "ConnectError"}:
        return ModelFailure(f"{name} cannot be reached: check its base_url.", unreachable=True)
    if causes & {"APITimeoutError", "TimeoutError"}:
        return ModelFailure(f"{name} timed out.", transient=True, slow=True)
    if isinstance(error, BadReply):
        return ModelFailure(f"{name} {error}.")
    if not (model.key.isascii() and model.key.isprintable()):
        fix = f"set {model.key_variable} to a valid key"
        return ModelFailure(f"The API key for {name} has stray characters: {fix}.", permanent=True)
    if isinstance(error, openai.APIConnectionError):
        return ModelFailure(f"{name} dropped the connection.")
    return ModelFailure(f"{name} sent a broken reply ({type(error).__name__}).")


def is_too_long(error: Exception) -> bool:
    refused = isinstance(error, openai.APIStatusError | ReportedError)
    return refused and bool(TOO_LONG.search(str(error)))


def refuses_tools(error: Exception) -> bool:
    """Each server words it differently, and llama.cpp even sends a 500."""
    refused = isinstance(error, openai.APIStatusError | ReportedError)
    return refused and bool(re.search(r"(?i)tool|function.call", str(error)))


def _refusal(error: openai.APIStatusError, model: ModelSettings) -> ModelFailure:
    status, name, variable = error.status_code, model.name, model.key_variable
    if status in (401, 403):
        fix = f"set {variable} to a valid key" if variable else "name one with api_key_env"
        cause = "was refused" if model.key else "is missing"
        return ModelFailure(f"The API key {cause} (HTTP {status}): {fix}.", permanent=True)
    if status == 402 or "insufficient_quota" in error.message:
        return ModelFailure(f"The account for {name} has no credit: top it up.", permanent=True)
    if status == 404:
        return ModelFailure(f"{name} was not found: check its name and base_url.", permanent=True)
    if status in (408, 429) or status >= 500:
        cause = "is rate limited" if status == 429 else "is unavailable"
        wait = _retry_after(error.response.headers.get("retry-after", ""))
        return ModelFailure(f"{name} {cause} (HTTP {status}).", transient=True, wait=wait)
    return ModelFailure(
        f"{name} rejected the request (HTTP {status}): see the server's log.",
        permanent=True,
        our_request=True,
    )


def _retry_after(value: str) -> float:
    seconds = 0.0
    try:
        seconds = float(value)
    except ValueError:
        with suppress(ValueError):
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
    return min(seconds, MAX_REST) if seconds > 0 else 0


def _causes(error: BaseException | None) -> list[BaseException]:
    return [error, *_causes(error.__cause__)] if error else []
