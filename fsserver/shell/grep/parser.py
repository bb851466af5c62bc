"""Reads fixed, basic, extended, Perl and Rust patterns into one kind of tree."""

import re
from typing import Literal

from fsserver.shell.core.globs import CLASSES, literal
from fsserver.shell.core.process import CommandError
from fsserver.shell.grep import syntax as s

Dialect = Literal["fixed", "basic", "extended", "perl", "rust"]
DEEPEST = 40
BOUNDARIES = {"b": s.BOUNDARY, "B": s.INSIDE}
WORD_EDGES = {"<": s.WORD_START, ">": s.WORD_END}
TEXT_EDGES = {"A": s.EDGE_START, "z": s.Assertion(r"\Z"), "Z": s.EDGE_END}
ASSERTIONS = {
    "posix": BOUNDARIES | WORD_EDGES | {"`": s.START, "'": s.END},
    "perl": BOUNDARIES | TEXT_EDGES | {"K": s.Assertion(r"\K")},
    "rust": BOUNDARIES | WORD_EDGES | TEXT_EDGES,
}
# Under C.UTF-8, GNU's classes cover all of Unicode. Perl's and Rust's cover ASCII.
UNICODE_CLASSES = CLASSES | {
    "alpha": r"\p{L}\p{Nl}",
    "alnum": r"\p{L}\p{Nl}\p{Nd}",
    "upper": r"\p{Lu}\p{Lt}",
    "lower": r"\p{Ll}",
    "space": "\\t-\\r \u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000",
    "blank": "\\t \u1680\u2000-\u2006\u2008-\u200a\u205f\u3000",
    "punct": r"\p{P}\p{S}\p{M}\p{No}\p{Cf}",
    "print": " -~\xa0-\U0010ffff",
    "graph": "!-~\xa0-\u2fff\u3001-\U0010ffff",
}
ASCII_CLASSES = CLASSES | {"word": "0-9A-Za-z_", "ascii": r"\x00-\x7f"}
SHORTHANDS = {
    "posix": {"w": s.WORD, "s": UNICODE_CLASSES["space"]},
    "perl": {"w": "0-9A-Za-z_", "s": r"\t-\r ", "d": "0-9", "h": r"\t\p{Zs}"},
    "rust": {"w": s.WORD, "s": s.SPACE, "d": r"\p{Nd}"},
}
CONTROLS = dict(zip("ntrfvae0", "\n\t\r\f\v\a\x1b\0", strict=True))


def parse(pattern: str, dialect: Dialect, flags: str = "", groups_before: int = 0) -> s.Node:
    """`flags` are Perl's, and "E" makes ^ and $ the edges of the text and not of each line."""
    if dialect == "fixed":
        return s.Series(tuple(s.Char(char, "i" in flags) for char in pattern))
    return _PatternParser(pattern, dialect, flags, groups_before).choice(0)


class _PatternParser:
    def __init__(self, pattern: str, dialect: Dialect, flags: str, groups_before: int) -> None:
        self.pattern, self.dialect, self.flags = pattern, dialect, flags
        self.posix = dialect in ("basic", "extended")
        self.at, self.groups_before, self.groups = 0, groups_before, 0
        self.mark = "\\" if dialect == "basic" else ""
        """What makes an operator of a parenthesis, a brace, a bar, a plus or a question mark."""

    @property
    def fold(self) -> bool:
        return "i" in self.flags

    def next(self) -> str:
        if self.at == len(self.pattern):
            raise CommandError("Unmatched [, [^, [:, [., or [=")
        self.at += 1
        return self.pattern[self.at - 1]

    def take(self, text: str) -> bool:
        found = self.pattern.startswith(text, self.at)
        self.at += len(text) * found
        return found

    def match(self, pattern: str) -> re.Match[str] | None:
        if found := re.compile(pattern).match(self.pattern, self.at):
            self.at = found.end()
        return found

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
            plain_star = self.dialect == "basic" and items in ([], [s.START])
            if not plain_star and (repeat := self.repeat()):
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
        known = ASSERTIONS["posix" if self.posix else self.dialect]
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

    def escaped(self) -> s.Char | s.Class:
        """What follows a backslash, if it stands for one character."""
        char = self.next()
        known = SHORTHANDS["posix" if self.posix else self.dialect]
        known = known | SHORTHANDS["rust"] if "u" in self.flags else known
        if members := known.get(char.lower()):
            return s.Class(members, char.isupper())
        if self.posix or not (char.isascii() and char.isalnum()):
            return s.Char(char, self.fold)
        if char in CONTROLS:
            return s.Char(CONTROLS[char])
        if char in "pP" and (found := self.match(r"\{(?:(?:sc|Script)=)?([A-Za-z_]+)\}|([A-Z])")):
            return s.Class(rf"\{char}{{{(found[1] or found[2]).title()}}}")
        digits = {"x": 2, "u": 4, "U": 8}.get(char)
        if digits and (found := self.match(rf"\{{([0-9a-fA-F]+)\}}|([0-9a-fA-F]{{{digits}}})")):
            code = int(found[1] or found[2], 16)
            if code < 0xD800 or 0xE000 <= code <= 0x10FFFF:
                return s.Char(chr(code), self.fold)
        raise CommandError(f"unsupported escape '\\{char}' in the pattern")

    def bracket(self) -> s.Node:
        if self.posix and self.match(r":[a-z]+:\]"):
            raise CommandError("character class syntax is [[:space:]], not [:space:]")
        negated, start = self.take("^"), self.at
        members, complements = "", []
        while self.at == start or not self.take("]"):
            low = self.member()
            if isinstance(low, s.Class) and low.negated:
                complements.append(low)
            elif isinstance(low, s.Class):
                members += low.members
            elif self.match(r"-(?!\])"):
                high = self.member()
                if not isinstance(high, s.Char) or high.char < low.char:
                    raise CommandError("Invalid range end")
                members += f"{literal(low.char)}-{literal(high.char)}"
            else:
                members += literal(low.char)
        own = [s.Class(members, negated, self.fold)] if members else []
        if not complements:
            return own[0]
        if not negated:
            return s.Choice((*own, *complements))
        # As in [^\S\n]: a space, but none of the rest.
        last = s.Class(complements.pop().members)
        others = s.Choice((s.Class(members or r"\x00"), *complements))
        return s.Series((s.Group(others, "(?!"), last))

    def member(self) -> s.Char | s.Class:
        if found := self.match(r"\[:([a-z]+):\]"):
            classes = UNICODE_CLASSES if self.posix else ASCII_CLASSES
            if found[1] not in classes:
                raise CommandError("Invalid character class name")
            return s.Class(classes["alpha" if self.fold and found[1][-2:] == "er" else found[1]])
        if self.posix and (found := self.match(r"\[([.=])(.)\1\]")):
            return s.Char(found[2])
        if self.dialect == "rust" and self.match(r"\[|&&"):
            raise CommandError(r"nested classes are not supported. Write \[ for a bracket.")
        char = self.next()
        return self.escaped() if char == "\\" and not self.posix else s.Char(char)
