"""The docs that an eval runs on: the user's own site, or the pages of a SQuAD file."""

import logging
from collections.abc import Callable, Set
from dataclasses import dataclass

from docshell.config.loading import Config, load_config
from docshell.server.site import open_site
from evals.gold import place_gold
from evals.questions import Question, QuestionSet
from fsserver.snapshot.view import View
from store.chunk import digest
from store.errors import DocshellError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Subject:
    config: Config
    view: View
    questions: list[Question]
    facts: dict[str, str]
    """What a reader needs to tell this run from another."""


def open_subject(
    config: Config, asked: QuestionSet, groups: Set[str], progress: Callable[[int, int], None]
) -> Subject:
    if asked.pages:
        config = sync_apart(config, asked, progress)
    site = open_site(config)
    if not (snapshot := site.reload()):
        raise DocshellError(
            "No docs are stored yet. Run `docshell sync SOURCE`, or let the first sync finish."
        )
    view = View(snapshot, groups)
    if not view.numbers:
        raise DocshellError("This caller may see no page. Name a group with --as.")
    mounts = [source.mount for source in config.sources]
    questions, missing = place_gold(asked.questions, view.numbers, mounts)
    facts = {
        "questions": f"{len(questions):,} ({asked.name})",
        "pages": f"{len(view.numbers):,}",
        "revision": snapshot.revision,
        "embedding": config.embedding.model,
    }
    if missing:
        facts["missing gold pages"] = str(len(missing))
        named = ", ".join(missing[:5]) + (f" and {len(missing) - 5} more" if missing[5:] else "")
        log.warning("Gold pages that are not in the docs count as misses: %s", named)
    return Subject(config, view, questions, facts)


def sync_apart(config: Config, asked: QuestionSet, progress: Callable[[int, int], None]) -> Config:
    """Syncs the file's own pages into a store of their own, with the user's models."""
    from ingest.sync import Syncer

    name = digest(*(part for page in asked.pages.items() for part in page))[:12]
    folder = config.data / "squad" / name
    for path, text in asked.pages.items():
        file, data = folder / path, text.encode(errors="replace")
        if not file.exists() or file.read_bytes() != data:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
    # Nothing of this may reach the user's own store or servers.
    tables = ("store", "sync", "server", "access")
    alone = {table: Config.model_fields[table].default for table in tables}
    file_if_any = config.file if config.file.exists() else None
    apart = load_config(file_if_any, str(folder)).model_copy(update=alone)
    Syncer(apart.data, lambda: apart, progress=progress).run()
    return apart
