"""Runs commands, and the pipelines of a plain command."""

import errno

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
            process.call.refusal = (
                f"{process.name}: {failure}"[:300].encode(errors="replace").decode()
            )
    except HelpWanted as options:
        yield encode(f"{process.name} {command.usage if command else ''}\n{options}")


def run_pipelines(shell: Process, pipelines: list[Pipeline]) -> Output:
    for pipeline in pipelines:
        if pipeline.after == ("&&" if shell.status else "||"):
            continue
        processes: list[Process] = []
        streams: list[Output] = []
        for stage in pipeline.stages:
            argv = _expand(shell, stage.words)
            process = Process(
                shell.call, argv, shell.cwd, execute, streams[-1] if streams else None
            )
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
            # An empty word that comes of braces is dropped, and one that was quoted is kept.
            argv += globs.expand(shell.call, shell.cwd, pattern) if pattern or not word else []
            if len(argv) > limits.WORDS:
                raise globs.too_many_words()
    return argv


def _routed(shell: Process, process: Process, stage: Stage) -> Output:
    """What a stage sends down the pipe, once its redirections are applied."""

    def route(stream: int, data: bytes) -> Output:
        if stage.targets[stream] == 2:
            shell.errors.append(data)
        # An empty part lets the reader collect errors, and see the clock.
        yield data if stage.targets[stream] == 1 else b""

    def errors() -> Output:
        data = b"".join(process.errors)
        process.errors.clear()
        return route(2, data)

    try:
        for chunk in _started(shell, process, stage):
            shell.call.time_left()
            if process.errors:
                yield from errors()
            yield from route(1, chunk)
    except limits.LimitError:
        shell.errors += process.errors if stage.targets[2] == 2 else []
        raise
    yield from errors()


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
