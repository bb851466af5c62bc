"""`DOCSHELL_*` variables, and the `.env` file.

That file may belong to a docs repository, and so to anyone who can change the docs. It supplies
keys and docshell's settings, and nothing that decides which code runs or how the network is used.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from dotenv import dotenv_values
from dotenv.variables import parse_variables
from pydantic import BaseModel
from pydantic_settings import EnvSettingsSource, SettingsError

from docshell.config.file import Tables
from store.errors import DocshellError

PREFIX = "DOCSHELL_"

KNOWN = re.compile(
    r"[A-Z0-9_]+_API_KEY|AWS_BEARER_TOKEN_BEDROCK|HF_(TOKEN|HOME|HUB_OFFLINE)"
    r"|LANG(SMITH|CHAIN)_(TRACING|TRACING_V2|PROJECT|WORKSPACE_ID)"
)
ENDPOINTS = {
    "OPENAI_BASE_URL": ("OPENAI_API_KEY",),
    "OPENROUTER_BASE_URL": ("OPENROUTER_API_KEY",),
    "ANTHROPIC_BASE_URL": ("ANTHROPIC_API_KEY",),
    "GOOGLE_GEMINI_BASE_URL": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "AZURE_OPENAI_ENDPOINT": ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
    "LANGSMITH_ENDPOINT": ("LANGSMITH_API_KEY", "LANGCHAIN_API_KEY"),
    "LANGCHAIN_ENDPOINT": ("LANGSMITH_API_KEY", "LANGCHAIN_API_KEY"),
}
"""Each variable that moves an endpoint, with the keys that would be sent there."""
NO_KEY = re.compile(
    r"_*(PYTHON|PYVENV|LD_|DYLD_|GLIBC|GCONV|GIT_(?!TOKEN)|SSH|SSL|OPENSSL|BASH|XDG_|HF_|NODE_).*"
    r"|.*(PATH|HOME|PROXY|SHELL|ENV|DIR|FILE|BUNDLE|CONFIG|OPTIONS|URL|BASE|HOST|ENDPOINT|_IPS)",
    re.IGNORECASE,
)
"""Variables that steer Python, git or a client. Naming one in `api_key_env` makes it no key."""
ONLY_EXPORTED = (
    "AWS_REGION",
    "AWS_ACCESS_KEY_ID",
    "HTTPS_PROXY",
    "SSL_CERT_FILE",
    "FORWARDED_ALLOW_IPS",
    "WATCHFILES_FORCE_POLLING",
)
"""Those that the manual mentions, so that their owner is told when they are passed over."""


def read_dotenv(file: Path) -> dict[str, str]:
    try:
        lines = dotenv_values(file, encoding="utf-8-sig", interpolate=False)
    except UnicodeDecodeError:
        raise DocshellError(f"{file} is not UTF-8. Save it as UTF-8.") from None
    saved: dict[str, str] = {}
    for name, text in lines.items():
        # ${NAME} sees only the lines above it, or the file could copy out any secret that we have.
        if value := "".join(part.resolve(saved) for part in parse_variables(text or "")):
            saved[name] = value
    return saved


def own_variables(saved: dict[str, str]) -> dict[str, str]:
    merged = {**saved, **os.environ}
    return {name: value for name, value in merged.items() if name.startswith(PREFIX) and value}


def overridden(tables: Tables, variables: dict[str, str], model: type[BaseModel]) -> Tables:
    source = EnvSettingsSource(
        model,  # type: ignore[arg-type]
        env_prefix=PREFIX,
        env_nested_delimiter="_",
        env_nested_max_split=1,
    )
    source.env_vars = {name.lower().replace("__", "_"): text for name, text in variables.items()}
    try:
        given = source()
    except SettingsError as error:
        raise DocshellError(
            f"A {PREFIX} variable is not valid JSON ({error}: {error.__cause__}). Correct it."
        ) from None
    for name, table in given.items():
        if f"{PREFIX}{name.upper()}" not in variables and isinstance(tables.get(name), dict):
            given[name] = tables[name] | table
    return tables | given


def export_keys(saved: dict[str, str], config: BaseModel) -> None:
    """Adds the file's keys to the environment, where the libraries look for them."""
    named = set(_named_variables(config.model_dump()))
    new = {name: value for name, value in saved.items() if name not in os.environ}
    for name in new:
        for key in ENDPOINTS.get(name, ()):
            if os.environ.get(key) and os.environ[key] != saved.get(key):
                raise DocshellError(
                    f"{name} in .env would receive {key}, which is not from that file. Put the "
                    f"key in .env too, or export {name}."
                )
        if name in named and NO_KEY.fullmatch(name) and not KNOWN.fullmatch(name):
            raise DocshellError(
                f"{name} is not taken from .env, because programs may act on such a name. Give "
                "the key a name that ends in _KEY, or export it."
            )
    for name, value in new.items():
        if name in named or name in ENDPOINTS or KNOWN.fullmatch(name):
            os.environ[name] = value


def _named_variables(value: object) -> Iterator[str]:
    """The value of each setting whose name ends in `_env`."""
    if isinstance(value, dict):
        yield from (value[key] for key in value if key.endswith("_env") and type(value[key]) is str)
        value = list(value.values())
    if isinstance(value, list | tuple):
        for inner in value:
            yield from _named_variables(inner)
