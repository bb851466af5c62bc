"""Which files ripgrep searches: globs, types, sizes and dot files."""

from fsserver.shell import globs
from fsserver.shell.call import ShellCall
from fsserver.shell.entries import Entries, entries_of
from fsserver.shell.grep.sources import Walk
from fsserver.shell.options import Options, number
from fsserver.shell.process import CommandError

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
    types = _types(options)
    rules = [
        (glob, name == "iglob" or "glob-case-insensitive" in options)
        for name, glob in options.given
        if name in ("glob", "iglob")
    ]
    dots = (
        options.last("hidden", "no-hidden") == "hidden" or len(options.values("unrestricted")) > 1
    )
    largest = options.value("max-filesize")

    def files(entries: Entries, places: list[int], root: int, typed: str) -> list[int]:
        if largest:
            most = number(largest, "size", units=True)
            places = [n for n in places if entries.sizes[n] <= most]
        # A glob overrules a type, and a type overrules the skipping of dot files.
        if any(glob[:1] != "!" for glob, _ in rules):
            kept = []
        else:
            kept = places if dots else [n for n in places if entries.names[n][0] != "."]
            if types:
                kept = [] if "type" in options else kept
                kept = globs.decide(call, places, entries.names, types, kept)
        return overruled(entries, places, root, typed, kept, folders=False)

    def folders(entries: Entries, places: list[int], root: int, typed: str) -> list[int]:
        kept = [n for n in places if dots or entries.names[n][0] != "."]
        return overruled(entries, places, root, typed, kept, folders=True)

    def overruled(
        entries: Entries, places: list[int], root: int, typed: str, kept: list[int], folders: bool
    ) -> list[int]:
        for glob, fold in rules:
            keep, glob = glob[:1] != "!", glob.removeprefix("!")
            if glob.endswith("/") and not folders:
                continue
            glob = glob.removesuffix("/")
            glob = glob[3:] if glob.startswith("**/") and "/" not in glob[3:] else glob
            if "/" in glob:
                # Such a glob starts at the current folder, wherever the search does.
                shown = entries.shown(
                    places, root, typed.removeprefix("./").strip("/") * (typed != ".")
                )
                fits = globs.path_matcher(globs.braces(glob.removeprefix("/")), fold=fold)
                paths = dict(zip(places, shown, strict=True))
                kept = globs.decide(call, places, paths, [(keep, fits)], kept)
            else:
                fits = globs.matcher(globs.braces(glob), fold=fold)
                kept = globs.decide(call, places, entries.names, [(keep, fits)], kept)
        return kept

    deepest = options.number("max-depth", 0) if "max-depth" in options else None
    filtered = rules or types or largest or (not dots and entries_of(call.view).has_dot_names)
    backwards = options.value("sortr") == "path"
    return Walk(files if filtered else None, folders if filtered else None, deepest, backwards)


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
