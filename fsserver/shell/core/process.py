"""One running command.

A command is a generator of its standard output, so a pipeline does only the work that its last
stage asks for. When nobody reads any more, `stopped` is set and the generator is run to its end:
it skips what it can, and still reports its errors and its status.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from fsserver.shell import limits
from fsserver.shell.core.call import ShellCall
from fsserver.shell.limits import LimitError

Output = Iterator[bytes]
PART = 1 << 18
STDIN = ("-", "/dev/stdin")


class CommandError(Exception):
    """Ends one command, with this message and its status for trouble."""


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def lines(texts: Iterable[str], end: str = "\n") -> bytes:
    return encode(end.join([*texts, ""]))


def too_much() -> LimitError:
    return LimitError(
        f"a command would keep more than {limits.COLLECTED_BYTES // 10**6} MB or "
        f"{limits.COLLECTED_LINES:,} lines. Narrow its input first, with grep or head."
    )


def bounded(chunks: Iterable[bytes]) -> Output:
    """A stream that is about to be kept whole in memory."""
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > limits.COLLECTED_BYTES:
            raise too_much()
        yield chunk


def collect(chunks: Iterable[bytes]) -> bytes:
    """A whole stream, for a command that cannot work on parts."""
    collected = bytearray()
    for chunk in bounded(chunks):
        collected += chunk
    if len(collected) > limits.COLLECTED_LINES and collected.count(b"\n") > limits.COLLECTED_LINES:
        raise too_much()
    return bytes(collected)


def parts(data: bytes) -> Output:
    return (data[at : at + PART] for at in range(0, len(data), PART))


def whole_lines(chunks: Iterable[bytes]) -> Output:
    """The same stream, in parts of a modest size that end where a line ends."""
    rest = b""
    for chunk in (part for each in chunks for part in parts(each)):
        end = chunk.rfind(b"\n") + 1
        if end:
            yield rest + chunk[:end]
            rest = chunk[end:]
        else:
            rest += chunk
            if len(rest) > limits.LINE_BYTES:
                raise LimitError(f"a line is longer than {limits.LINE_BYTES // 10**6} MB.")
    if rest:
        yield rest


@dataclass
class Process:
    call: ShellCall
    argv: list[str]
    cwd: str
    execute: Callable[["Process"], Output]
    """Runs any command, ours or bashkit's."""
    stdin: Output | None = None
    """None when nothing is piped or redirected in."""
    env: Mapping[str, str] = field(default_factory=dict)
    pipes: Mapping[str, bytes] = field(default_factory=dict)
    """What `<(...)` produced, by path."""
    depth: int = 0
    stdin_is_file: bool = False
    status: int = 0
    stopped: bool = False
    errors: bytearray = field(default_factory=bytearray)
    """Standard error that the caller has yet to collect."""

    @property
    def name(self) -> str:
        return self.argv[0].rpartition("/")[2]

    @property
    def args(self) -> list[str]:
        return self.argv[1:]

    def report(self, data: bytes) -> None:
        """Writes to standard error."""
        if len(self.errors) + len(data) > limits.COLLECTED_BYTES:
            raise too_much()
        self.errors += data

    def warn(self, message: str, status: int | None = 1) -> None:
        self.call.time_left()
        self.report(encode(f"{self.name}: {message}\n"))
        if status is not None:
            self.status = status

    def locate(self, typed: str) -> str:
        self.call.time_left()
        return self.call.locate(typed, self.cwd)

    def find(self, typed: str) -> str:
        """The located path, or "" if there is none."""
        try:
            return self.locate(typed)
        except OSError:
            return ""

    def listing(self, typed: str) -> list[str] | None:
        """The names in a folder, or None if this is no folder."""
        return self.call.view.folders.get(self.find(typed))

    def located(
        self, operands: list[str], subject: str = "{}", status: int = 1
    ) -> Iterator[tuple[str, str]]:
        """Each operand with its path. One that has none is reported, in the place of `{}`."""
        for typed in operands:
            try:
                yield typed, self.locate(typed)
            except OSError as error:
                self.warn(f"{subject.format(typed)}: {error.strerror}", status)

    def is_stream(self, typed: str) -> bool:
        return typed in STDIN or typed == "/dev/null" or typed in self.pipes

    def open(self, typed: str) -> Output:
        """An operand's bytes. Raises OSError at once, not on the first read."""
        if typed in STDIN:
            return self.stdin or iter(())
        if self.is_stream(typed):
            return iter((self.pipes.get(typed, b""),))
        return iter((self.call.read(self.locate(typed)),))

    def stream(self, typed: str) -> Output:
        """An operand's bytes, for as long as this command's own output is read."""
        chunks = self.open(typed)
        while not self.stopped and (chunk := next(chunks, None)) is not None:
            yield chunk

    def read(self, typed: str) -> bytes:
        """An operand that the command cannot do without."""
        try:
            return self.collect(self.open(typed))
        except OSError as error:
            raise CommandError(f"{typed}: {error.strerror}") from None

    def collect(self, chunks: Output) -> bytes:
        """A whole input. Several stages of a pipe may each keep one at the same time."""

        def counted() -> Output:
            size = 0
            for chunk in chunks:
                self.keep(size := size + len(chunk))
                yield chunk

        return collect(counted())

    def keep(self, size: int) -> None:
        self.call.kept[id(self)] = size
        if sum(self.call.kept.values()) > 2 * limits.COLLECTED_BYTES:
            raise too_much()

    def child(self, argv: list[str], cwd: str | None = None) -> "Process":
        if self.depth >= limits.NESTING:
            raise LimitError(f"commands are nested more than {limits.NESTING} deep.")
        return Process(
            self.call, argv, cwd or self.cwd, self.execute, None, self.env, self.pipes,
            depth=self.depth + 1, stopped=self.stopped, errors=self.errors,
        )  # fmt: skip

    def relay(self, child: "Process") -> Output:
        """Runs a child, whose output is this command's."""
        for chunk in self.execute(child):
            yield chunk
            child.stopped = self.stopped
