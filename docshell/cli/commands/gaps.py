"""`docshell gaps`."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from docshell.cli.options import ConfigOption, JsonOption


def gaps(as_json: JsonOption = False, config_file: ConfigOption = None) -> None:
    """Print unanswered questions, broken links and near-duplicate pages."""
    from docshell.cli.client import check, connect
    from docshell.config.loading import load_config
    from docshell.terminal import inert, write

    with connect(load_config(config_file), admin=True) as client:
        report = check(client.get("/admin/gaps")).json()
    if as_json:
        write(sys.stdout, json.dumps(report, indent=2) + "\n")
        return
    write(sys.stdout, inert("\n".join(_lines(report))) + "\n")
    if report["notice"]:
        write(sys.stderr, report["notice"] + "\n")


def _lines(report: dict[str, Any]) -> Iterator[str]:
    shown, total = len(report["gaps"]), report["total_gaps"]
    yield f"Gaps: {total or 'none'}" + (f" (the first {shown} follow)" if shown < total else "")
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
    yield f"\nBroken links: {len(report['broken_links']) or 'none'}"
    for link in report["broken_links"]:
        yield f"  {link['file']} -> {link['target']}"
    yield f"\nNear-duplicate pages: {len(report['duplicates']) or 'none'}"
    for group in report["duplicates"]:
        yield f"{group['similarity']:>6.0%}  " + "\n        ".join(group["files"])


def _line(text: str) -> str:
    return " ".join(text.split())
