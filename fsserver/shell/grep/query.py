"""What grep or rg was asked for."""

from dataclasses import dataclass
from typing import Literal

from fsserver.shell.grep.pattern import Pattern

Mode = Literal["lines", "count", "count-matches", "with-matches", "without-match", "quiet"]


@dataclass(frozen=True)
class GrepQuery:
    pattern: Pattern
    mode: Mode = "lines"
    invert: bool = False
    most: int | None = None
    """Matching lines in one file."""
    before: int = 0
    after: int = 0
    separator: bytes = b""
    """Printed between groups of lines that are not neighbours."""
    only_matching: bool = False
    names: bool = False
    numbers: bool = False
    offsets: bool = False
    null: bool = False
    """Whether a NUL follows each file's name."""
    zero_counts: bool = True
    terminator: bytes = b"\n"
    binary: Literal["text", "report", "skip"] = "report"
    """What to do with a file that has a NUL."""
    ripgrep: bool = False
    """Where the two differ in the same option, and for the options below."""
    columns: bool = False
    each_match: bool = False
    heading: bool = False
    replacement: str | None = None
    trim: bool = False
    widest: int = 0
    preview: bool = False
    report: str = ""
    """Which of --json and --stats was given. Both count by file, so a pipe is read as one."""

    @property
    def line_by_line(self) -> bool:
        """Whether no line depends on another, so that a stream can be read in parts."""
        counts = self.numbers or self.offsets or self.before or self.after or self.most is not None
        whole = self.separator or self.heading or self.report or self.pattern.across_lines
        return self.mode in ("lines", "quiet") and not counts and not whole

    @property
    def multiline(self) -> bool:
        return self.ripgrep and self.pattern.across_lines
