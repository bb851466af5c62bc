"""find's tests and actions."""

import operator
import re
from collections import deque
from collections.abc import Callable

from fsserver.shell.commands import metadata
from fsserver.shell.commands.find_run import FindRun, Test
from fsserver.shell.core import globs
from fsserver.shell.core.options import number, unescape
from fsserver.shell.core.process import CommandError, encode
from fsserver.shell.grep.parser import Dialect
from fsserver.shell.grep.pattern import Pattern

ACTIONS = ("-print", "-print0", "-printf", "-exec", "-execdir", "-delete", "-ls")
IGNORED = ("-follow", "-xdev", "-mount", "-noleaf", "-nowarn", "-daystart")
"""They concern links, devices and dates, and there are none."""
SIZES = {"c": 1, "w": 2, "": 512, "b": 512, "k": 2**10, "M": 2**20, "G": 2**30}
DATED = re.compile(r"-[acm](time|min)|-[ac]?newer\w*")


def primary(word: str, args: deque[str], run: FindRun) -> Test:
    """The test that a word names. An option takes effect at once, and always passes."""

    def argument() -> str:
        if not args:
            raise CommandError(f"missing argument to `{word}'")
        return args.popleft()

    match word:
        case "-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-iwholename":
            fits = globs.matcher([argument()], fold=word[1] == "i")
            return lambda: fits(run.name if word in ("-name", "-iname") else run.path)
        case "-regex" | "-iregex":
            pattern = _regex(run, argument(), fold=word[1] == "i")
            return lambda: pattern.matches(encode(run.path))
        case "-type" | "-xtype":
            kinds = argument().split(",")
            if not set(kinds) <= set("fdlbcps"):
                raise CommandError(f"Unknown argument to -type: {','.join(kinds)}")
            return lambda: "fd"[run.is_folder] in kinds
        case "-empty":
            return lambda: run.size == 0
        case "-executable":
            return lambda: run.is_folder
        case "-perm":
            permitted = _permitted(argument())
            return lambda: permitted(0o755 if run.is_folder else 0o644)
        case "-size":
            text = argument()
            if not (found := re.fullmatch(r"([+-]?)([0-9]{1,15})([cwbkMG]?)", text)):
                raise CommandError(f"invalid argument `{text}' to `-size'")
            compare = {"+": operator.gt, "-": operator.lt, "": operator.eq}[found[1]]
            return lambda: compare(-(-run.size // SIZES[found[3]]), int(found[2]))
        case "-print" | "-print0":
            return lambda: run.print(encode(run.path + ("\n" if word == "-print" else "\0")))
        case "-printf":
            return _printf(run, argument())
        case "-ls":
            return _printf(run, r"%9i %6k %M %3n %-8u %-8g %8s %t %p\n")
        case "-exec" | "-execdir":
            return _exec(args, run, in_folder=word == "-execdir")
        case "-prune":
            return run.prune
        case "-quit":
            return run.quit
        case "-delete":
            return lambda: run.process.warn(f"cannot delete ‘{run.path}’: Read-only file system")
        case "-false" | "-writable":
            return lambda: False
        case "-regextype":
            run.regex_type = argument()
        case "-depth" | "-d":
            run.depth_first = True
        case "-maxdepth" | "-mindepth":
            run.depths[word] = number(args.popleft() if args else "", f"argument to {word}")
        case _ if DATED.fullmatch(word):
            raise CommandError(f"unsupported predicate `{word}': pages have no dates")
        case _ if not word.startswith("-"):
            raise CommandError(f"paths must precede expression: `{word}'. Is a pattern unquoted?")
        case _ if word not in ("-true", "-readable", *IGNORED):
            raise CommandError(f"unsupported predicate `{word}'")
    return lambda: True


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


def _regex(run: FindRun, source: str, fold: bool) -> Pattern:
    kind = run.regex_type
    dialect: Dialect = "extended" if re.search("extended|egrep|awk", kind) else "basic"
    if kind in ("emacs", "findutils-default"):
        # Emacs has + and ? bare, and the rest as in a basic pattern.
        swap = {"+": r"\+", "?": r"\?", r"\+": "+", r"\?": "?"}
        source = re.sub(r"\[[^]]*\]|\\.|[+?]", lambda found: swap.get(found[0], found[0]), source)
    elif dialect == "basic" and not re.search("basic|grep|sed|^ed$", kind):
        raise CommandError(f"Unknown regular expression type ‘{kind}’")
    return Pattern(run.process.call, [source], dialect, "i" * fold, "line")


def _exec(args: deque[str], run: FindRun, in_folder: bool) -> Test:
    argv: list[str] = []
    while args and args[0] != ";" and not (args[0] == "+" and argv[-1:] == ["{}"]):
        argv.append(args.popleft())
    if not args or not argv:
        raise CommandError("missing argument to `-exec'")
    if args.popleft() == ";":
        return lambda: run.execute(argv, in_folder)
    if in_folder:
        raise CommandError(r"unsupported: `-execdir ... +'. End it with \; or use -exec.")
    paths: list[str] = []
    run.batches.append((argv[:-1], paths))
    return lambda: run.gather(paths)


def _printf(run: FindRun, form: str) -> Test:
    def filler(part: str, is_directive: bool) -> Callable[[], str]:
        if not is_directive:
            return lambda: unescape(part)
        name = part.lstrip("%-.0123456789") or part[-1]
        if name not in FIELDS and name not in FIXED_FIELDS:
            raise CommandError(f"unsupported format '%{name}'")
        template = part.removesuffix(name) + "s"
        return lambda: template % (FIELDS[name](run) if name in FIELDS else FIXED_FIELDS[name])

    parts = re.split(r"(%-?[0-9]{0,3}(?:\.[0-9]{1,3})?T?.)", form)
    fillers = [filler(part, n % 2 == 1) for n, part in enumerate(parts) if part]
    return lambda: all(run.print(encode(fill())) for fill in fillers)


FIELDS: dict[str, Callable[[FindRun], object]] = {
    "p": lambda run: run.path,
    "f": lambda run: run.name + "/" * run.path[1:].endswith("/"),
    "P": lambda run: run.entries.shown([run.place], run.root, "")[0],
    "h": lambda run: run.path.rpartition("/")[0] if "/" in run.path else ".",
    "H": lambda run: run.typed,
    "s": lambda run: run.size,
    "k": lambda run: metadata.kilobytes(run.size),
    "d": lambda run: run.entries.depths[run.place] - run.entries.depths[run.root],
    "y": lambda run: "fd"[run.is_folder],
    "m": lambda run: 755 if run.is_folder else 644,
    "M": lambda run: metadata.mode(run.is_folder),
    "i": lambda run: run.place + 1,
}
FIXED_FIELDS = {
    "%": "%", "n": "1", "u": metadata.OWNER, "g": metadata.OWNER, "t": metadata.DATE,
    "T@": "0.0000000000", "T+": "1970-01-01+00:00:00.0000000000",
    "TY": "1970", "Tm": "01", "Td": "01", "TH": "00", "TM": "00",
}  # fmt: skip
