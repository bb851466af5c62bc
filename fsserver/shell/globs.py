"""Wildcards and braces. No pattern here can make a matcher backtrack without bound."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice, pairwise

import re2

from fsserver.shell import limits
from fsserver.shell.call import ShellCall
from fsserver.shell.limits import LimitError
from fsserver.shell.process import CommandError

Test = Callable[[str], object]
TOKEN = re.compile(r"\*+|\\.|\[[!^]?+\]?+(?:\[:[a-z]{1,6}:\]|\\.|[^\]]){0,200}+\]|.", re.S)
MEMBER = re.compile(r"\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?", re.S)
CLASSES = {
    "alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z",
    "space": r"\t-\r ", "blank": r"\t ", "punct": r"!-/:-@\[-`{-~", "xdigit": "0-9a-fA-F",
    "print": " -~", "graph": "!-~", "cntrl": r"\x00-\x1f\x7f",
}  # fmt: skip
SEQUENCE = re.compile(r"(-?\d{1,18}|[a-zA-Z])\.\.(-?\d{1,18}|[a-zA-Z])(?:\.\.-?(\d{1,18}))?", re.A)


def escape(text: str) -> str:
    return re.sub(r"[\\*?\[\]{},!^.-]", r"\\\g<0>", text)


def unescape(pattern: str) -> str:
    return re.sub(r"\\(.)", r"\1", pattern, flags=re.S) if "\\" in pattern else pattern


def has_wildcard(pattern: str) -> bool:
    return any(t[0] in "*?" or (t[0] == "[" and t != "[") for t in TOKEN.findall(pattern))


def literal(char: str) -> str:
    """One character, as every regex engine here reads it, in a class or out of one."""
    return f"\\x{ord(char):02x}" if char.isascii() and not char.isalnum() else char


def _one(token: str, anything: str) -> str:
    if token == "?":
        return anything
    if token[0] != "[" or token == "[":
        return literal(token[-1])
    negated = token[1] in "!^"
    members = "".join(
        CLASSES.get(name, "") if name else f"{literal(low)}-{literal(high or low)}"
        for name, low, high in MEMBER.findall(token[1 + negated : -1])
        if not high or low <= high
    )
    return f"[{'^' * negated}{members or literal(chr(0))}]"


def _check_size(patterns: Sequence[str]) -> None:
    if sum(map(len, patterns)) > limits.PATTERN_SIZE:
        raise LimitError(f"a glob is longer than {limits.PATTERN_SIZE:,} characters.")


def matcher(patterns: Sequence[str], *, fold: bool = False) -> Test:
    """Whether a name fits any of the patterns, in which `*` also matches a slash."""
    _check_size(patterns)
    alternatives = []
    for pattern in patterns:
        parts = [""]
        for token in TOKEN.findall(pattern):
            if token[0] == "*":
                parts.append("")
            else:
                parts[-1] += _one(token, ".")
        # The first fit of a part between two stars is as good as any, so it is never retried.
        middle = "".join(f"(?>.*?{part})" for part in parts[1:-1])
        alternatives.append(parts[0] + middle + (".*" + parts[-1] if parts[1:] else ""))
    return re.compile("|".join(alternatives) or "(?!)", re.S | (re.I if fold else 0)).fullmatch


def path_matcher(patterns: Sequence[str], *, fold: bool = False) -> Test:
    """As in .gitignore: `*` stays inside a name, and `**` crosses folders."""
    _check_size(patterns)
    alternatives = []
    for pattern in patterns:
        *folders, last = (
            None
            if part == "**"
            else "".join("[^/]*" if t[0] == "*" else _one(t, "[^/]") for t in TOKEN.findall(part))
            for part in pattern.split("/")
        )
        above = "".join("(?:.*/)?" if part is None else part + "/" for part in folders)
        alternatives.append(above + (".+" if last is None else last))
    options = re2.Options()
    options.case_sensitive, options.log_errors, options.max_mem = not fold, False, 2**20
    try:
        whole = re2.compile("|".join(alternatives).encode(errors="replace"), options)
    except re2.error:
        raise CommandError("the glob is too large") from None
    return lambda path: whole.fullmatch(path.encode(errors="replace"))


def braces(word: str) -> list[str]:
    """Bash's brace expansion. A backslash protects the next character."""
    done: list[str] = []
    pending, work = [word], 0
    while pending:
        word = pending.pop()
        start, end, choices = _first_brace(word) if "{" in word else (0, 0, [])
        work += len(choices) * len(word)
        if len(done) + len(pending) + len(choices) > limits.WORDS or work > 40 * limits.WORDS:
            raise too_many_words()
        pending += [word[:start] + choice + word[end:] for choice in reversed(choices)]
        if not choices:
            done.append(word)
    return done


def too_many_words() -> LimitError:
    return LimitError(f"an expansion is too large (over {limits.WORDS:,} words, or 4 MB).")


def _first_brace(word: str) -> tuple[int, int, list[str]]:
    unclosed: list[list[int]] = []
    best: list[int] = []
    for found in re.finditer(r"\\.|[{},]", word, re.S):
        if found[0] == "{":
            unclosed.append([found.start()])
        elif found[0] in ",}" and unclosed:
            unclosed[-1].append(found.start())
            if found[0] == "}":
                marks = unclosed.pop()
                expands = len(marks) > 2 or SEQUENCE.fullmatch(word, marks[0] + 1, marks[1])
                if expands and (not best or marks[0] < best[0]):
                    best = marks
    choices = [word[a + 1 : b] for a, b in pairwise(best)]
    if len(choices) == 1:
        choices = _sequence(choices[0])
    return (best[0], best[-1] + 1, choices) if choices else (0, 0, [])


def _sequence(text: str) -> list[str]:
    first, last, *step = text.split("..")
    if first.isalpha() != last.isalpha():
        return []
    low, high = (ord(end) if end.isalpha() else int(end) for end in (first, last))
    sign = 1 if low <= high else -1
    values = range(low, high + sign, sign * (abs(int(step[0])) or 1 if step else 1))
    if len(values) > limits.WORDS:
        raise too_many_words()
    if first.isalpha():
        return [escape(chr(value)) for value in values]
    padded = any(re.match(r"-?0\d", end) for end in (first, last))
    return [f"{value:0{max(len(first), len(last)) * padded}d}" for value in values]


def expand(call: ShellCall, cwd: str, pattern: str) -> list[str]:
    """The paths that a word names, sorted; the word itself if there are none."""
    if not has_wildcard(pattern):
        return [unescape(pattern)]
    found = [""]
    parts = pattern.split("/")
    for n, part in enumerate(parts, 1):
        slash = "/" * (n < len(parts))
        if not has_wildcard(part):
            found = [path + unescape(part) + slash for path in found]
        else:
            fits, dots = matcher([part]), unescape(part).startswith(".")
            matches = (
                path + name + slash
                for path in found
                for name in call.view.folders.get(_located(call, cwd, path or "."), ())
                if fits(name) and (dots or name[0] != ".")
            )
            if len(found := list(islice(matches, limits.WORDS + 1))) > limits.WORDS:
                raise too_many_words()
    if not has_wildcard(parts[-1]):
        found = [path for path in found if _located(call, cwd, path)]
    return sorted(found) or [unescape(pattern)]


def _located(call: ShellCall, cwd: str, typed: str) -> str:
    call.time_left()
    try:
        return call.locate(typed, cwd)
    except OSError:
        return ""


def decide(
    call: ShellCall,
    places: list[int],
    names: Sequence[str] | Mapping[int, str],
    rules: Iterable[tuple[bool, Test]],
    default: list[int],
) -> list[int]:
    """The places to keep. The last rule that fits a name decides; without one, `default` does."""
    kept = set(default)
    for keep, fits in rules:
        call.time_left()
        (kept.update if keep else kept.difference_update)([n for n in places if fits(names[n])])
    return sorted(kept)
