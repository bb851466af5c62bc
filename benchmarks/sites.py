"""Real trees, synced with the default embedder. Later runs reuse `.sites` in the data folder."""

import json
import subprocess
from pathlib import Path

from tests.support.site import DOCSHELL


def synced(data: Path, name: str, toml: str = "") -> Path:
    """The folder of a site over `NAME/docs`. Keys at the start of `toml` belong to the source."""
    folder = data / ".sites" / name
    folder.mkdir(parents=True, exist_ok=True)
    source = f"[[sources]]\nlocation = {json.dumps(str(data / name / 'docs'))}\n"
    (folder / "docshell.toml").write_text(source + toml)
    subprocess.run([*DOCSHELL, "sync"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder
