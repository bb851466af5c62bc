"""Real bash, GNU tools and ripgrep on a copy of a tree: what the shell is compared with."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fsserver.shell import limits
from fsserver.shell.run import run
from fsserver.snapshot.snapshot import Snapshot
from fsserver.snapshot.view import View
from store.chunk import Chunk
from store.page import Page

PROGRAMS = ("bash", "gawk", "rg", "tree", "jq", "column", "file")
ON_DISK = re.compile(
    r"\b(du|stat)\b|\bls( +-\S+)* +-[a-zA-Z1]*[lsSgo]|--du|--sort=size|\btree\b.* -\w*[sh]"
)
"""Commands that show the size of folders, which a filesystem in memory reports otherwise."""
OWNER = re.compile(r"(?m)^( *\d* ?[-d][-rwx]{9} +\d+)(?: +[a-z]\S*){1,2}")


def read_tree(folder: Path) -> dict[str, str]:
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    return {f"/{f.relative_to(folder)}": f.read_bytes().decode(errors="replace") for f in files}


def unrendered(texts: Mapping[str, str]) -> View:
    chunks = {path: Chunk(text, "") for path, text in texts.items()}
    pages = [Page(path, path, (path,)) for path in texts]
    return View(Snapshot.of("unrendered", pages, chunks))


@dataclass(frozen=True)
class Reference:
    view: View
    ordered: Path
    """A copy whose folders list their names in order, so that `grep -r | head` can be compared."""
    disk: Path
    env: dict[str, str]

    def run(self, command: str) -> tuple[str, int]:
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.disk if ON_DISK.search(command) else self.ordered,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=120,
        )
        return done.stdout.decode(errors="replace"), done.returncode

    def both(self, command: str) -> tuple[tuple[str, int], tuple[str, int]]:
        """Our output and status, and the real ones, without what may differ."""
        ours, (stdout, status) = run(self.view, command), self.run(command)
        if ours.truncated and len(stdout) > limits.OUTPUT_CHARS:
            # Both are then compared whole, by their digests.
            command = f"{command} | md5sum" if "\n" not in command else f"({command}) | md5sum"
            if stdout.startswith(ours.stdout) and ours.exit_code == status:
                ours, (stdout, status) = run(self.view, command), self.run(command)
        mine = ours.stdout
        for root in (self.ordered, self.disk):
            stdout = stdout.replace(f"{root}/", "/").replace(str(root), "/")
        if ON_DISK.search(command):
            mine, stdout = (re.sub(r"(?m)^d.* \.\./?$", "..", text) for text in (mine, stdout))
            mine, stdout = (OWNER.sub(r"\1", text) for text in (mine, stdout))
            if re.search(r"\b(du|find)\b", command):
                mine, stdout = ("\n".join(sorted(text.split("\n"))) for text in (mine, stdout))
        return (mine, ours.exit_code), (stdout, status)


def missing() -> list[str]:
    """What the comparison needs and this machine lacks."""
    absent = [name for name in PROGRAMS if not shutil.which(name)]
    return absent + ["/dev/shm"] * (not os.path.isdir("/dev/shm"))


@contextmanager
def reference(texts: Mapping[str, str]) -> Iterator[Reference]:
    with (
        tempfile.TemporaryDirectory(dir="/dev/shm") as memory,
        tempfile.TemporaryDirectory() as disk,
    ):
        tools = Path(disk, "tools")
        tools.mkdir()
        (tools / "awk").symlink_to(shutil.which("gawk") or "gawk")
        (tools / "ripgreprc").write_text("--sort=path\n")
        env = {
            "PATH": f"{tools}:{os.environ['PATH']}",
            "LC_ALL": "C.UTF-8",
            "TZ": "UTC",
            "RIPGREP_CONFIG_PATH": str(tools / "ripgreprc"),
        }
        # tmpfs lists a folder by age, and kernels differ on which end comes first.
        for name in "ab":
            Path(memory, name).touch()
        backwards = os.listdir(memory) == ["b", "a"]
        copies = Path(memory, "docs"), Path(disk, "docs")
        for copy in copies:
            for path in sorted(texts, key=lambda path: path.split("/"), reverse=backwards):
                file = copy / path[1:]
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(texts[path].encode())
            for entry in (copy, *copy.rglob("*")):
                entry.chmod(0o755 if entry.is_dir() else 0o644)
                os.utime(entry, (0, 0))
        yield Reference(unrendered(texts), *copies, env)
