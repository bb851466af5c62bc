"""`docshell status`."""

import json
import sys

from docshell.cli.options import ConfigOption, JsonOption
from docshell.terminal import write


def status(as_json: JsonOption = False, config_file: ConfigOption = None) -> None:
    """Show the revision, the sources, and how the last sync went."""
    from docshell.config.loading import load_config
    from store.store import open_store

    config = load_config(config_file)
    found = open_store(config.store, config.data).status()
    if as_json:
        write(sys.stdout, json.dumps(found) + "\n")
        return
    revision, error = "none yet. Run `docshell sync`.", found["last_error"]
    if found["revision"]:
        revision = f"{found['revision']}, {found['pages']:,} pages"
        revision += ", rolled back until the source changes" * found["rolled_back"]
    rows = [("Revision", revision)]
    for source in found["sources"]:
        version = source["version"] and f" ({source['version']})"
        rows.append(("Source", f"{source['location']}{version} at {source['mount']}"))
    rows.append(("Last success", found["last_success"] or "never"))
    rows.append(("Last error", f"{error['time']} {error['message']}" if error else "none"))
    rows += [("Warning", warning) for warning in found["warnings"]]
    rows += [("Problem", f"{each['path']}: {each['message']}") for each in found["problems"]]
    if more := found["problem_count"] - len(found["problems"]):
        rows.append(("", f"And {more:,} more. `docshell sync --json` lists them all."))
    for finding in found["findings"]:
        if finding["level"] != "note":
            rows.append(("Check", f"{finding['title']} ({finding['count']:,}). {finding['fix']}"))
    write(sys.stdout, "".join(f"{name:<14}{value}\n" for name, value in rows))
