"""Each command runs through docshell and real bash, GNU tools and ripgrep on the same files,
unrendered. It matches if standard output and exit status are the same, owners aside. The real tools
are given folders that list in sorted order. Output past the limit is compared whole, by digest.

`shell-commands.txt` in the data folder, if there is one, runs on `langchain`. The project's own
list runs on its own small tree; the shell was corrected against it, so it guards against
regressions and says little of unseen commands. For any other list, one command a line:
`python -m benchmarks.shell_fidelity DOCS COMMANDS`.
"""

import argparse
import difflib
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figure import Figure
from benchmarks.shell_reference import missing, read_tree, reference
from store.errors import DocshellError

OWN = Path(__file__).parents[1] / "tests/fsserver/shell"


def read_commands(file: Path) -> list[str]:
    lines = file.read_text(encoding="utf-8-sig").split("\n")
    return [line for line in lines if line.strip() and not line.startswith("#")]


def mismatches(docs: Path, commands: list[str]) -> Iterator[str]:
    """A report on each command that does not match."""
    if absent := missing():
        raise DocshellError(f"The comparison needs {', '.join(absent)}.")
    with reference(read_tree(docs)) as real:
        for command in commands:
            ours, theirs = real.both(command)
            if ours != theirs:
                old, new = (
                    [*text.split("\n")[:2000], f"[{code}]"] for text, code in (theirs, ours)
                )
                changes = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:10]
                yield "\n".join([f"$ {command}", *(f"    {line[:160]}" for line in changes)])


def run(data: Path) -> Iterator[Figure]:
    lists = {
        "langchain": (data / "langchain", data / "shell-commands.txt"),
        "own tree": (OWN / "docs", OWN / "commands.txt"),
    }
    for name, (docs, file) in lists.items():
        if file.exists():
            commands = read_commands(file)
            count = len(list(mismatches(docs, commands)))
            yield Figure(
                f"Commands that differ from GNU, of {len(commands)}", name, count, "commands"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare the shell with bash and GNU tools.")
    parser.add_argument("docs", type=Path)
    parser.add_argument("commands", type=Path)
    options = parser.parse_args()
    commands = read_commands(options.commands)
    reports = list(mismatches(options.docs, commands))
    print(*reports, f"{len(commands) - len(reports)} of {len(commands)} match", sep="\n")
    sys.exit(bool(reports))


if __name__ == "__main__":
    main()
