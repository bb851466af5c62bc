"""The part of the parser that reads brackets and escapes."""

import re

from fsserver.shell.globs import CLASSES, literal
from fsserver.shell.grep import syntax as s
from fsserver.shell.process import CommandError

# Under C.UTF-8, GNU's classes hold all of Unicode. Perl's and Rust's hold ASCII.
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
POSIX_SHORTHANDS = {"w": s.WORD, "s": UNICODE_CLASSES["space"]}
SHORTHANDS = {
    "perl": {"w": "0-9A-Za-z_", "s": r"\t-\r ", "d": "0-9", "h": r"\t\p{Zs}"},
    "rust": {"w": s.WORD, "s": s.SPACE, "d": r"\p{Nd}"},
}
CONTROLS = {
    "n": "\n",
    "t": "\t",
    "r": "\r",
    "f": "\f",
    "v": "\v",
    "a": "\a",
    "e": "\x1b",
    "0": "\0",
}


class ClassReader:
    def __init__(self, pattern: str, dialect: str, flags: str) -> None:
        self.pattern, self.dialect, self.flags = pattern, dialect, flags
        self.posix = dialect in ("basic", "extended")
        self.at = 0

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

    def escaped(self) -> s.Char | s.Class:
        """What follows a backslash, if it stands for one character."""
        char = self.next()
        known = SHORTHANDS.get(self.dialect, POSIX_SHORTHANDS)
        if members := (known | SHORTHANDS["rust"] if "u" in self.flags else known).get(
            char.lower()
        ):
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
