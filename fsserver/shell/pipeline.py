"""Runs commands, and the pipelines of a plain command."""

import errno
from itertools import chain

from fsserver.shell import globs, limits
from fsserver.shell.bashkit.script import run_program
from fsserver.shell.call import os_error
from fsserver.shell.commands.table import COMMANDS
from fsserver.shell.options import HelpWanted
from fsserver.shell.plain import Pipeline, Stage
from fsserver.shell.process import CommandError, Output, Process, encode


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


def run_pipelines(shell: Process, pipelines: list[Pipeline]) -> Output:
    for pipeline in pipelines:
        if pipeline.after == ("&&" if shell.status else "||"):
            continue
        processes: list[Process] = []
        streams: list[Output] = []
        for stage in pipeline.stages:
            stdin = streams[-1] if streams else None
            process = Process(shell.call, _expand(shell, stage.words), shell.cwd, execute, stdin)
            processes.append(process)
            streams.append(_routed(shell, process, stage))
        processes[-1].stopped = shell.stopped
        for chunk in streams[-1]:
            yield chunk
            processes[-1].stopped = shell.stopped
        for process, stream in zip(processes[::-1], streams[::-1], strict=True):
            process.stopped = True
            for _ in stream:
                pass
        shell.status, shell.cwd = processes[-1].status, processes[-1].cwd


def _expand(shell: Process, words: list[str]) -> list[str]:
    argv: list[str] = []
    for word in words:
        for pattern in globs.braces(word):
            shell.call.time_left()
            argv += globs.expand(shell, pattern)
            if len(argv) > limits.WORDS:
                raise globs.too_many_words()
    return argv


def _routed(shell: Process, process: Process, stage: Stage) -> Output:
    """What a stage sends down the pipe, once its redirections are applied."""

    def route(stream: int, data: bytes) -> bytes:
        if stage.targets[stream] == 2 and data:
            shell.errors.append(data)
        return data if stage.targets[stream] == 1 else b""

    try:
        # The empty chunk at the end carries the last errors.
        for chunk in chain(_started(shell, process, stage), [b""]):
            shell.call.time_left()
            errors = b"".join(process.errors)
            process.errors.clear()
            # Even an empty chunk is passed on: it lets the reader collect errors.
            yield route(2, errors) + route(1, chunk)
    except limits.LimitError:
        shell.errors += process.errors if stage.targets[2] == 2 else []
        raise


def _started(shell: Process, process: Process, stage: Stage) -> Output:
    """Opens the input and changes folder, which the shell does itself."""
    subject = ""
    try:
        if stage.source is not None:
            subject, *more = _expand(shell, [stage.source]) or [""]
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
        process.errors.append(encode(f"bash: {subject}: {error.strerror}\n"))
        process.status = 1
    return iter(())
