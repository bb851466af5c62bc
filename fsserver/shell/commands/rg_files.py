"""Which files ripgrep searches: globs, types, sizes and dot files."""

from fsserver.shell.core import globs
from fsserver.shell.core.call import ShellCall
from fsserver.shell.core.entries import entries_of
from fsserver.shell.core.options import Options, number
from fsserver.shell.core.process import CommandError
from fsserver.shell.grep.sources import Walk

MARKDOWN = "*.markdown *.md *.mdown *.mdwn *.mdx *.mkd *.mkdn"
TYPES = {
    "md": MARKDOWN, "markdown": MARKDOWN, "rst": "*.rst", "txt": "*.txt", "pdf": "*.pdf",
    "asciidoc": "*.adoc *.asc *.asciidoc", "html": "*.ejs *.htm *.html", "jupyter": "*.ipynb",
    "json": "*.json", "jsonl": "*.jsonl", "yaml": "*.yaml *.yml", "toml": "*.toml", "xml": "*.xml",
    "csv": "*.csv", "css": "*.css *.scss", "py": "*.py *.pyi", "python": "*.py *.pyi",
    "js": "*.js *.jsx *.mjs *.vue", "ts": "*.ts *.tsx", "typescript": "*.ts *.tsx", "go": "*.go",
    "rust": "*.rs", "java": "*.java", "ruby": "*.rb", "c": "*.c *.h", "cpp": "*.cc *.cpp *.hpp",
    "sh": "*.bash *.sh *.zsh", "sql": "*.sql", "readme": "README* *README",
    "config": "*.cfg *.conf *.config *.ini",
}  # fmt: skip


def walk_of(call: ShellCall, options: Options) -> Walk:
    entries, types = entries_of(call.view), _types(options)
    given = [
        (glob, name == "iglob" or "glob-case-insensitive" in options)
        for name, glob in options.given
        if name in ("glob", "iglob")
    ]
    for_folders = [_rule(glob, fold) for glob, fold in given]
    for_files = [_rule(glob, fold) for glob, fold in given if not glob.endswith("/")]
    selective = any(not glob.startswith("!") for glob, _ in given)
    dots = options.last("hidden", "no-hidden") == "hidden" or options.values("unrestricted")[1:]
    largest = number(options.value("max-filesize") or str(2**48), "size", units=True)

    def keep(place: int, path: str) -> bool:
        # A glob overrules a type, and a type overrules the skipping of dot files.
        name, path = entries.names[place], path.removeprefix("./").lstrip("/")
        kept = bool(dots) or name[0] != "."
        if entries.pages.item(place) < 0:
            return globs.last_fit(for_folders, path, kept)
        kept = not selective and globs.last_fit(types, name, kept and "type" not in options)
        return globs.last_fit(for_files, path, kept) and entries.sizes.item(place) <= largest

    filtered = given or types or "max-filesize" in options or (entries.has_dot_names and not dots)
    deepest = options.number("max-depth", 2**40)
    return Walk(keep if filtered else None, deepest, backwards=options.value("sortr") == "path")


def _rule(glob: str, fold: bool) -> tuple[bool, globs.Test]:
    """A glob with a slash starts at the current folder. Any other fits a name at any depth."""
    verdict, glob = not glob.startswith("!"), glob.removeprefix("!").removesuffix("/")
    glob = glob.removeprefix("/") if "/" in glob else "**/" + glob
    return verdict, globs.matcher(globs.braces(glob), fold=fold, paths=True)


def _types(options: Options) -> list[tuple[bool, globs.Test]]:
    known = dict(TYPES)
    for added in options.values("type-add"):
        name, _, glob = added.partition(":")
        known[name] = " ".join([known.get(name, ""), *globs.braces(glob)])
    known["all"] = " ".join(known.values())
    rules = []
    for option, name in options.given:
        if option in ("type", "type-not"):
            if name not in known:
                raise CommandError(f"unrecognized file type: {name}")
            rules.append((option == "type", globs.matcher(known[name].split())))
    return rules
