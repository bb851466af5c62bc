"""Reads fixed, basic, extended, Perl and Rust patterns into one kind of tree."""

import re
from typing import Literal

from fsserver.shell.grep import syntax as s
from fsserver.shell.grep.classes import ClassReader
from fsserver.shell.process import CommandError

Dialect = Literal["fixed", "basic", "extended", "perl", "rust"]
DEEPEST = 40
ASSERTIONS = {"b": s.BOUNDARY, "B": s.INSIDE}
POSIX_ASSERTIONS = ASSERTIONS | {"<": s.WORD_START, ">": s.WORD_END, "`": s.START, "'": s.END}
RUST_ASSERTIONS = ASSERTIONS | {"<": s.WORD_START, ">": s.WORD_END}
EDGES = {"A": s.EDGE_START, "z": s.Assertion(r"\Z"), "Z": s.EDGE_END}
PERL_ASSERTIONS = ASSERTIONS | EDGES | {"K": s.Assertion(r"\K")}


def parse(pattern: str, dialect: Dialect, flags: str = "", groups_before: int = 0) -> s.Node:
    """`flags` are Perl's, and "E" makes ^ and $ the edges of the text and not of each line."""
    if dialect == "fixed":
        return s.Series(tuple(s.Char(char, "i" in flags) for char in pattern))
    return _PatternParser(pattern, dialect, flags, groups_before).choice(0)


class _PatternParser(ClassReader):
    def __init__(self, pattern: str, dialect: Dialect, flags: str, groups_before: int) -> None:
        super().__init__(pattern, dialect, flags)
        self.groups_before, self.groups = groups_before, 0
        self.mark = "\\" if dialect == "basic" else ""
        """What makes an operator of a parenthesis, a brace, a bar, a plus or a question mark."""

    def choice(self, depth: int) -> s.Node:
        if depth > DEEPEST:
            raise CommandError(f"the pattern is nested more than {DEEPEST} deep")
        items = [self.series(depth)]
        while self.take(self.mark + "|"):
            items.append(self.series(depth))
        return s.Choice(tuple(items)) if items[1:] else items[0]

    def series(self, depth: int) -> s.Node:
        items: list[s.Node] = []
        while not self.at_series_end(depth):
            if "x" in self.flags and self.match(r"\s+|#.*"):
                continue
            # At the start of a basic pattern a star is itself.
            literal = self.dialect == "basic" and items in ([], [s.START])
            if not literal and (repeat := self.repeat()):
                if not items and not self.posix:
                    raise CommandError("repetition operator with nothing to repeat")
                inner = item = items.pop() if items else s.Series(())
                for _ in range(3):
                    inner = inner.item if isinstance(inner, s.Repeat) else inner
                if isinstance(inner, s.Repeat):
                    raise CommandError("too many repetition operators in a row")
                items.append(s.Repeat(item, *repeat))
            else:
                items.append(self.atom(depth, first=not items))
        return items[0] if len(items) == 1 else s.Series(tuple(items))

    def at_series_end(self, depth: int) -> bool:
        ends = (self.mark + "|", self.mark + ")") if depth else (self.mark + "|",)
        return self.at == len(self.pattern) or self.pattern.startswith(ends, self.at)

    def repeat(self) -> tuple[int, int | None, str] | None:
        mark = re.escape(self.mark)
        most: int | None
        if found := self.match(rf"\*|{mark}[+?]"):
            least, most = int(found[0][-1] == "+"), 1 if found[0][-1] == "?" else None
        elif found := self.match(
            rf"{mark}\{{(?=[0-9{',' * self.posix}])([0-9]{{0,9}})(,?)([0-9]{{0,9}}){mark}\}}"
        ):
            least = int(found[1] or 0)
            most = int(found[3]) if found[3] else None if found[2] else least
            if most is not None and most < least:
                raise CommandError("Invalid content of \\{\\}")
        elif self.dialect in ("basic", "rust") and self.take(self.mark + "{"):
            raise CommandError(
                "Unmatched \\{" if self.posix else r"unescaped '{'. Write \{, or use -F."
            )
        else:
            return None
        manner = None if self.posix else self.match(r"[?+]" if self.dialect == "perl" else r"\?")
        return least, most, manner[0] if manner else ""

    def atom(self, depth: int, first: bool) -> s.Node:
        if self.take(self.mark + "("):
            return self.group(depth)
        if self.dialect != "extended" and self.take(self.mark + ")"):
            raise CommandError("Unmatched ) or \\)")
        char, anywhere = self.next(), self.dialect != "basic"
        if char == "^" and (anywhere or first):
            return s.EDGE_START if "E" in self.flags else s.START
        if char == "$" and (anywhere or self.at_series_end(depth)):
            return s.EDGE_END if "E" in self.flags else s.END
        if char == ".":
            return s.EVERYTHING if "s" in self.flags else s.ANY
        if char == "[":
            return self.bracket()
        return self.escape() if char == "\\" else s.Char(char, self.fold)

    def group(self, depth: int) -> s.Node:
        outer, opening = self.flags, "("
        if not self.posix and self.take("?"):
            if found := self.match(r"([imsxuU]*)(?:-([imsxuU]+))?([:)])"):
                off = (found[2] or "") + "E" * ("m" in found[1])
                self.flags = "".join(set(self.flags + found[1]) - set(off))
                if found[3] == ")":
                    return s.Series(())
                opening = ""
            elif found := self.match(r"P?<([A-Za-z_][A-Za-z0-9_]*)>"):
                opening = f"(?P<{found[1]}>"
            elif found := self.match(r"<?[=!]|>"):
                if self.dialect == "rust":
                    raise CommandError("look-around is not supported without -P")
                opening = "(?" + found[0]
            else:
                raise CommandError(f"unsupported group '(?{self.pattern[self.at : self.at + 1]}'")
        self.groups += s.captures(opening)
        item = self.choice(depth + 1)
        if not self.take(self.mark + ")"):
            raise CommandError("Unmatched ( or \\(")
        self.flags = outer
        return s.Group(item, opening) if opening else s.Series((item,))

    def escape(self) -> s.Node:
        if self.at == len(self.pattern):
            raise CommandError("Trailing backslash")
        assertions = {"perl": PERL_ASSERTIONS, "rust": RUST_ASSERTIONS | EDGES}
        known = assertions.get(self.dialect, POSIX_ASSERTIONS)
        if self.pattern[self.at] in known:
            return known[self.next()]
        if found := self.match("[1-9]"):
            if self.dialect == "rust":
                raise CommandError("backreferences are not supported without -P")
            if int(found[0]) > self.groups:
                raise CommandError("Invalid back reference")
            return s.Backreference(int(found[0]) + self.groups_before, self.fold)
        if self.dialect == "perl":
            if found := self.match(r"(?s)Q(.*?)(?:\\E|\Z)"):
                return parse(found[1], "fixed", self.flags)
            if self.take("R"):
                return s.Series((s.Repeat(s.Char("\r"), 0, 1), s.Char("\n")))
        return self.escaped()
