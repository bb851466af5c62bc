"""ripgrep's options, with its defaults for when the output is not a terminal."""

import re
from itertools import chain

from fsserver.shell.commands.grep import MODES, patterns_and_operands
from fsserver.shell.commands.rg_files import TYPES, walk_of
from fsserver.shell.core.options import Options, parse
from fsserver.shell.core.process import CommandError, Output, Process, encode, lines
from fsserver.shell.grep.engine import Engine
from fsserver.shell.grep.parser import Dialect
from fsserver.shell.grep.pattern import Pattern
from fsserver.shell.grep.query import GrepQuery
from fsserver.shell.grep.report import Reporter
from fsserver.shell.grep.sources import Sources

OPTIONS = """
e,regexp= f,file= F,fixed-strings P,pcre2 engine= U,multiline multiline-dotall
i,ignore-case S,smart-case s,case-sensitive w,word-regexp x,line-regexp v,invert-match
c,count count-matches include-zero l,files-with-matches files-without-match q,quiet files
m,max-count= o,only-matching r,replace= n,line-number N,no-line-number column vimgrep b,byte-offset
H,with-filename I,no-filename heading no-heading 0,null trim M,max-columns= max-columns-preview
A,after-context= B,before-context= C,context= passthrough,passthru
context-separator= no-context-separator
g,glob= iglob= glob-case-insensitive t,type= T,type-not= type-add= type-list
d,maxdepth,max-depth= max-filesize= .,hidden no-hidden u,unrestricted sort= sortr= sort-files
color= no-messages no-ignore no-ignore-vcs no-config L,follow a,text j,threads= line-buffered
json stats p,pretty no-ignore-parent no-ignore-dot no-ignore-global no-ignore-exclude no-require-git
no-follow one-file-system mmap no-mmap z,search-zip E,encoding=
"""


def rg(process: Process) -> Output:
    options = parse(process.args, OPTIONS)
    if "pretty" in options and "color" not in options:
        raise CommandError("unsupported option '--pretty': there is no colour. Use -n --heading.")
    options.choice("color", "never", "auto")
    options.choice("encoding", "utf-8", "utf8", "UTF-8", "auto")
    options.choice("sort", "path", "none", "modified", "created", "accessed")
    options.choice("sortr", "path", "none", "modified", "created", "accessed")
    if "type-list" in options:
        yield lines(f"{name}: {', '.join(globs.split())}" for name, globs in sorted(TYPES.items()))
        return
    walk, silent = walk_of(process.call, options), "no-messages" in options
    if "files" in options:
        yield from _list_files(Sources(process, walk, silent, "<stdin>"), options)
        return
    sources, operands = patterns_and_operands(process, options)
    if not operands and process.stdin is not None and "-" not in options.values("file"):
        operands = ["-"]
    several = len(operands) != 1 or process.listing(operands[0]) is not None
    query = _query(process, options, sources, several)
    engine, files = _engine(process, query), Sources(process, walk, silent, "<stdin>", query)
    if query.most == 0:
        process.status = 1
        return
    yield from engine.search(files, operands or None)
    if not operands and not engine.searched:
        raise CommandError("No files were searched: a glob or a type filtered all of them out.")


def _list_files(sources: Sources, options: Options) -> Output:
    found = False
    for files in chain.from_iterable(sources.of(options.operands or None)):
        found = True
        if "quiet" not in options:
            yield lines(files.names(slice(None)), "\0" if "null" in options else "\n")
    sources.process.status = 2 if sources.trouble else int(not found)


def _engine(process: Process, query: GrepQuery) -> Engine:
    if not query.report:
        return Engine(process, query)
    if query.multiline:
        raise CommandError(f"unsupported: --{query.report} with a match across lines")
    reshaped = query.mode not in ("lines", "quiet") or query.replacement is not None
    if query.report == "json" and reshaped:
        raise CommandError("unsupported: --json with -c, -l or -r")
    return Reporter(process, query)


def _pattern(process: Process, options: Options, sources: list[str]) -> Pattern:
    engine = options.choice("engine", "default", "pcre2", "auto")
    perl = "pcre2" in options or engine in ("pcre2", "auto")
    dialect: Dialect = "fixed" if "fixed-strings" in options else "perl" if perl else "rust"
    case = options.last("ignore-case", "smart-case", "case-sensitive")
    typed = "".join(sources)
    letters = typed if dialect == "fixed" else re.sub(r"\\[pPx]\{\w*\}|\\.|\(\?P", "", typed)
    fold = case == "ignore-case" or (case == "smart-case" and letters == letters.lower() != "")
    multiline = "multiline" in options
    flags = "i" * fold + "u" + "s" * (multiline and "multiline-dotall" in options)
    whole = options.last("word-regexp", "line-regexp")[:4]
    pattern = Pattern(process.call, sources, dialect, flags, whole)
    if multiline and pattern.may_match_newline:
        return Pattern(process.call, sources, dialect, flags, whole, across_lines=True)
    if pattern.names_newline and not perl:
        raise CommandError(
            r"the literal '\n' is not allowed in a regex. Add -U to match across lines."
        )
    return pattern


def _query(process: Process, options: Options, sources: list[str], several: bool) -> GrepQuery:
    mode = options.last("quiet") or options.last("count", "count-matches")
    mode = mode or options.last("files-with-matches", "files-without-match")
    if mode == "count" and "only-matching" in options:
        mode = "count-matches"
    vim, naming = "vimgrep" in options, options.last("with-filename", "no-filename")
    names = naming == "with-filename" if naming else several or vim
    columns = vim or "column" in options
    numbering = options.last("line-number", "no-line-number", "pretty")
    layout = options.last("heading", "no-heading", "pretty")
    around = 2**40 if "passthru" in options else options.number("context", 0)
    before = options.number("before-context", around)
    after = options.number("after-context", around)
    separated = (before or after) and not options.last("no-context-separator", "passthru")
    return GrepQuery(
        _pattern(process, options, sources),
        MODES[mode],
        invert="invert-match" in options,
        most=options.number("max-count", 0) if "max-count" in options else None,
        before=before,
        after=after,
        separator=encode(options.value("context-separator", "--") + "\n") if separated else b"",
        only_matching="only-matching" in options,
        names=names,
        numbers=numbering != "no-line-number" if numbering else columns,
        offsets="byte-offset" in options,
        null="null" in options,
        zero_counts="include-zero" in options,
        binary="text" if "text" in options else "report",
        ripgrep=True,
        columns=columns,
        each_match=vim,
        heading=names and not vim and layout in ("heading", "pretty"),
        replacement=options.value("replace") if "replace" in options else None,
        trim="trim" in options,
        widest=options.number("max-columns", 0),
        report=options.last("json") or options.last("stats"),
        preview="max-columns-preview" in options,
    )
