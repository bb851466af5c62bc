"""GNU grep's options."""

from collections.abc import Callable
from typing import Literal

from fsserver.shell.core import globs
from fsserver.shell.core.entries import entries_of
from fsserver.shell.core.options import Options, parse
from fsserver.shell.core.process import CommandError, Output, Process, decode, encode
from fsserver.shell.grep.engine import Engine
from fsserver.shell.grep.parser import Dialect
from fsserver.shell.grep.pattern import Pattern
from fsserver.shell.grep.query import GrepQuery, Mode
from fsserver.shell.grep.sources import Sources, Walk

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
    several = len(operands) > 1 or (recursive and process.listing([*operands, "."][0]) is not None)
    query = _query(process, options, sources, names == "with-filename" if names else several)
    walk, wanted = _filters(process, options)
    walk = walk if recursive else Walk(deepest=0) if folders == "skip" else None
    label = options.value("label", "(standard input)")
    files = Sources(process, walk, "no-messages" in options, label, query)
    named = list(filter(wanted, operands)) if operands else None if recursive else ["-"]
    searches = query.most != 0 or query.mode == "without-match"
    yield from Engine(process, query).search(files, named if searches else [])


def patterns_and_operands(process: Process, options: Options) -> tuple[list[str], list[str]]:
    sources, operands = options.values("regexp"), options.operands
    if not sources and "file" not in options:
        if not operands:
            raise CommandError(f"no pattern. Usage: {process.name} [OPTION]... PATTERN [PATH]...")
        sources, operands = operands[:1], operands[1:]
    listed = (decode(process.read(typed)) for typed in options.values("file"))
    more = [line for text in listed if text for line in text.removesuffix("\n").split("\n")]
    return sources + more, operands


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


def _filters(process: Process, options: Options) -> tuple[Walk | None, Callable[[str], bool]]:
    """What --include, --exclude and --exclude-dir leave of a walk, and of the operands."""
    entries = entries_of(process.call.view)
    for_files = [(n == "include", glob) for n, glob in options.given if n in ("include", "exclude")]
    for_folders = [(False, glob.rstrip("/")) for glob in options.values("exclude-dir")]
    # A glob fits an entry's name, or any tail of an operand that starts a name.
    rules = [
        [(verdict, globs.matcher([glob, "*/" + glob])) for verdict, glob in each]
        for each in (for_files, for_folders)
    ]

    def kept(name: str, is_folder: bool) -> bool:
        # If no rule fits, the verdict is the opposite of the first one's.
        own = rules[is_folder]
        return not own or globs.last_fit(own, name, not own[0][0])

    def wanted(typed: str) -> bool:
        path = process.find(typed) if any(rules) else ""
        return not path or kept(typed, process.call.is_folder(path))

    def keep(place: int, path: str) -> bool:
        return kept(entries.names[place], entries.pages.item(place) < 0)

    return Walk(keep if any(rules) else None), wanted
