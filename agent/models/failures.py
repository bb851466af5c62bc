"""What went wrong with a model call, in words for the owner, and what to do next."""

import re
from dataclasses import dataclass

from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from agent.errors import BadReply
from agent.models.errors import Declined, NotSetUp, ReportedError, causes
from agent.models.loops import Looping
from agent.models.settings import ModelSettings
from agent.redact import MARK, redact

MAX_REST = 300
TOO_LONG = re.compile(
    r"(?i)context[ _]?(?:length|window|size)|too (?:long|many tokens)|input tokens? .*exceed"
)
MODERATED = re.compile(r"(?i)moderat|flagged|content.?(?:filter|policy|management)|invalid_prompt")
_TOOLS = r"(?:tool|function.call)"
_LACKING = (
    r"(?:support|requires --|enabled|not (?:allowed|permitted)|unknown (?:field|param)|unrecogni)"
)
NO_TOOLS = re.compile(rf"(?i){_TOOLS}.{{0,80}}{_LACKING}|{_LACKING}.{{0,80}}{_TOOLS}")
OVER_BUDGET = re.compile(r"(?i)budget|credit|limit exceeded|spend")
ABOUT_THE_KEY = re.compile(r"(?i)api.?key|credential|security token|authenticat")
# Two providers answer 400 where the others have a status for it.
MEANT_BY_400 = {
    "google_genai": ("API_KEY_INVALID", 401),
    "anthropic": ("credit balance is too low", 402),
}
UNREACHABLE = {
    "ClientConnectorError",
    "ConnectTimeout",
    "ConnectError",
    "NewConnectionError",
    "ConnectTimeoutError",
}
TIMED_OUT = {"TimeoutError", "TimeoutException", "ReadTimeoutError"}
DROPPED = {"ClientError", "TransportError", "ConnectionError", "ProtocolError"}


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
    if isinstance(error, NotSetUp):
        return ModelFailure(str(error), permanent=True)
    if isinstance(error, Declined) or _is_moderated(error):
        text = f"The provider of {name} declined this request for its content."
        return ModelFailure(text, permanent=True, our_request=True)
    if isinstance(error, ReportedError):
        return _refusal(error, model)
    if isinstance(error, BadReply):
        loops = isinstance(error, Looping)
        return ModelFailure(f"{name} {error}.", permanent=loops, our_request=loops)
    # By name, because each SDK has an HTTP library of its own.
    kinds = {kind.__name__ for cause in causes(error) for kind in type(cause).__mro__}
    if "SSLCertVerificationError" in kinds:
        bundle = "AWS_CA_BUNDLE" if model.provider == "bedrock_converse" else "SSL_CERT_FILE"
        text = (
            f"The server of {name} has a certificate that is not trusted: name its CA in {bundle}."
        )
        return ModelFailure(text, permanent=True, unreachable=True)
    if kinds & UNREACHABLE:
        return ModelFailure(f"{name} cannot be reached: check its base_url.", unreachable=True)
    if kinds & TIMED_OUT:
        return ModelFailure(f"{name} timed out.", transient=True, slow=True)
    if not (model.key.isascii() and model.key.isprintable()):
        fix = f"set {model.key_variable} to a valid key"
        return ModelFailure(f"The API key for {name} has stray characters: {fix}.", permanent=True)
    if "NoCredentialsError" in kinds:
        fix = f"sign in to AWS, or set {model.key_variable}"
        return ModelFailure(f"{name} has no credentials: {fix}.", permanent=True)
    if kinds & DROPPED:
        return ModelFailure(f"{name} dropped the connection.")
    return ModelFailure(f"{name} sent a broken reply ({type(error).__name__}).")


def own_words(error: Exception, model: ModelSettings) -> str:
    """What the provider or its library said, on one line and without secrets."""
    if isinstance(error, NotSetUp | BadReply):
        return ""
    said = str(error)[:2000]
    # A key that cannot be sent is quoted with its escapes.
    for secret in (model.key, repr(model.key.encode())[2:-1], *model.headers.values()):
        said = said.replace(secret, MARK) if len(secret) > 4 else said
    return " ".join(redact(said).split())[:400]


def is_too_long(error: Exception) -> bool:
    return _is_about_the_request(error) and bool(TOO_LONG.search(str(error)))


def refuses_tools(error: Exception) -> bool:
    """Each server words it differently, and llama.cpp even sends a 500."""
    return _is_about_the_request(error) and bool(NO_TOOLS.search(str(error)))


def _is_about_the_request(error: Exception) -> bool:
    if not isinstance(error, ReportedError) or _is_moderated(error):
        return False
    return error.status in (None, 400, 404, 413, 422, 500, 501)


def _is_moderated(error: Exception) -> bool:
    is_refusal = isinstance(error, ReportedError) and error.status in (None, 400, 403, 422, 451)
    return is_refusal and bool(MODERATED.search(str(error)))


def _refusal(error: ReportedError, model: ModelSettings) -> ModelFailure:
    status, said, name, variable = error.status, str(error), model.name, model.key_variable
    wait, meant = _retry_after(error.retry_after), _meaning(error, model)
    if status is None:
        text = f"{name} reported an error in its reply: see the server's log."
        return ModelFailure(text, our_request=bool(TOO_LONG.search(said)))
    if meant == 401:
        fix = f"set {variable} to a valid key" if variable else "name one with api_key_env"
        if model.provider == "bedrock_converse" and not model.key:
            text = f"AWS refused the credentials (HTTP {status}): sign in again, or {fix}."
            return ModelFailure(text, permanent=True)
        cause = "was refused" if model.key else "is missing"
        return ModelFailure(f"The API key {cause} (HTTP {status}): {fix}.", permanent=True)
    if meant == 402 and not wait:
        text = f"The account for {name} has no credit or budget left: top it up."
        return ModelFailure(text, permanent=True)
    if status == 404:
        return ModelFailure(f"{name} was not found: check its name and base_url.", permanent=True)
    if meant in (402, 408, 429) or status >= 500:
        cause = "is rate limited" if meant in (402, 429) else "is unavailable"
        return ModelFailure(f"{name} {cause} (HTTP {status}).", transient=True, wait=wait)
    return ModelFailure(
        f"{name} rejected the request (HTTP {status}): see the server's log.",
        permanent=True,
        our_request=True,
    )


def _meaning(error: ReportedError, model: ModelSettings) -> int | None:
    """401 for a bad key and 402 for no credit, whatever status they came with."""
    said = str(error)
    if error.status == 400 and model.integration in MEANT_BY_400:
        words, meant = MEANT_BY_400[model.integration]
        return meant if words in said else 400
    if error.status == 403:
        return 402 if OVER_BUDGET.search(said) else 401 if ABOUT_THE_KEY.search(said) else 403
    return 402 if error.status == 429 and "insufficient_quota" in said else error.status


def _retry_after(value: str) -> float:
    # Model servers send fractions of a second, which the standard does not have.
    if re.fullmatch(r"\d+\.\d+", value):
        return min(float(value), MAX_REST)
    try:
        return Retry(retry_after_max=MAX_REST).parse_retry_after(value)
    except InvalidHeader:
        return 0
