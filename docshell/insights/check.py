"""All that a sync would refuse, skip, lose or leave unlinked. The store is only read."""

from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from docshell.insights.outside_links import try_outside_links
from ingest.planning.draft import Drafter, SyncOptions
from ingest.planning.plan import Plan
from ingest.render.renderer import Renderer
from ingest.settings import IngestSettings
from store.errors import DocshellError, StoreError
from store.settings import StoreSettings
from store.status import Finding, Level, Place
from store.store import open_store
from store.tree import Changes
from store.writer import Writer


@dataclass(frozen=True)
class CheckReport:
    pages: int
    generators: dict[str, str]
    findings: list[Finding]
    """The gravest first."""

    def fails(self, strict: bool) -> bool:
        levels = ("error", "warning") if strict else ("error",)
        return any(finding.level in levels for finding in self.findings)


def check_docs(
    settings: IngestSettings, data: Path, scratch: Path, links: bool, private_links: bool = False
) -> CheckReport:
    """`scratch` is an empty folder. It stands in for a store that is not there or is down."""
    drafter = Drafter(Renderer(data / "render"), data / "sources")
    writer, findings = _last_stored(settings, data, scratch)
    try:
        # Only a rebuild renders the text of unchanged pages, and with it their outside links.
        plan = Plan.make(writer, drafter, settings, SyncOptions(rebuild=links))
    except DocshellError as error:
        return CheckReport(0, {}, [_refused([str(error)]), *findings])
    report = plan.report(None, Changes([], [], []), 0)
    findings += report.findings
    if refusals := plan.refusals():
        findings.insert(0, _refused(refusals))
    else:
        places = [Place("", warning) for warning in report.warnings]
        fix = "Do as each line says, and remove a rule that is no longer needed."
        findings.append(Finding.of("site", "warning", "Warnings about the site", fix, places))
    if links:
        findings += try_outside_links(plan.draft.rendering, private_links)
    findings.sort(key=lambda finding: get_args(Level).index(finding.level))
    counted = [finding for finding in findings if finding.count]
    return CheckReport(len(plan.draft.pages), report.generators, counted)


def _last_stored(
    settings: IngestSettings, data: Path, scratch: Path
) -> tuple[Writer, list[Finding]]:
    findings = []
    if settings.store.url or (data / "chroma").exists():
        try:
            writer = Writer(open_store(settings.store, data), settings.sync.keep)
            writer.state()
            return writer, []
        except StoreError as error:
            title = "The store cannot be read, so the docs are not compared with the last sync"
            fix = "Run the check where the store can be reached."
            findings = [Finding.of("store", "note", title, fix, [Place("", str(error))])]
    return Writer(open_store(StoreSettings(), scratch), settings.sync.keep), findings


def _refused(reasons: list[str]) -> Finding:
    places = [Place("", reason) for reason in reasons]
    return Finding.of(
        "refused", "error", "A sync would be refused", "Do as each line says.", places
    )
