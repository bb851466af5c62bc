"""GNU grep's options."""

from typing import Literal

from fsserver.shell import globs
from fsserver.shell.entries import Entries
from fsserver.shell.grep.engine import Engine
from fsserver.shell.grep.parser import Dialect
from fsserver.shell.grep.pattern import Pattern
from fsserver.shell.grep.query import GrepQuery, Mode
from fsserver.shell.grep.sources import Sources, Trouble, Walk
from fsserver.shell.options import Options, parse
from fsserver.shell.process import CommandError, Output, Process, decode, encode

OPTIONS = """
E,extended-regexp F,fixed-strings G,basic-regexp P,perl-regexp e,regexp= f,file=
i,y,ignore-case no-ignore-case w,word-regexp x,line-regexp v,invert-match z,null-data
c,count l,files-with-matches L,files-without-match q,silent,quiet s,no-messages
m,max-count= o,only-matching n,line-number b,byte-offset H,with-filename h,no-filename label= Z,null
A,after-context= B,before-context= C,context= group-separator= no-group-separator
r,R,dereference-recursive,recursive d,directories= include= exclude= exclude-dir=
colour,color? a,text I U,binary binary-files= line-buffered
"""
DIALECTS: dict[str, Dialect] = {
    "extended-regexp": "extended", "fixed-strings": "fixed", "basic-regexp": "basic",
    "perl-regexp": "perl", "egrep": "extended", "fgrep": "fixed",
}  # fmt: skip
MODES: dict[str, Mode] = {
    "files-with-matches": "with-matches", "files-without-match": "without-match",
    "count": "count", "count-matches": "count-matches", "quiet": "quiet", "": "lines",
}  # fmt: skip
BINARY: dict[str, Literal["text", "report", "skip"]] = {
    "text": "text", "I": "skip", "without-match": "skip", "binary": "report", "": "report",
}  # fmt: skip


def grep(process: Process) -> Output:
    options = parse(process.args, OPTIONS, digits="context")
    options.choice("color", "never", "auto")
    folders = options.choice("directories", "read", "skip", "recurse")
    recursive = "recursive" in options or folders == "recurse"
    sources, operands = patterns_and_operands(process, options)
    names = options.last("with-filename", "no-filename")
    several = len(operands) > 1 or (recursive and names_a_folder(process, operands or ["."]))
    query = _query(process, options, sources, names == "with-filename" if names else several)
    complain = Trouble(process, "no-messages" in options)
    if "" in operands:
        complain("", "No such file or directory")
    walk = _walk(process, options) if recursive else Walk(deepest=0) if folders == "skip" else None
    wanted = [typed for typed in operands if typed and _wanted(process, options, typed)]
    engine = Engine(process, query)
    files = Sources(engine, walk, complain, options.value("label", "(standard input)"))
    if query.most != 0 or query.mode == "without-match":
        yield from engine.search(files.of(wanted if operands else ["" if recursive else "-"]))
    process.status = engine.status(complain.found)


def patterns_and_operands(process: Process, options: Options) -> tuple[list[str], list[str]]:
    sources, operands = options.values("regexp"), options.operands
    if not sources and "file" not in options:
        if not operands:
            raise CommandError(f"no pattern. Usage: {process.name} [OPTION]... PATTERN [PATH]...")
        sources, operands = operands[:1], operands[1:]
    listed = (decode(process.read(typed)) for typed in options.values("file"))
    more = [line for text in listed if text for line in text.removesuffix("\n").split("\n")]
    return sources + more, operands


def names_a_folder(process: Process, operands: list[str]) -> bool:
    try:
        return process.call.is_folder(process.locate(operands[0]))
    except OSError:
        return False


def _query(process: Process, options: Options, sources: list[str], names: bool) -> GrepQuery:
    chosen = {DIALECTS[name] for name in (process.name, *dict(options.given)) if name in DIALECTS}
    if len(chosen) > 1:
        raise CommandError("conflicting matchers specified")
    dialect: Dialect = chosen.pop() if chosen else "basic"
    records = "null-data" in options
    flags = "i" * (options.last("ignore-case", "no-ignore-case") == "ignore-case")
    flags += ("E" if dialect == "perl" else "Es") * records
    whole = "line" if "line-regexp" in options else "word" if "word-regexp" in options else ""
    sources = [line for source in sources for line in source.split("\n")]
    around = options.number("context", 0)
    separator = encode(options.value("group-separator", "--") + "\n")
    context = options.last("context", "after-context", "before-context")
    mode = options.last("quiet") or options.last("files-with-matches", "files-without-match")
    unlimited = options.value("max-count", "-").startswith("-")
    return GrepQuery(
        Pattern(process.call, sources, dialect, flags, whole, records),
        MODES[mode or options.last("count")],
        invert="invert-match" in options,
        most=None if unlimited else options.number("max-count", 0),
        before=options.number("before-context", around),
        after=options.number("after-context", around),
        separator=separator if context and "no-group-separator" not in options else b"",
        only_matching="only-matching" in options,
        names=names,
        numbers="line-number" in options,
        offsets="byte-offset" in options,
        null="null" in options,
        binary=BINARY[options.last("text", "I") or options.choice("binary-files", *BINARY)],
        terminator=b"\0" if records else b"\n",
    )


def _rules(options: Options) -> list[tuple[str, str]]:
    return [(name, glob) for name, glob in options.given if name in ("include", "exclude")]


def _walk(process: Process, options: Options) -> Walk:
    rules = _rules(options)

    def files(entries: Entries, places: list[int], *_: object) -> list[int]:
        # The last rule that fits decides. If none does, the opposite of the first.
        verdicts = [(name == "include", globs.matcher([glob])) for name, glob in rules]
        default = places if rules[0][0] == "exclude" else []
        return globs.decide(process.call, places, entries.names, verdicts, default)

    def folders(entries: Entries, places: list[int], *_: object) -> list[int]:
        skipped = globs.matcher([glob.rstrip("/") for glob in options.values("exclude-dir")])
        return [n for n in places if not skipped(entries.names[n])]

    return Walk(files if rules else None, folders if "exclude-dir" in options else None)


def _wanted(process: Process, options: Options, typed: str) -> bool:
    """The rules also apply to operands, and fit any tail of one that starts a name."""
    rules = _rules(options)
    if not rules and "exclude-dir" not in options:
        return True
    try:
        if process.call.is_folder(process.locate(typed)):
            rules = [("exclude", glob.rstrip("/")) for glob in options.values("exclude-dir")]
    except OSError:
        return True
    for name, glob in reversed(rules):
        if globs.matcher([glob, "*/" + glob])(typed):
            return name == "include"
    return not rules or rules[0][0] == "exclude"
