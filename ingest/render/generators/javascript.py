"""The settings that a JavaScript or TypeScript config writes as literals. It is never run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

TOKEN = re.compile(
    r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
    r"|[(,=:]\s*+/(?![/*])(?:[^/\\\n[]|\\.|\[[^]\n]{0,200}+\]){1,500}+/"  # a regular expression
    r"""|("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\[\s\S])*+`|[\w$]++|\S)"""
)
OPENING, CLOSING = tuple("([{"), tuple(")]}")
STATEMENTS = (";", "const", "let", "var", "export", "import", "function", "as", "satisfies")
PATH_CALL = re.compile(
    r"""(?:\w+\n\.\n)?(?:join|resolve)\n\(\n(?:__dirname\n,\n)?((?:["'].*\n(?:,\n)?)+)\)"""
)
"""Over tokens, one to a line."""
LOADS = (["require", "("], ["import", "("])
MAX_DEPTH = 30
Keys = tuple[str, ...]


@dataclass(frozen=True)
class Setting:
    keys: Keys
    """The keys that lead to it, with "*" for a place in a list. Calls are looked through."""
    start: int
    owner: int
    """Where its object starts. What that spreads has the key "."."""


class Script:
    def __init__(self, text: str) -> None:
        self.tokens = tokens = ["", *_tokens(text), "", ""]
        # A type may stand between the name and its value.
        self.constants = {
            tokens[at + 1]: tokens.index("=", at) + 1
            for at, token in enumerate(tokens[:-2])
            if token == "const" and tokens[at + 2] in ("=", ":") and "=" in tokens[at : at + 20]
        }
        self.settings = list(self._settings())
        self._members: dict[int, list[Setting]] = {}
        for each in self.settings:
            self._members.setdefault(each.owner, []).append(each)

    def starts(self, *keys: str) -> list[int]:
        """Where the values at `keys` start. A first key of "**" stands for any keys above."""
        if keys[0] == "**":
            return [each.start for each in self.settings if each.keys[1 - len(keys) :] == keys[1:]]
        return [each.start for each in self.settings if each.keys == keys]

    def text(self, *keys: str) -> str:
        """A string or a boolean. Empty if it is not set, or if only a build can tell."""
        return next(filter(None, map(self.literal, self.starts(*keys))), "")

    def texts(self, *keys: str) -> list[str] | None:
        """A list of strings. None if only a build can tell."""
        lists = [self.strings(start) for start in self.starts(*keys)]
        return None if None in lists else [text for each in lists for text in each or ()]

    def strings(self, start: int) -> list[str] | None:
        """The list of strings that starts there. None if only a build can tell."""
        if self.tokens[at := self._followed(start)] != "[":
            return None
        found = []
        while self.tokens[at] != "]" and self.tokens[at + 1] != "]":
            if not (text := self.literal(at + 1)):
                return None
            found.append(text)
            at += 2
        return found if self._ends(at + (self.tokens[at] != "]")) else None

    def members(self, start: int, seen: set[int] | None = None) -> dict[str, int]:
        """Where each value of the object there starts, also in the constants that it spreads."""
        seen = set() if seen is None else seen
        if (at := self._followed(start)) in seen or len(seen) > MAX_DEPTH:
            return {}
        seen.add(at)
        if self.tokens[at] == "(":  # as around the object of a type comment
            return self.members(at + 1, seen)
        found: dict[str, int] = {}
        for each in self._members.get(at, ()):
            if each.keys[-1] == ".":
                found |= self.members(each.start, seen)
            else:
                found[each.keys[-1]] = each.start
        return found

    def unread(self, start: int, seen: set[int] | None = None) -> list[int]:
        """Where the object there, or a part that it spreads, is something other than a literal."""
        seen = set() if seen is None else seen
        if (at := self._followed(start)) in seen or self.literal(at):
            return []
        seen.add(at)
        if self.tokens[at] == "(" and len(seen) <= MAX_DEPTH:
            return self.unread(at + 1, seen)
        if self.tokens[at] != "{" or len(seen) > MAX_DEPTH:
            return [at]
        spread = (each.start for each in self._members.get(at, ()) if each.keys[-1] == ".")
        return [place for each in spread for place in self.unread(each, seen)]

    def imports(self) -> dict[int, str]:
        """Each module that it imports or requires, by the place of its name."""
        return {
            at: _unquoted(token)
            for at, token in enumerate(self.tokens)
            if token[1:] and token[0] in "\"'`"
            if self.tokens[at - 1] == "from" or self.tokens[at - 2 : at] in LOADS
        }

    def origin(self, start: int) -> str:
        """The module that the expression there starts from, if it does from one."""
        tokens, imports = self.tokens, self.imports()
        start += tokens[start] == "await"
        for at, module in imports.items():
            first = next((n for n in range(at, 0, -1) if tokens[n] in STATEMENTS[:6]), 0)
            binds = tokens[start] in tokens[first:at] and tokens[start] not in (*OPENING, "require")
            if at == start + 2 or (binds and "." not in tokens[first:at]):
                return module
        return ""

    def options(self, name: re.Pattern[str]) -> list[int]:
        """Where the options start in each pair of [name, options]."""
        found = []
        for at in range(1, len(self.tokens) - 3):
            in_call = self.tokens[at + 1] == ")"  # require.resolve(name)
            before, after = (at - 5, at + 2) if in_call else (at - 1, at + 1)
            is_first = self.tokens[max(before, 0)] == "[" and self.tokens[after] == ","
            if is_first and name.fullmatch(self.literal(at)):
                found.append(after + 1)
        return found

    def path(self, start: int) -> str:
        """A string, or what a call such as path.join(__dirname, "a") makes of strings."""
        at = self._followed(start)
        call = self.tokens[at : at + 20]
        if not (found := PATH_CALL.match("\n".join(call))):
            return self.literal(at)
        return "/".join(_unquoted(token) for token in found[1].split("\n") if token[1:])

    def children(self, *keys: str) -> dict[str, str]:
        """The keys of an object, each with its value if that is a literal."""
        inside = (each for each in self.settings if each.keys[-1 - len(keys) : -1] == keys)
        return {e.keys[-1]: self.literal(e.start) for e in inside if e.keys[-1] != "."}

    def literal(self, at: int) -> str:
        token = self.tokens[at := self._followed(at)]
        is_string = len(token) > 1 and token[0] in "\"'`" and "${" not in token
        return (
            _unquoted(token) if (is_string or token in ("true", "false")) and self._ends(at) else ""
        )

    def _followed(self, at: int) -> int:
        """For the name of a constant, where its value starts."""
        return self.constants.get(self.tokens[at], at) if self._ends(at) else at

    def _ends(self, at: int) -> bool:
        return self.tokens[at + 1] in (",", "", *CLOSING, *STATEMENTS)

    def _settings(self) -> Iterator[Setting]:
        tokens = self.tokens
        stack = [(0, "")]  # each open bracket's place, and the key that is being read in it
        for at, token in enumerate(tokens[:-1]):
            if token in OPENING:
                stack.append((at, "*" * (token == "[")))
            elif token in CLOSING and len(stack) > 1:
                stack.pop()
            elif tokens[at - 1] in ("{", ",") and tokens[owner := stack[-1][0]] == "{":
                stack[-1] = owner, _unquoted(token)
                if len(stack) >= MAX_DEPTH:
                    continue
                keys = tuple(key for _, key in stack if key)
                if tokens[at : at + 3] == ["."] * 3:
                    yield Setting(keys, at + 3, owner)
                elif tokens[at + 1] in (":", ",", "}", "("):
                    yield Setting(keys, at + 2 * (tokens[at + 1] == ":"), owner)


def _tokens(text: str) -> Iterator[str]:
    for found in TOKEN.finditer(text):
        if found[1]:
            yield found[1]
        elif found[0][0] != "/":
            yield from (found[0][0], "/")


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token.startswith(tuple("\"'`")) else token
