"""The config: `docshell.toml`, overridden by `.env` and `DOCSHELL_*` variables."""

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dotenv import dotenv_values
from pydantic import PrivateAttr, ValidationError
from pydantic_settings import EnvSettingsSource, SettingsError

from agent.settings import AssistantSettings
from docshell.config.data_folder import DataFolder
from docshell.config.error_messages import explain
from fsserver.settings import AuthSettings, ServerSettings
from ingest.settings import IngestSettings, SourceSettings
from store.errors import DocshellError
from store.settings import StoreSettings
from ui.settings import UiSettings

NAME = "docshell.toml"
PREFIX = "DOCSHELL_"


@dataclass(frozen=True)
class Origin:
    file: Path
    existed: bool
    source: str | None
    """The location that stands in for `[[sources]]`."""
    secret: str | None = field(repr=False)


class Config(IngestSettings, AssistantSettings, extra="forbid", frozen=True):
    server: ServerSettings = ServerSettings()
    auth: AuthSettings = AuthSettings()
    ui: UiSettings = UiSettings()

    _origin: Origin = PrivateAttr()

    @property
    def file(self) -> Path:
        """Where the config file is, or would be."""
        return self._origin.file

    @property
    def folder(self) -> DataFolder:
        return DataFolder(self._origin.file.parent / ".docshell")

    @property
    def data(self) -> Path:
        """This site's own part of the data folder."""
        return self.folder.site(self._origin.source)

    @property
    def secret(self) -> str:
        if self._origin.secret:
            return self._origin.secret
        if self.store.url or self.server.docs_url:
            raise DocshellError(
                "Machines that share docs must share a signing secret. "
                "Set DOCSHELL_SECRET to the same long random text on each."
            )
        return self.folder.secret()

    def fresh(self) -> "Config":
        """The same site under the config as it is now."""
        return _load(self._origin.file, self._origin.existed, self._origin.source, reloading=True)

    def remember(self) -> None:
        """Make this site the one that later commands use. Call it once the source has worked."""
        if self._origin.source:
            # The manual is the default anyway, and its path changes with the installation.
            source = self._origin.source
            self.folder.remember("" if source == str(manual()) else source)


def load_config(path: Path | None = None, source: str | None = None) -> Config:
    named = path or os.environ.get(f"{PREFIX}CONFIG")
    file = Path(named or NAME).expanduser().absolute()
    if source == "":
        raise DocshellError("SOURCE is empty. Give a folder or a URL, or leave it out.")
    if source:
        source = _located(SourceSettings(location=source), Path.cwd()).location
    return _load(file, bool(named) or file.exists(), source, reloading=False)


def manual() -> Path:
    here = Path(__file__).parents[1]
    return here / "manual" if (here / "manual").is_dir() else here.parent / "docs"


def _load(file: Path, required: bool, source: str | None, reloading: bool) -> Config:
    values = _read(file) if required or file.exists() else {}
    variables = _variables(file.parent / ".env")
    _override(values, variables)
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        raise DocshellError(explain(error, Config, file.name)) from None

    home = file.parent
    sources = tuple(_located(each, home) for each in config.sources)
    changes: dict[str, Any] = {"sources": sources}
    if reloading and not source and not sources:
        raise DocshellError(f"{file.name} names no [[sources]]. Add one.")
    if not source and not sources:
        shared = config.store.url or config.server.docs_url
        source = DataFolder(home / ".docshell").last_source() or (None if shared else str(manual()))
    if source:
        # A SOURCE that the file names keeps that entry's mount and exclusions.
        named = tuple(each for each in sources if each.location == source)
        if named and named == sources and not reloading:
            source = None
        else:
            changes["sources"] = named or (SourceSettings(location=source),)
            if sources:
                changes["store"] = StoreSettings()
    if config.ui.logo:
        logo = home / config.ui.logo.expanduser()
        if not reloading and not logo.is_file():
            raise DocshellError(f"No logo at {logo}. Correct [ui] logo in {file.name}.")
        changes["ui"] = config.ui.model_copy(update={"logo": logo})
    model = home / Path(config.embedding.model).expanduser()
    if not config.embedding.base_url and (model.is_dir() or config.embedding.model[:1] in ".~"):
        changes["embedding"] = config.embedding.model_copy(update={"model": str(model.resolve())})

    config = config.model_copy(update=changes)
    origin = Origin(file, file.exists(), source, variables.get(f"{PREFIX}SECRET"))
    config._origin = origin  # type: ignore[misc]
    return config


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise DocshellError(f"No config at {file}. `docshell init` writes one.") from None
    except UnicodeDecodeError:
        raise DocshellError(f"{file} is not UTF-8. Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise DocshellError(f"Cannot read {file}: {error}. Correct the file.") from None


def _variables(dotenv: Path) -> dict[str, str]:
    """Our own variables. The file's others, such as API keys, join the environment."""
    try:
        saved = dotenv_values(dotenv, encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise DocshellError(f"{dotenv} is not UTF-8. Save it as UTF-8.") from None
    for name, value in saved.items():
        if value is not None and not name.startswith(PREFIX):
            os.environ.setdefault(name, value)
    merged = {**saved, **os.environ}
    return {name: value for name, value in merged.items() if name.startswith(PREFIX) and value}


def _override(values: dict[str, Any], variables: dict[str, str]) -> None:
    source = EnvSettingsSource(
        Config,  # type: ignore[arg-type]
        env_prefix=PREFIX,
        env_nested_delimiter="_",
        env_nested_max_split=1,
    )
    source.env_vars = {name.lower().replace("__", "_"): text for name, text in variables.items()}
    try:
        tables = source()
    except SettingsError as error:
        raise DocshellError(
            f"A {PREFIX} variable is not valid JSON ({error}: {error.__cause__}). Correct it."
        ) from None
    for name, table in tables.items():
        in_part = f"{PREFIX}{name.upper()}" not in variables and isinstance(values.get(name), dict)
        values[name] = values[name] | table if in_part else table


def _located(source: SourceSettings, home: Path) -> SourceSettings:
    if not source.is_folder:
        return source
    location = (home / Path(source.location).expanduser()).resolve()
    return source.model_copy(update={"location": str(location)})
