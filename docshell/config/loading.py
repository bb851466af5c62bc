"""The config: `docshell.toml`, overridden by `.env` and `DOCSHELL_*` variables."""

import logging
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import PrivateAttr, ValidationError

from agent.settings import AssistantSettings
from docshell.config.data_folder import SHORTEST_SECRET, DataFolder
from docshell.config.environment import (
    ONLY_EXPORTED,
    PREFIX,
    export_keys,
    overridden,
    own_variables,
    read_dotenv,
)
from docshell.config.error_messages import explain
from docshell.config.file import NAME, Tables, read_tables, sound_tables
from docshell.config.inheritance import configs_above, configs_below, inherited
from docshell.config.relocation import adopt_moved_site, present_location
from docshell.config.slack import SlackSettings
from docshell.limits.settings import LimitSettings
from fsserver.fair_share import RateSettings
from fsserver.settings import AuthSettings, ServerSettings
from ingest.settings import IngestSettings, SourceSettings
from store.errors import DocshellError
from store.settings import StoreSettings
from ui.settings import UiSettings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Origin:
    """What a config was made from."""

    file: Path
    existed: bool
    source: str | None
    """The location that stands in for `[[sources]]`."""
    tables: Tables = field(repr=False)
    dotenv: dict[str, str] = field(repr=False)
    others: tuple[Path, ...] = ()
    """The configs of other projects, whose restrictions the SOURCE inherits."""
    fault: str = ""


class Config(IngestSettings, AssistantSettings, extra="forbid", frozen=True):
    server: ServerSettings = ServerSettings()
    auth: AuthSettings = AuthSettings()
    ui: UiSettings = UiSettings()
    rate: RateSettings = RateSettings()
    limits: LimitSettings = LimitSettings()
    slack: SlackSettings = SlackSettings()

    _origin: Origin = PrivateAttr()

    @property
    def file(self) -> Path:
        """Where the config file is, or would be."""
        return self._origin.file

    @property
    def files(self) -> tuple[Path, ...]:
        """Every config file that decides what is served."""
        return self._origin.file, *self._origin.others

    @property
    def fault(self) -> str:
        return self._origin.fault

    @property
    def folder(self) -> DataFolder:
        return DataFolder(self._origin.file.parent / ".docshell")

    @property
    def data(self) -> Path:
        """This site's own part of the data folder."""
        return self.folder.site(self._origin.source)

    @property
    def secret(self) -> str:
        if given := own_variables(self._origin.dotenv).get(f"{PREFIX}SECRET"):
            if len(given.strip()) < SHORTEST_SECRET:
                raise DocshellError(
                    f"{PREFIX}SECRET is short enough to guess, and it signs admin tokens. Set it "
                    "to the output of `openssl rand -hex 32`."
                )
            return given
        if self.store.url or self.server.docs_url:
            raise DocshellError(
                "Machines that share docs must share a signing secret. "
                "Set DOCSHELL_SECRET to the same long random text on each."
            )
        return self.folder.secret()

    def fresh(self) -> "Config":
        """The same site under the config as it is now."""
        file = self._origin.file
        tables = read_tables(file) if self._origin.existed or file.exists() else {}
        dotenv = read_dotenv(file.parent / ".env")
        origin = replace(
            self._origin, existed=file.exists(), tables=tables, dotenv=dotenv, fault=""
        )
        own = _validated(origin)
        if not own.sources and not origin.source:
            raise DocshellError(f"{file.name} names no [[sources]]. Add one.")
        has_rules = "access" in own.model_fields_set
        if not own.sources and not has_rules and self.folder.was_restricted():
            raise DocshellError(
                f"{file.name} used to keep pages back, and now has no [[sources]] and no [access]. "
                "Put them back. To serve every page, write [access] with no rule under it."
            )
        self.folder.note_restricted(
            bool(own.access or any(each.include or each.exclude for each in own.sources))
        )
        return _for_site(own, origin)

    def readable(self) -> "Config":
        """`fresh`, or after a mistake its `fault` with as much as can be read: hiding goes on."""
        try:
            return self.fresh()
        except DocshellError as error:
            origin = replace(self._origin, fault=str(error))
        with suppress(DocshellError):
            mended = replace(origin, tables=origin.tables | sound_tables(origin.file, Config)[0])
            return _for_site(_validated(mended), mended)
        return _with_origin(self.model_copy(), origin)

    def remember(self) -> None:
        """Make this site the one that later commands use. Call it once the source has worked."""
        if self._origin.source:
            # The manual is the default anyway, and its path changes with the installation.
            source = self._origin.source
            self.folder.remember("" if source == str(manual()) else source)


def load_config(
    path: Path | None = None, source: str | None = None, *, lenient: bool = False
) -> Config:
    """`lenient` gives a config with a `fault` if its mistake leaves the sources and store known."""
    named = path or os.environ.get(f"{PREFIX}CONFIG")
    file = Path(named or NAME).expanduser().absolute()
    if source == "":
        raise DocshellError("SOURCE is empty. Give a folder or a URL, or leave it out.")
    if source:
        source = _located(SourceSettings(location=source), Path.cwd()).location
    origin = Origin(file, file.exists(), source, {}, read_dotenv(file.parent / ".env"))
    try:
        origin = replace(origin, tables=read_tables(file) if named or file.exists() else {})
        own = _validated(origin)
    except DocshellError as error:
        tables, unsound = sound_tables(file, Config)
        if not lenient or not tables or unsound & {"sources", "store"}:
            raise
        origin = replace(origin, tables=tables, fault=str(error))
        own = _validated(origin)
    for name in (origin.dotenv.keys() & ONLY_EXPORTED) - os.environ.keys():
        log.warning("%s is not taken from .env. Export it to use it.", name)

    data = DataFolder(file.parent / ".docshell")
    if own.sources and all(each.location == source for each in own.sources):
        source = None
    elif not source and not own.sources:
        if last := data.last_source():
            source = present_location(data, last, own.store)
        elif not (own.store.url or own.server.docs_url):
            source = str(manual())
    config = _for_site(own, replace(origin, source=source))
    if source:
        adopt_moved_site(data, source, config.store)
    if config.ui.logo and not config.ui.logo.is_file() and not lenient:
        raise DocshellError(f"No logo at {config.ui.logo}. Correct [ui] logo in {file.name}.")
    return config


def manual() -> Path:
    here = Path(__file__).parents[1]
    return here / "manual" if (here / "manual").is_dir() else here.parent / "docs"


def _validated(origin: Origin) -> Config:
    tables = overridden(origin.tables, own_variables(origin.dotenv), Config)
    config = _parsed(tables, origin.file.parent, origin.file.name)
    export_keys(origin.dotenv, config)
    return config


def _parsed(tables: Tables, home: Path, name: str) -> Config:
    """With its relative paths made absolute."""
    try:
        config = Config.model_validate(tables)
    except ValidationError as error:
        raise DocshellError(explain(error, Config, name)) from None
    changes: dict[str, Any] = {"sources": tuple(_located(each, home) for each in config.sources)}
    if config.ui.logo:
        changes["ui"] = config.ui.model_copy(update={"logo": home / config.ui.logo.expanduser()})
    if config.prompts.folder:
        folder = home / config.prompts.folder.expanduser()
        changes["prompts"] = config.prompts.model_copy(update={"folder": folder})
    model = home / Path(config.embedding.model).expanduser()
    if not config.embedding.base_url and (model.is_dir() or config.embedding.model[:1] in ".~"):
        changes["embedding"] = config.embedding.model_copy(update={"model": str(model.resolve())})
    return config.model_copy(update=changes)


def _for_site(own: Config, origin: Origin) -> Config:
    """The config as it is, or with the origin's SOURCE in place of its `[[sources]]`."""
    if not origin.source:
        return _with_origin(own, origin)
    is_manual, folder = origin.source == str(manual()), Path(origin.source)
    is_local = folder.is_absolute() and not is_manual
    found = [*configs_above(folder), *configs_below(folder)] if is_local else []
    # One that has vanished stays on the list, so that its restrictions do not go with it.
    files = tuple(
        dict.fromkeys([*origin.others, *(f for f in found if f.resolve() != origin.file.resolve())])
    )
    changes = inherited(origin.source, own, [_of_another_project(file) for file in files])
    if is_manual:
        changes["sync"] = own.sync.model_copy(update={"upcoming": tuple(own.access)})
    if own.sources:
        changes["store"] = StoreSettings()
    return _with_origin(own.model_copy(update=changes), replace(origin, others=files))


def _of_another_project(file: Path) -> Config:
    """Only its restrictions are used: its models and store could send our keys anywhere."""
    if not (tables := read_tables(file)):
        raise DocshellError(f"{file} is empty. Put its settings back, or delete it.")
    return _parsed(tables, file.parent, str(file))


def _with_origin(config: Config, origin: Origin) -> Config:
    config._origin = origin  # type: ignore[misc]
    return config


def _located(source: SourceSettings, home: Path) -> SourceSettings:
    if not source.is_folder:
        return source
    location = (home / Path(source.location).expanduser()).resolve()
    return source.model_copy(update={"location": str(location)})
