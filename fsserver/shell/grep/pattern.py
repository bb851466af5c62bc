"""A compiled pattern.

RE2 takes linear time, but lacks Unicode word boundaries, look-around and backreferences. It is
given the pattern without them, which matches more, and the `regex` module, which backtracks but
obeys a deadline, has the last word.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import re2
import regex
from re2 import _re2

from fsserver.shell import limits
from fsserver.shell.core.call import ShellCall
from fsserver.shell.core.process import CommandError, decode, encode
from fsserver.shell.grep import rewrite
from fsserver.shell.grep import syntax as s
from fsserver.shell.grep.needles import Needle
from fsserver.shell.grep.parser import Dialect, parse
from fsserver.shell.grep.pieces import Pieces, joined
from fsserver.shell.grep.required import Requirement, cheapest_requirement
from fsserver.shell.grep.steps import Step, Steps, spans_by_steps, steps_of
from fsserver.shell.grep.text import PART_LINES
from fsserver.shell.limits import LimitError

UNANCHORED = _re2.RE2.Anchor.UNANCHORED
RE2_STEPS = 50_000_000
"""RE2 cannot be interrupted, so one call gets at most this many bytes times the pattern's size."""
BACKTRACKING_STEPS = 4_000_000
"""The same for a repeated group in `regex`, which keeps a record of each turn."""
RE2_PROPERTIES = 24
"""Each Unicode class, such as \\w, takes RE2 a thousand instructions."""
STEPPED_LINES, STEPPED_BYTES = 64, 1 << 13
"""RE2 is through with fewer lines and bytes before NumPy is set up."""


class Pattern:
    def __init__(
        self,
        call: ShellCall,
        sources: Sequence[str],
        dialect: Dialect,
        flags: str = "",
        whole: str = "",
        across_lines: bool = False,
    ) -> None:
        """`whole` is "word" or "line" for -w and -x."""
        if sum(map(len, sources)) > limits.PATTERN_SIZE:
            raise _too_large()
        nodes: list[s.Node] = []
        groups = 0
        for source in sources:
            nodes.append(parse(encode(source).decode(errors="replace"), dialect, flags, groups))
            parts = s.walk(nodes[-1])
            groups += sum(isinstance(n, s.Group) and s.captures(n.opening) for n in parts)
        node = nodes[0] if len(nodes) == 1 else s.Choice(tuple(nodes))
        edges = {"word": (s.NO_WORD_BEFORE, s.NO_WORD_AFTER), "line": (s.START, s.END)}.get(whole)
        self.node = s.Series((edges[0], node, edges[1])) if edges else node
        self.nodes = s.walk(self.node)
        if (size := s.size(self.node)) > limits.PATTERN_SIZE:
            raise _too_large()
        self.call, self.across_lines = call, across_lines
        self.longest = dialect in ("fixed", "basic", "extended")
        self.reach = RE2_STEPS // size
        """The most bytes that RE2 is given at once."""
        self._coarse = rewrite.properties(self.node) > RE2_PROPERTIES
        self.exact = not (across_lines or self._coarse) and all(map(rewrite.re2_knows, self.nodes))
        """Whether RE2 has the whole pattern."""
        self.folds = any(getattr(node, "fold", False) for node in self.nodes)
        self.crowded: set[Needle] = set()
        self._core = rewrite.trimmed(self.node)
        self.matches_all = self._core == s.Series(())
        self.names_newline = any(isinstance(n, s.Char) and n.char == "\n" for n in self.nodes)
        repeats = (node for node in self.nodes if isinstance(node, s.Repeat) and node.most != 1)
        self._turns = sum(len(s.walk(node)) for node in repeats if s.children(node.item))
        self._risky = self._turns or sum(isinstance(n, s.Repeat | s.Choice) for n in self.nodes) > 2
        """Whether even a short line can take long. If not, handing over the GIL costs more."""
        if any(isinstance(n, s.Class) and "{" in n.members.replace(s.WORD, "") for n in self.nodes):
            _ = self._quick  # An unknown property is an error even if no line comes near.

    @cached_property
    def requirement(self) -> Requirement | None:
        return None if self.names_newline else cheapest_requirement(self._core)

    @property
    def may_match_newline(self) -> bool:
        classes = {rewrite.source_of(n, True) for n in self.nodes if isinstance(n, s.Class)}
        edges = s.EDGE_START in self.nodes
        return self.names_newline or edges or any(regex.match(each, "\n") for each in classes)

    @cached_property
    def steps(self) -> Steps | None:
        return None if self.across_lines else steps_of(self.node)

    @cached_property
    def _quick(self) -> Any:
        return _compile(self._core, longest=False, coarse=self._coarse)

    @cached_property
    def _spanning(self) -> Any:
        return _compile(self.node, self.longest)

    @cached_property
    def _full(self) -> "regex.Pattern[str]":
        rivals = self.longest and any(isinstance(node, s.Choice) for node in self.nodes)
        try:
            flags = regex.M | (regex.POSIX if rivals else 0)
            return regex.compile(rewrite.source_of(self.node, True), flags, cache_pattern=False)
        except regex.error as error:
            raise CommandError(f"invalid pattern: {error.msg}") from None

    def first_end(self, data: bytes, start: int, end: int) -> int:
        """Where RE2's first match ends, or -1."""
        return self._quick(UNANCHORED, data, start, end)[0][1]

    def matches(self, line: bytes) -> bool:
        self.call.time_left()
        if len(line) <= self.reach and not self.across_lines:
            found = self.first_end(line, 0, len(line)) >= 0
            if self.exact or not found:
                return found
        return any(self.find(decode(line)))

    def among(self, lines: Pieces) -> np.ndarray:
        """Which of the lines match."""
        steps = self.steps
        if steps and isinstance(steps[0], Step) and not steps[1:]:
            steps = [replace(steps[0], most=None)]  # One match for each run tells as much.
        # RE2 stops at a line's first match, so here a line's length is no reason for NumPy.
        if len(lines) >= STEPPED_LINES and (found := self._stepped(steps, lines)):
            return np.bincount(found[0], minlength=len(lines)) > 0
        return np.fromiter(map(self.matches, lines.unterminated()), bool)

    def _stepped(self, steps: Steps | None, lines: Pieces) -> tuple[np.ndarray, Pieces] | None:
        if not steps:
            return None
        self.call.time_left()
        data = joined([lines])
        try:
            starts, ends = spans_by_steps(steps, data)
        except UnicodeDecodeError:
            return None
        counts = np.diff(starts.searchsorted(np.cumsum(lines.sizes)), prepend=0)
        return np.arange(len(lines)).repeat(counts), Pieces(data, starts, ends - starts)

    def found_in(self, lines: Pieces) -> Iterator[tuple[np.ndarray, Pieces]]:
        """The matches in the lines, some at a time, each with the place of its line among them."""
        many = len(lines) >= STEPPED_LINES or STEPPED_BYTES < lines.sizes.sum() <= limits.LINE_BYTES
        if many and (found := self._stepped(self.steps, lines)):
            for low in range(0, len(found[0]), PART_LINES):
                yield found[0][low : low + PART_LINES], found[1][low : low + PART_LINES]
            return
        each = enumerate(lines.unterminated())
        flat = (x for n, line in each for start, end in self.spans(line) for x in (n, start, end))
        while len(some := np.fromiter(islice(flat, 3 * PART_LINES), np.int64)):
            numbers, starts, ends = some.reshape(-1, 3).T
            yield numbers, Pieces(lines.data, lines.starts[numbers] + starts, ends - starts)

    def find(self, text: str) -> Iterator["regex.Match[str]"]:
        if len(text) * self._turns > BACKTRACKING_STEPS:
            raise LimitError("the line is too long for this pattern. Repeat a class, not a group.")
        try:
            slow = bool(self._risky) or len(text) > 200
            seconds = min(self.call.time_left(), limits.MATCH_SECONDS)
            yield from self._full.finditer(text, timeout=seconds, concurrent=slow)
        except (TimeoutError, MemoryError):
            raise LimitError("the pattern reached the time limit for one line.") from None

    def spans(self, line: bytes) -> Iterator[tuple[int, int]]:
        """Where the matches are, in bytes."""
        if not self.exact or len(line) > self.reach:
            text, chars, offset = decode(line), 0, 0
            for found in self.find(text):
                offset += len(encode(text[chars : found.start()]))
                chars = found.start()
                yield offset, offset + len(encode(found[0]))
            return
        position, last = 0, -1
        while position <= len(line):
            self.call.time_left()
            start, end = self._spanning(UNANCHORED, line, position, len(line))[0]
            if start < 0:
                return
            if end > last:
                yield start, end
            position, last = end + (start == end), end


def _too_large() -> CommandError:
    return CommandError(f"the pattern is too large (over {limits.PATTERN_SIZE:,} parts)")


def _compile(node: s.Node, longest: bool, coarse: bool = False) -> Any:
    """RE2's own `Match`. With the public wrapper, a grep of many lines takes half as long again."""
    options = re2.Options()
    options.never_nl, options.longest_match, options.log_errors = True, longest, False
    compiled = _re2.RE2(b"(?m)" + rewrite.source_of(node, False, coarse).encode(), options)
    if not compiled.ok():
        raise CommandError(f"invalid pattern: {decode(compiled.error())[:200]}")
    return compiled.Match
