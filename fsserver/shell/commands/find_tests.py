"""find's tests and actions. Each takes places among the entries, and returns those that pass."""

import operator
import re
from collections import deque
from collections.abc import Callable
from itertools import compress

import numpy as np

from fsserver.shell import globs
from fsserver.shell.commands import metadata
from fsserver.shell.commands.find_search import FindRun
from fsserver.shell.commands.percent import formatter
from fsserver.shell.grep.parser import Dialect
from fsserver.shell.grep.pattern import Pattern
from fsserver.shell.process import CommandError, encode

Test = Callable[[list[int]], list[int]]
ACTIONS = ("-print", "-print0", "-printf", "-exec", "-execdir", "-delete", "-ls")
CONSTANTS = {"-true": True, "-readable": True, "-false": False, "-writable": False}
SIZES = {"c": 1, "w": 2, "": 512, "b": 512, "k": 2**10, "M": 2**20, "G": 2**30}
DATED = re.compile(r"-[acm](time|min)|-[ac]?newer\w*")


def primary(word: str, args: deque[str], search: FindRun) -> Test:
    entries = search.entries

    def argument() -> str:
        if not args:
            raise CommandError(f"missing argument to `{word}'")
        return args.popleft()

    def where(values: Callable[[list[int]], list[str]], fits: globs.Test) -> Test:
        return lambda places: list(compress(places, map(fits, values(places))))

    match word:
        case "-name" | "-iname":
            return where(search.names, globs.matcher([argument()], fold=word[1] == "i"))
        case "-path" | "-ipath" | "-wholename" | "-iwholename":
            return where(search.paths, globs.matcher([argument()], fold=word[1] == "i"))
        case "-regex" | "-iregex":
            pattern = _regex(search, argument(), fold=word[1] == "i")
            return where(search.paths, lambda path: pattern.matches(encode(path)))
        case "-regextype":
            search.regex_type = argument()
            return list
        case "-depth" | "-d":
            search.depth_first = True
            return list
        case "-type" | "-xtype":
            kinds = argument().split(",")
            if not set(kinds) <= set("fdlbcps"):
                raise CommandError(f"Unknown argument to -type: {','.join(kinds)}")
            if ("f" in kinds) == ("d" in kinds):
                return list if "f" in kinds else lambda places: []
            return lambda places: search.where(places, (entries.pages >= 0) == ("f" in kinds))
        case "-empty":
            return lambda places: search.where(places, entries.sizes == 0)
        case "-executable":
            return lambda places: search.where(places, entries.pages < 0)
        case "-perm":
            file, folder = map(_permitted(argument()), (0o644, 0o755))
            return lambda places: search.where(places, np.where(entries.pages < 0, folder, file))
        case "-size":
            text = argument()
            if not (found := re.fullmatch(r"([+-]?)([0-9]{1,15})([cwbkMG]?)", text)):
                raise CommandError(f"invalid argument `{text}' to `-size'")
            compare = {"+": operator.gt, "-": operator.lt, "": operator.eq}[found[1]]
            fits = compare(-(-entries.sizes // SIZES[found[3]]), int(found[2]))
            return lambda places: search.where(places, fits)
        case "-print" | "-print0":
            return lambda places: search.print(
                places, search.paths(places), (word[6:] and "\0") or "\n"
            )
        case "-printf" | "-ls":
            form = argument() if word == "-printf" else r"%9i %6k %M %3n %-8u %-8g %8s %t %p\n"
            fill = formatter(form, FIELDS, escapes=True)
            return lambda places: search.print(places, fill(search, places), "")
        case "-exec" | "-execdir":
            return _exec(args, search, in_folder=word == "-execdir")
        case "-prune":
            return search.prune
        case "-quit":
            return search.stop
        case "-delete":
            return search.delete
    if word in CONSTANTS:
        return list if CONSTANTS[word] else lambda places: []
    if DATED.fullmatch(word):
        raise CommandError(f"unsupported predicate `{word}': pages have no dates")
    if not word.startswith("-"):
        raise CommandError(f"paths must precede expression: `{word}'. Is a pattern unquoted?")
    raise CommandError(f"unsupported predicate `{word}'")


def _permitted(text: str) -> Callable[[int], bool]:
    """Whether a mode has exactly these bits, all of them (`-`) or any of them (`/`)."""
    kind = text[:1] if text[:1] in ("-", "/") else ""
    spelt, bits = text[len(kind) :], 0
    for clause in spelt.split(","):
        if re.fullmatch("[0-7]{1,4}", spelt):
            bits = int(spelt, 8)
        elif found := re.fullmatch("([ugoa]*)[+=]([rwx]*)", clause):
            whose = found[1].replace("a", "ugo") or "ugo"
            rights = sum(4 >> "rwx".index(right) for right in set(found[2]))
            bits |= sum(rights << 3 * "ogu".index(who) for who in set(whose))
        else:
            raise CommandError(f"unsupported mode ‘{text}’ for -perm")
    if kind == "/":
        return lambda mode: bool(mode & bits or not bits)
    return lambda mode: (mode & bits if kind else mode) == bits


def _regex(search: FindRun, source: str, fold: bool) -> Pattern:
    kind = search.regex_type
    dialect: Dialect = "extended" if re.search("extended|egrep|awk", kind) else "basic"
    if kind in ("emacs", "findutils-default"):
        # Emacs has + and ? bare, and the rest as in a basic pattern.
        swap = {"+": r"\+", "?": r"\?", r"\+": "+", r"\?": "?"}
        source = re.sub(r"\[[^]]*\]|\\.|[+?]", lambda found: swap.get(found[0], found[0]), source)
    elif dialect == "basic" and not re.search("basic|grep|sed|^ed$", kind):
        raise CommandError(f"Unknown regular expression type ‘{kind}’")
    return Pattern(search.process.call, [source], dialect, "i" * fold, "line")


def _exec(args: deque[str], search: FindRun, in_folder: bool) -> Test:
    argv: list[str] = []
    while args and args[0] != ";" and not (args[0] == "+" and argv[-1:] == ["{}"]):
        argv.append(args.popleft())
    if not args or not argv:
        raise CommandError("missing argument to `-exec'")
    if args.popleft() == ";":
        return lambda places: search.run_each(places, argv, in_folder)
    if in_folder:
        raise CommandError(r"unsupported: `-execdir ... +'. End it with \; or use -exec.")
    return search.batch(argv[:-1])


def _each(value: Callable[[FindRun, int], object]) -> Callable[[FindRun, list[int]], list[str]]:
    return lambda search, places: [str(value(search, n)) for n in places]


FIELDS: dict[str, Callable[[FindRun, list[int]], list[str]]] = {
    "p": FindRun.paths,
    "f": lambda search, places: [
        name + "/" * (path[1:].endswith("/"))
        for name, path in zip(search.names(places), search.paths(places), strict=True)
    ],
    "P": lambda search, places: search.entries.shown(places, search.root, ""),
    "h": lambda search, places: [
        path.rpartition("/")[0] if "/" in path else "." for path in search.paths(places)
    ],
    "H": _each(lambda search, n: search.typed),
    "s": _each(lambda search, n: search.entries.sizes[n]),
    "k": _each(lambda search, n: metadata.kilobytes(search.entries.sizes[n])),
    "d": _each(lambda search, n: search.entries.depths[n] - search.entries.depths[search.root]),
    "y": _each(lambda search, n: "df"[int(search.entries.pages[n] >= 0)]),
    "m": _each(lambda search, n: 644 if search.entries.pages[n] >= 0 else 755),
    "M": _each(lambda search, n: metadata.mode(search.entries.pages[n] < 0)),
    "i": _each(lambda search, n: n + 1),
    "n": _each(lambda search, n: 1),
    "u": _each(lambda search, n: metadata.OWNER),
    "g": _each(lambda search, n: metadata.OWNER),
    "t": _each(lambda search, n: metadata.DATE),
    "T@": _each(lambda search, n: "0.0000000000"),
    "T+": _each(lambda search, n: "1970-01-01+00:00:00.0000000000"),
    "TY": _each(lambda search, n: "1970"),
    "Tm": _each(lambda search, n: "01"),
    "Td": _each(lambda search, n: "01"),
    "TH": _each(lambda search, n: "00"),
    "TM": _each(lambda search, n: "00"),
}
