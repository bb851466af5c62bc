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
STATEMENTS = (";", "const", "let", "var", "export", "import", "function", "as")
MAX_DEPTH = 30
Keys = tuple[str, ...]


@dataclass(frozen=True)
class Setting:
    keys: Keys
    """The keys that lead to it, with "*" for a place in a list. Calls are looked through."""
    start: int


class Script:
    def __init__(self, text: str) -> None:
        self.tokens = tokens = ["", *_tokens(text), "", ""]
        self.constants = {
            tokens[at - 1]: at + 1
            for at, token in enumerate(tokens)
            if token == "=" and tokens[at - 2] == "const"
        }
        self.settings = list(self._settings())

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
        found = []
        for start in self.starts(*keys):
            at = self._followed(start)
            if self.tokens[at] != "[":
                return None
            while self.tokens[at] != "]" and self.tokens[at + 1] != "]":
                if not (text := self.literal(at + 1)):
                    return None
                found.append(text)
                at += 2
            if not self._ends(at + (self.tokens[at] != "]")):
                return None
        return found

    def children(self, *keys: str) -> dict[str, str]:
        """The keys of an object, each with its value if that is a literal."""
        inside = (each for each in self.settings if each.keys[-1 - len(keys) : -1] == keys)
        return {each.keys[-1]: self.literal(each.start) for each in inside}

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
        stack = [["", ""]]  # each open bracket, and the key that is being read in it
        for at, token in enumerate(tokens[:-1]):
            if token in OPENING:
                stack.append([token, "*" * (token == "[")])
            elif token in CLOSING and len(stack) > 1:
                stack.pop()
            elif stack[-1][0] == "{" and tokens[at - 1] in ("{", ",") and len(stack) < MAX_DEPTH:
                stack[-1][1] = _unquoted(token)
                keys = tuple(key for _, key in stack if key)
                if tokens[at + 1] in (":", ",", "}", "("):
                    yield Setting(keys, at + 2 * (tokens[at + 1] == ":"))


def _tokens(text: str) -> Iterator[str]:
    for found in TOKEN.finditer(text):
        if found[1]:
            yield found[1]
        elif found[0][0] != "/":
            yield from (found[0][0], "/")


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token.startswith(tuple("\"'`")) else token
