"""Every command of ours."""

from collections.abc import Callable
from dataclasses import dataclass

from fsserver.shell.commands import (
    cat,
    column,
    cut,
    diff,
    du,
    find,
    grep,
    head,
    links,
    ls,
    map,
    rg,
    search,
    small,
    toc,
    tree,
    wc,
    xargs,
)
from fsserver.shell.core.process import Output, Process, lines


@dataclass(frozen=True)
class Command:
    run: Callable[[Process], Output]
    usage: str = ""
    trouble: int = 1
    """Its exit status after an error."""


def help_(process: Process) -> Output:
    names = [name for name in process.args if name in COMMANDS]
    listed = names or [name for name, command in COMMANDS.items() if "  " in command.usage]
    rows = [f"{name} {COMMANDS[name].usage}".partition("  ") for name in listed]
    yield lines(f"{usage:42}{purpose}".rstrip() for usage, _, purpose in rows)
    if not names:
        others = sorted({name for name in COMMANDS if COMMANDS[name].usage} - {*listed} | FILTERS)
        yield lines([
            f"{'cat PAGE#anchor':42}one section; any command can open one",
            "",
            f"As in GNU, with bash's pipes, loops and globs: {' '.join(others)}",
            "The files are read-only, and each call starts afresh in /.",
        ])  # fmt: skip


_GREP = Command(grep.grep, "[OPTION]... PATTERN [PATH]...", 2)
_FILES = "[OPTION]... [PATH]..."
COMMANDS: dict[str, Command] = {
    "search": Command(search.search, '[-k COUNT] [-l] "QUERY" [PATH]  ranked passages', 2),
    "semantic_search": Command(search.search, '"QUERY" [PATH]  the same as search', 2),
    "map": Command(map.map_, "[--chars N] [PATH]  folders and page titles"),
    "toc": Command(toc.toc, "[-L DEPTH] PATH...  headings, with line ranges and anchors"),
    "links": Command(links.links, "[--internal] PATH...  what a page links to"),
    "backlinks": Command(links.backlinks, "PATH...  what links to a page"),
    "diff": Command(diff.diff, "[OPTION]... OLD NEW", 2),
    "file": Command(small.file, _FILES),
    "du": Command(du.du, _FILES),
    "grep": _GREP,
    "egrep": _GREP,
    "fgrep": _GREP,
    "rg": Command(rg.rg, _GREP.usage, 2),
    "find": Command(find.find, "[PATH]... [EXPRESSION]"),
    "ls": Command(ls.ls, _FILES, 2),
    "tree": Command(tree.tree, _FILES),
    "wc": Command(wc.wc, _FILES),
    "cat": Command(cat.cat, _FILES),
    "column": Command(column.column, _FILES),
    "cut": Command(cut.cut, _FILES),
    "head": Command(head.head, _FILES),
    "tail": Command(head.tail, _FILES),
    "xargs": Command(xargs.xargs, "[OPTION]... [COMMAND]..."),
    "seq": Command(small.seq, "[OPTION]... [FIRST [STEP]] LAST"),
    "tee": Command(small.tee),
    "sleep": Command(small.sleep),
    "help": Command(help_),
    **dict.fromkeys(("rm", "rmdir", "touch", "chown", "chgrp", "mktemp"), Command(small.write)),
    **dict.fromkeys(("curl", "wget", "http"), Command(small.offline)),
}
FILTERS = {
    "sed", "awk", "gawk", "jq", "yq", "sort", "uniq", "tr", "nl", "tac", "rev", "paste",
    "comm", "join", "cmp", "fold", "fmt", "basename", "dirname", "realpath",
    "echo", "pwd", "true", "false", "od", "md5sum", "sha256sum", "base64", "stat",
}  # fmt: skip
"""bashkit's commands that keep no state, and so can be stages of a plain pipeline."""
PLAIN = {*COMMANDS, *FILTERS, "cd"}
