"""Command lines, read as GNU getopt reads them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fsserver.shell.core.process import CommandError

UNITS = {"": 1, "b": 512} | {
    letter + suffix: base**power
    for power, letters in enumerate(("kK", "mM", "gG"), 1)
    for letter in letters
    for suffix, base in (("", 1024), ("iB", 1024), ("B", 1000))
}
ESCAPES = dict(zip("abefnrtv\\", "\a\b\x1b\f\n\r\t\v\\", strict=True))


class HelpWanted(Exception):
    """Its message lists a command's options."""


def number(text: str, what: str, *, units: bool = False) -> int:
    found = re.fullmatch(r"\+?([0-9]{1,30})([a-zA-Z]*)", text.strip())
    if not found or found[2] not in (UNITS if units else ("",)):
        raise CommandError(f"invalid {what}: '{text}'")
    return min(int(found[1]) * UNITS[found[2]], 2**48)


def unescape(text: str) -> str:
    """Reads the backslash escapes in an option's value."""

    def one(found: re.Match[str]) -> str:
        code = found[1]
        if code[0] in "01234567" or code[1:]:
            return chr(int(code[1:], 16) if code[0] == "x" else int(code, 8))
        return ESCAPES.get(code, found[0])

    return re.sub(r"\\([0-7]{1,3}|x[0-9a-fA-F]{1,2}|.)", one, text)


@dataclass(frozen=True)
class Options:
    given: list[tuple[str, str]]
    """Each option's last name in its table, and its value, in the order typed."""
    operands: list[str]

    @cached_property
    def _latest(self) -> dict[str, str]:
        return dict(self.given)

    def __contains__(self, name: str) -> bool:
        return name in self._latest

    def values(self, name: str) -> list[str]:
        return [value for given, value in self.given if given == name]

    def value(self, name: str, default: str = "") -> str:
        return self._latest.get(name, default)

    def number(self, name: str, default: int) -> int:
        return number(self.value(name), f"number for --{name}") if name in self else default

    def last(self, *names: str) -> str:
        """Which of these rivals came last, or "" if none was given."""
        return next((given for given, _ in reversed(self.given) if given in names), "")

    def choice(self, name: str, *allowed: str) -> str:
        value = self.value(name)
        if value and value not in allowed:
            choices = " or ".join(allowed)
            raise CommandError(f"unsupported option '--{name}={value}'. Use {choices}.")
        return value


def parse(args: Sequence[str], table: str, *, digits: str = "", in_order: bool = False) -> Options:
    """`table` has a word an option: its names joined by commas, then "=" if it needs a value, or
    "?" if it may have one. `digits` is the option that `-5` stands for. With `in_order`, the first
    operand ends the options.
    """
    given: list[tuple[str, str]] = []
    operands: list[str] = []
    rest = iter(args)

    def value_of(option: str) -> str:
        if (value := next(rest, None)) is None:
            raise CommandError(f"option '{option}' requires an argument")
        return value

    for arg in rest:
        if arg == "--":
            operands += rest
        elif arg[:1] != "-" or arg == "-":
            operands += [arg, *rest] if in_order else [arg]
        elif arg[:2] == "--":
            typed, equals, value = arg.partition("=")
            name, kind = _find(table, typed)
            if equals and not kind:
                raise CommandError(f"option '{typed}' doesn't allow an argument")
            given.append((name, value_of(typed) if kind == "=" and not equals else value))
        else:
            letters = arg[1:]
            while letters:
                if digits and (count := re.match("[0-9]+", letters)):
                    given.append((digits, count[0]))
                    letters = letters[count.end() :]
                    continue
                typed, letters = "-" + letters[0], letters[1:]
                name, kind = _find(table, typed)
                value, letters = (letters, "") if kind else ("", letters)
                given.append((name, value_of(typed) if kind == "=" and not value else value))
    return Options(given, operands)


def _find(table: str, typed: str) -> tuple[str, str]:
    exact, abbreviated = [], []
    bare = typed[2:] if typed[:2] == "--" and len(typed) > 2 else typed[1:]
    for word in table.split():
        if bare in word:
            *_, name = names = word.rstrip("=?").split(",")
            entry = name, word[-1] if word[-1] in "=?" else ""
            if bare in names and (len(bare) == 1) == (len(typed) == 2):
                exact.append(entry)
            elif len(typed) > 2 and any(len(n) > 1 and n.startswith(bare) for n in names):
                abbreviated.append(entry)
    if exact or len(abbreviated) == 1:
        return (exact or abbreviated)[0]
    if typed == "--help":
        raise HelpWanted("".join(f"  {_shown(word)}\n" for word in table.split()))
    raise CommandError(f"unsupported option '{typed}'. --help lists the supported ones.")


def _shown(word: str) -> str:
    names = ", ".join("-" * min(len(name), 2) + name for name in word.rstrip("=?").split(","))
    return names + {"=": " VALUE", "?": "[=VALUE]"}.get(word[-1], "")
