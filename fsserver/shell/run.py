"""The shell's one entry point."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from fsserver.shell import limits
from fsserver.shell.bashkit.script import run_script
from fsserver.shell.commands.table import COMMANDS, PLAIN
from fsserver.shell.core.call import ShellCall
from fsserver.shell.core.process import Output, Process
from fsserver.shell.core.suggest import suggestions
from fsserver.shell.limits import LimitError
from fsserver.shell.plain import parser
from fsserver.shell.plain.pipeline import execute, run_pipelines
from fsserver.snapshot.view import View


@dataclass(frozen=True)
class Result:
    stdout: str
    stderr: str
    exit_code: int
    truncated: bool = False
    touched: frozenset[str] = frozenset()
    """Pages whose text may be in the output."""


def run(
    view: View,
    command: str,
    stop: threading.Event | None = None,
    before_search: Callable[[], None] = lambda: None,
) -> Result:
    """Runs a command afresh in `/`. Blocking, thread-safe, and bounded by `limits`.

    Setting `stop` ends it early. Whatever `before_search` raises is passed on.
    """
    call = ShellCall(view, stop or threading.Event(), before_search)
    shell = Process(call, ["bash"], "/", execute)
    stdout, stderr = _Capture(), _Capture()
    notes = []
    try:
        for chunk in _output(shell, command):
            stdout.add(chunk)
            stderr.drain(shell.errors)
            shell.stopped = stdout.full
    except LimitError as error:
        notes.append(f"docshell: {error}\n")
        shell.status = limits.STATUS
    stderr.drain(shell.errors)
    out, err = stdout.text(), stderr.text()
    if shell.call.refusal not in err + out:
        # `2>/dev/null` is meant for missing files. This failure must not pass for "no matches".
        notes.append(shell.call.refusal + "\n")
    if stderr.full:
        notes.append(f"docshell: errors cut at {limits.OUTPUT_CHARS:,} characters.\n")
    if stdout.full:
        notes.append(_how_to_go_on(out))
    notes[:0] = suggestions(shell.call, err + out) if shell.call.missing else []
    err += "\n" * bool(notes and err and not err.endswith("\n")) + "".join(notes)
    return Result(out, err, shell.status, stdout.full or stderr.full, frozenset(shell.call.touched))


def _output(shell: Process, command: str) -> Output:
    if len(command) > limits.COMMAND_CHARS:
        raise LimitError(f"the command is longer than {limits.COMMAND_CHARS:,} characters.")
    command = command.encode(errors="replace").decode().replace("\0", "")
    pipelines = parser.parse(command, PLAIN)
    if pipelines is None:
        return run_script(shell, command, COMMANDS)
    return run_pipelines(shell, pipelines)


def _how_to_go_on(shown: str) -> str:
    if count := shown.count("\n"):
        where, rest = f"after line {count}", f"tail -n +{count + 1}"
    else:
        where, rest = "inside line 1", f"tail -c +{len(shown.encode()) + 1}"
    return (
        f"docshell: output cut {where}, at the limit of {limits.OUTPUT_CHARS:,} characters. "
        f"Narrow the command, or add `| {rest}` to see the rest.\n"
    )


class _Capture:
    """Keeps a stream up to the output limit."""

    def __init__(self) -> None:
        self._data = b""
        self.full = False

    def add(self, chunk: bytes) -> None:
        if chunk and not self.full:
            self._data += chunk[: 4 * limits.OUTPUT_CHARS + 4]
            if len(self._data) > limits.OUTPUT_CHARS:
                self.full = len(self._data.decode(errors="replace")) > limits.OUTPUT_CHARS + 3

    def drain(self, errors: bytearray) -> None:
        self.add(bytes(errors))
        errors.clear()

    def text(self) -> str:
        text = self._data.decode(errors="replace")
        self.full = len(text) > limits.OUTPUT_CHARS
        if self.full:
            text = text[: text.rfind("\n", 0, limits.OUTPUT_CHARS) + 1 or limits.OUTPUT_CHARS]
        return text
