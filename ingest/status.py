"""Noting how a sync went, for `docshell status` and the admin page."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from msgspec.structs import replace

from ingest.planning.plan import Plan
from ingest.report import SyncReport
from ingest.sources.location import kind, shown
from store.errors import DocshellError, StoreError
from store.status import Status, now
from store.store import Store
from store.writer import Writer


class Stopped(DocshellError):
    """The sync was asked to end, which is no failure. The next one resumes."""


def record_success(store: Store, plan: Plan, report: SyncReport) -> None:
    sources = [
        {"location": shown(source.location), "mount": source.mount, "version": files.version}
        for source, files in plan.draft.sources
    ]
    problems = [problem._asdict() for problem in report.problems[:200]]
    # A run that has not asked a remote source says nothing of whether that is still down.
    partial = plan.options.local and any(kind(each) != "folder" for each in plan.settings.sources)
    last = store.board.read() if partial else Status(last_success=now())
    store.board.write(
        replace(
            last,
            sources=sources,
            problems=problems,
            problem_count=len(report.problems),
            warnings=report.warnings,
            generators=dict(islice(report.generators.items(), 20)),
            findings=[finding.with_first(200) for finding in report.findings],
        )
    )


@contextmanager
def recording_failure(writer: Writer) -> Iterator[None]:
    try:
        yield
    except Stopped:
        raise
    except Exception as error:
        failure = {"time": now(), "message": (str(error) or type(error).__name__)[:1000]}
        with suppress(StoreError):  # The first error is the one to show.
            if not writer.store.local:
                writer.state()  # Raises if another sync has taken over, and so owns the status.
            board = writer.store.board
            board.write(replace(board.read(), last_error=failure))
        raise
