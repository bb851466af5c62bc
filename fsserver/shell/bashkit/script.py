"""Runs a script, or one of bashkit's filters, in a worker, and answers what it asks."""

import errno
import re
import shlex
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from fsserver.shell import limits
from fsserver.shell.bashkit import INPUT, OUTPUT
from fsserver.shell.bashkit.pool import InterpreterProcess, borrow
from fsserver.shell.bashkit.prepare import OURS, SEPARATE, prepare, renumbered
from fsserver.shell.core.call import ShellCall, os_error
from fsserver.shell.core.process import (
    CommandError,
    Output,
    Process,
    collect,
    decode,
    encode,
    too_much,
)
from fsserver.shell.limits import LimitError

RUNS_COMMANDS = {"sh", "bash", "env", "timeout", "nice", "nohup", "command", "eval", "awk", "gawk"}
CUT_SHORT = re.compile(rb"^\w+: [^\n]{0,40}\blimit\b[^\n]{0,20} exceeded.*", re.M)


def run_script(process: Process, script: str, commands: Collection[str]) -> Output:
    """`commands` are ours, and take the place of bashkit's."""
    yield from _run(process, prepare(script, commands), commands, {}, piped=False)


def run_program(process: Process, commands: Collection[str]) -> Output:
    """One command that is not ours, with all of its output."""
    argv = [process.name, *process.args]
    flags = (n for n, arg in enumerate(argv[:-1], 1) if re.fullmatch("-[a-z]*c[a-z]*", arg))
    if argv[0] in ("sh", "bash") and (at := next(flags, 0)) and argv[at].strip():
        # A nested shell would keep only the first megabyte that it prints.
        argv[at] = prepare(f"{{ {argv[at]}\n}} >>{OUTPUT}", commands, nested=True)
    separate = argv[0] == "sed" and any(map(SEPARATE.fullmatch, argv))
    own = dict(_ended(process, argv[1:-1])) if separate else {}
    for n, arg in enumerate(argv):
        if arg in process.pipes:
            argv[n] = f"/dev/.pipe{n}"
            own[argv[n]] = process.pipes[arg]
    if process.stdin is not None:
        own[INPUT] = process.collect(process.stdin)
    script = " ".join("'" + arg.replace("'", "'\\''") + "'" for arg in argv[1:])
    needed = commands if argv[0] in RUNS_COMMANDS else ()
    yield from _run(process, f"{shlex.quote(argv[0])} {script}", needed, own, piped=True)


def _ended(process: Process, words: list[str]) -> Iterator[tuple[str, bytes]]:
    """The pages among these words that lack a last newline, with one added."""
    for typed in dict.fromkeys(words):
        with suppress(OSError):
            text = process.call.read(path := process.locate(typed))
            if text[-1:] not in (b"", b"\n"):
                yield path, text + b"\n"


def _run(
    process: Process, script: str, commands: Collection[str], own: dict[str, bytes], piped: bool
) -> Output:
    call = process.call
    names = [OURS, *commands] if commands else []
    script = encode(script).decode(errors="replace")
    with borrow() as worker:
        reply: Any = (script, process.cwd, dict(process.env), names, own, piped, call.time_left())
        while (request := worker.exchange(call, reply))[0] != "done":
            if request[0] == "command":
                reply = _command(process, worker, *request[1:])
            else:
                reply = _file(call, *request)
    _, stdout, stderr, process.status, fatal = request
    if piped and (cut := CUT_SHORT.search(stderr)):
        raise LimitError(decode(cut[0]))
    if not piped or not fatal:
        process.report(renumbered(stderr))
    yield stdout
    if "live intermediate bytes" in fatal:
        raise too_much()
    if re.search("limit|budget|too large|too deep", fatal):
        raise LimitError(re.sub(r"^(execution error: |resource limit exceeded: )+", "", fatal))
    if fatal:
        process.report(renumbered(encode(f"bash: {fatal}\n")))
        process.status = 2 if fatal.startswith("parse error") else process.status


def _command(
    parent: Process,
    worker: InterpreterProcess,
    argv: list[str],
    cwd: str,
    env: dict[str, str],
    has_stdin: bool,
    pipes: dict[str, bytes],
) -> tuple[bytes, bytes, int]:
    def stdin() -> Output:
        # Only on demand: inside `while read`, every command is offered the loop's whole input.
        if not has_stdin:
            raise CommandError(f"has no input. In a pipe, write its name plainly: {argv[0]}")
        yield worker.exchange(parent.call, "stdin")[0]

    process = Process(
        parent.call, argv[argv[0] == OURS :] or ["true"], cwd, parent.execute,
        stdin() if has_stdin or argv[0] in ("cat", "grep") else None, env, pipes, parent.depth + 1,
    )  # fmt: skip
    if process.depth > 2 * limits.NESTING:
        raise LimitError("commands are nested too deep.")
    stdout = collect(process.execute(process))
    return stdout, bytes(process.errors), process.status


def _file(call: ShellCall, operation: str, typed: str) -> tuple[int, Any]:
    try:
        path = call.locate(typed)
        if operation == "read":
            return 0, call.read(path)
        if operation == "stat":
            return 0, (call.is_folder(path), call.size(path))
        if not call.is_folder(path):
            raise os_error(errno.ENOTDIR)
        inside = [(name, f"{path.rstrip('/')}/{name}") for name in call.view.folders[path]]
        return 0, [(name, call.is_folder(child), call.size(child)) for name, child in inside]
    except OSError as error:
        return error.errno or errno.EIO, None
