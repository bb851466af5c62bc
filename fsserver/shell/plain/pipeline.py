"""Runs commands, and the pipelines of a plain command."""

import errno
from itertools import chain

from fsserver.shell import limits
from fsserver.shell.bashkit.script import run_program
from fsserver.shell.commands.table import COMMANDS
from fsserver.shell.core import globs
from fsserver.shell.core.call import os_error
from fsserver.shell.core.options import HelpWanted
from fsserver.shell.core.process import CommandError, Output, Process, encode, parts
from fsserver.shell.plain.parser import Pipeline, Stage


def execute(process: Process) -> Output:
    """Runs one command: ours if there is one of that name, else bashkit's."""
    process.call.time_left()
    command = COMMANDS.get(process.name)
    try:
        yield from command.run(process) if command else run_program(process, COMMANDS)
    except CommandError as failure:
        process.warn(str(failure), command.trouble if command else 1)
        if str(failure).startswith("unsupported"):
            refusal = f"{process.name}: {failure}"[:300]
            process.call.refusal = refusal.encode(errors="replace").decode()
    except HelpWanted as options:
        yield encode(f"{process.name} {command.usage if command else ''}\n{options}")
    finally:
        process.call.kept.pop(id(process), None)


def run_pipelines(shell: Process, pipelines: list[Pipeline]) -> Output:
    for pipeline in pipelines:
        if pipeline.after == ("&&" if shell.status else "||"):
            continue
        last = _RunningStage(shell, pipeline.stages[0], None)
        for stage in pipeline.stages[1:]:
            last = _RunningStage(shell, stage, last)
        last.process.stopped = shell.stopped
        for chunk in last.output:
            yield chunk
            last.process.stopped = shell.stopped
        shell.status, shell.cwd = last.process.status, last.process.cwd


class _RunningStage:
    def __init__(self, shell: Process, stage: Stage, before: "_RunningStage | None") -> None:
        self.shell, self.stage, self.before = shell, stage, before
        argv = globs.expand_words(shell, stage.words, before.words if before else [])
        self.words: list[str] = (before.words if before else []) + argv
        """The words of the pipeline so far, which share one limit."""
        stdin = before.output if before else None
        self.process = Process(shell.call, argv, shell.cwd, execute, stdin)
        self.output: Output = self._output()

    def _output(self) -> Output:
        """What the stage sends down the pipe, once its redirections are applied."""
        try:
            # The empty chunk at the end carries the last errors.
            for chunk in chain(_started(self.shell, self.process, self.stage), [b""]):
                errors = bytes(self.process.errors)
                self.process.errors.clear()
                # A stage may multiply what it is given. Cutting its output into parts keeps the
                # next from multiplying that again. An empty part lets the reader collect errors.
                data = self._route(2, errors) + self._route(1, chunk)
                for part in parts(data) if data else [b""]:
                    self.shell.call.time_left()
                    yield part
        except limits.LimitError:
            self._route(2, bytes(self.process.errors))
            raise
        if self.before:
            # The stage before is ended now, so that what it keeps in memory is freed.
            self.before.process.stopped = True
            for _ in self.before.output:
                pass

    def _route(self, stream: int, data: bytes) -> bytes:
        target = self.stage.targets[stream]
        if target == 2:
            # More than this is never shown.
            self.shell.errors += data[: max(8 * limits.OUTPUT_CHARS - len(self.shell.errors), 0)]
        return data if target == 1 else b""


def _started(shell: Process, process: Process, stage: Stage) -> Output:
    """Opens the input and changes folder, which the shell does itself."""
    subject = ""
    try:
        if stage.source is not None:
            subject, *more = globs.expand_words(shell, [stage.source], []) or [""]
            if more:
                raise OSError(0, "ambiguous redirect")
            process.stdin, process.stdin_is_file = process.open(subject), True
        if process.name != "cd":
            return execute(process)
        if process.args[1:]:
            subject = "cd"
            raise OSError(0, "too many arguments")
        target = process.args[0] if process.args else "/"
        subject = f"cd: {target}"
        if not shell.call.is_folder(path := process.locate(target or ".")):
            raise os_error(errno.ENOTDIR)
        process.cwd = path
    except OSError as error:
        process.report(encode(f"bash: {subject}: {error.strerror}\n"))
        process.status = 1
    return iter(())
