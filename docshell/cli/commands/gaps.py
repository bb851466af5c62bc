"""`docshell gaps`."""

import json
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from docshell.cli.options import ConfigOption, GroupsOption, JsonOption
from docshell.terminal import inert, write
from store.errors import DocshellError

PatchOption = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Write the approved changes for `git apply`; - is standard output."
    ),
]


def gaps(
    patch: PatchOption = None,
    groups: GroupsOption = None,
    as_json: JsonOption = False,
    config_file: ConfigOption = None,
) -> None:
    """Print unanswered questions, broken links and near-duplicate pages."""
    from docshell.cli.client import check, connect
    from docshell.config.loading import load_config

    with connect(load_config(config_file), groups, admin=True) as client:
        report = check(client.get("/admin/gaps/patches" if patch else "/admin/gaps")).json()
    if patch:
        notes = _write_patches(report["patches"], patch)
        notes += [f"Left out: {one['reason']}" for one in report["left_out"]]
        write(sys.stderr, inert("\n".join(notes)) + "\n")
        if as_json and str(patch) != "-":
            write(sys.stdout, json.dumps(report, indent=2) + "\n")
        raise typer.Exit(1 if report["left_out"] else 0)
    if as_json:
        write(sys.stdout, json.dumps(report, indent=2) + "\n")
        return
    write(sys.stdout, inert("\n".join(_lines(report))) + "\n")
    if report["notice"]:
        write(sys.stderr, report["notice"] + "\n")


def _write_patches(patches: list[dict[str, Any]], file: Path) -> list[str]:
    """Each further repository gets a numbered file. Returns what to tell the owner."""
    to_stdout = str(file) == "-"
    if to_stdout and len(patches) > 1:
        raise DocshellError("The changes are for several repositories. Give --patch a file.")
    notes = [] if patches else ["No approved change is waiting. Answer a gap on the admin page."]
    # With nothing to write the file is emptied, so that an old patch is not applied twice.
    for n, one in enumerate(patches or [{"patch": "", "changes": []}], 1):
        own = file if n == 1 else file.with_stem(f"{file.stem}-{n}")
        try:
            if to_stdout:
                write(sys.stdout, one["patch"])
            else:
                own.write_bytes(one["patch"].encode())
        except OSError as error:
            raise DocshellError(f"Cannot write {own}: {error.strerror}.") from None
        if changes := one["changes"]:
            command = shlex.join(["git", "apply", "-" if to_stdout else str(own.resolve())])
            many = f"{len(changes)} change{'s' * (len(changes) > 1)}"
            notes.append(f"{many}. At the top of {one['repository']}, run: {command}")
            notes += [f"  {c['file']}: {warning}" for c in changes for warning in c["warnings"]]
    return notes


def _lines(report: dict[str, Any]) -> Iterator[str]:
    yield f"Gaps: {report['total_gaps'] or 'none'}"
    for gap in report["gaps"]:
        down = f"  ({gap['thumbs_down']} thumbs down)" if gap["thumbs_down"] else ""
        yield f"{gap['count']:>5}  {_line(gap['question'])}{down}"
        for other in dict.fromkeys(one["question"] for one in gap["asked"]):
            if other != gap["question"]:
                yield f"       also: {_line(other)}"
        for one in gap["asked"]:
            if one["comment"]:
                yield f"       comment: {_line(one['comment'])}"
        if gap["nearest"]:
            yield f"       nearest: {', '.join(page['file'] for page in gap['nearest'])}"
    yield f"\nClosed gaps: {len(report['closed_gaps']) or 'none'}"
    for gap in report["closed_gaps"]:
        how = ": ".join(filter(None, gap["closed"].values()))
        yield f"{gap['count']:>5}  {_line(gap['question'])}  ({how})"
    if approved := sum(change["state"] == "approved" for change in report["changes"]):
        yield f"\nApproved changes: {approved}. Take them with `docshell gaps --patch FILE`."
    yield f"\nBroken links: {len(report['broken_links']) or 'none'}"
    for link in report["broken_links"]:
        yield f"  {link['file']} -> {link['target']}"
    yield f"\nNear-duplicate pages: {len(report['duplicates']) or 'none'}"
    for group in report["duplicates"]:
        yield f"{group['similarity']:>6.0%}  " + "\n        ".join(group["files"])


def _line(text: str) -> str:
    return " ".join(text.split())
