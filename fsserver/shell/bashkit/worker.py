"""The worker process: the only code that imports bashkit.

Native code that overflows its stack or runs out of memory takes its process with it, and some of
it cannot be interrupted. So it runs here, with no environment and no docs: it asks the server for
each file and for each of our commands, and the server kills it at the deadline.
"""

import errno
import marshal
import os
import resource
import signal
import sys
from multiprocessing.connection import Connection
from typing import Any

import bashkit

from fsserver.shell import limits
from fsserver.shell.bashkit import INPUT, OUTPUT
from fsserver.shell.bashkit.filesystem_abi import CallbackFilesystem


class Interpreter:
    def __init__(self, server: Connection) -> None:
        self._server = server
        self._callbacks = CallbackFilesystem(self._file)
        self._files = bashkit.FileSystem.from_capsule(self._callbacks.capsule)
        self._own: dict[str, bytes] = {}

    def serve(self) -> None:
        while True:
            script, cwd, env, commands, own, piped, seconds = self._receive()
            # Ends this process even if the server died and cannot.
            signal.alarm(int(seconds) + 5)
            self._own = dict(own)
            result = self._run(script, cwd, env, commands, piped)
            self._own = {}
            signal.alarm(0)
            self._send("done", *result)

    def _run(
        self, script: str, cwd: str, env: dict[str, str], commands: list[str], piped: bool
    ) -> tuple[bytes, bytes, int, str]:
        bash = bashkit.Bash(
            username="docs",
            hostname="docshell",
            cwd=cwd,
            env={"HOME": "/", "LANG": "C.UTF-8", **env},
            max_commands=limits.STEPS,
            max_loop_iterations=limits.STEPS,
            custom_builtins={
                **dict.fromkeys(commands, self._command),
                "docshell-input": self._input,
            },
        )
        bash.mount("/", self._files)
        if piped:
            # bashkit keeps 1 MB of what a script prints, but all of what it writes to a file.
            self._own[OUTPUT] = b""
            if len(self._own.get(INPUT, b"")) > limits.COLLECTED_BYTES // 4:
                # A redirected file counts twice towards bashkit's own limit, and a pipe once.
                script = f"docshell-input | {script}"
            elif INPUT in self._own:
                script += f" 0<{INPUT}"
            # Without the numbers, bashkit would take a last word '{print}' for a descriptor's name.
            result = bash.execute_sync(f"{script} 1>>{OUTPUT}")
            return self._own[OUTPUT], result.stderr.encode(), result.exit_code, result.error or ""
        # A script that is ended early returns nothing of what it printed before.
        early: list[tuple[str, str]] = []
        result = bash.execute_sync(script, lambda out, err: early.append((out, err)))
        printed = [(result.stdout, result.stderr)] if result.error is None else early
        stdout, stderr = ("".join(part[n] for part in printed).encode() for n in (0, 1))
        return stdout, stderr, result.exit_code, result.error or ""

    def _input(self, context: bashkit.BuiltinContext) -> str:
        return self._own.get(INPUT, b"").decode(errors="replace")

    def _command(self, context: bashkit.BuiltinContext) -> bashkit.BuiltinResult:
        pipes = {
            arg: context.fs.read_file(arg)
            for arg in context.argv
            if arg.startswith("/dev/fd/") and context.fs.exists(arg)
        }
        argv, stdin = [context.name, *context.argv], context.stdin
        self._send("command", argv, context.cwd, dict(context.env), stdin is not None, pipes)
        while (reply := self._receive()) == "stdin":
            self._send((stdin or "").encode())
        stdout, stderr, status = reply
        return bashkit.BuiltinResult(
            stdout.decode(errors="replace"), stderr.decode(errors="replace"), status
        )

    def _file(self, operation: str, path: str, data: bytes = b"") -> Any:
        if operation == "write":
            if path != OUTPUT or path not in self._own:
                raise OSError(errno.EROFS, os.strerror(errno.EROFS))
            self._own[path] += data
            return None
        if path in self._own and operation != "list":
            return self._own[path] if operation == "read" else (False, len(self._own[path]))
        self._send(operation, path)
        code, answer = self._receive()
        if code:
            raise OSError(code, os.strerror(code))
        return answer

    def _send(self, *message: Any) -> None:
        self._server.send_bytes(marshal.dumps(message))

    def _receive(self) -> Any:
        try:
            return marshal.loads(self._server.recv_bytes())
        except (EOFError, OSError):
            os._exit(0)


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (limits.WORKER_BYTES, limits.WORKER_BYTES))
    Interpreter(Connection(0)).serve()
