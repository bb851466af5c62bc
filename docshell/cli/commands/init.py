"""`docshell init`."""

import json
import os
from importlib.resources import files
from pathlib import Path

from docshell.cli.options import ConfigOption, SourceArgument
from store.errors import DocshellError


def init(source: SourceArgument = None, config_file: ConfigOption = None) -> None:
    """Write a short, commented config."""
    file = config_file or Path(os.environ.get("DOCSHELL_CONFIG") or "docshell.toml")
    location = source or ("docs" if (file.parent / "docs").is_dir() else ".")
    text = files("docshell.config").joinpath("template.toml").read_text(encoding="utf-8")
    try:
        with file.open("x", encoding="utf-8") as config:
            config.write(text.replace('"docs"', json.dumps(location, ensure_ascii=False), 1))
    except FileExistsError:
        raise DocshellError(f"{file} exists already. Edit it, or move it away first.") from None
    except FileNotFoundError:
        raise DocshellError(f"No folder at {file.parent}. Make it first.") from None
    print(f"Wrote {file}. Next: docshell serve")
