"""The released code as a peer. It runs on the libraries that are installed for today's."""

import subprocess
import tarfile
import tempfile
from pathlib import Path

from store.errors import DocshellError

COMMIT = "f9ecde2"
PEER = f"release {COMMIT}"


def environment(data: Path) -> dict[str, str]:
    """The variables with which `python -P -m docshell` runs that commit, kept in `data`."""
    folder = data.resolve() / ".released" / COMMIT
    if not folder.exists():
        _unpack(folder)
    return {"PYTHONPATH": str(folder)}


def _unpack(folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Renamed at the end, so that half a tree is never taken for the whole one.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        archive, tree = Path(scratch, "tree.tar"), Path(scratch, "tree")
        command = ["git", "archive", "--output", str(archive), COMMIT]
        if subprocess.run(command, cwd=Path(__file__).parents[1]).returncode:
            raise DocshellError(f"This clone lacks commit {COMMIT}. Run `git fetch --unshallow`.")
        with tarfile.open(archive) as files:
            files.extractall(tree, filter="data")
        tree.rename(folder)
