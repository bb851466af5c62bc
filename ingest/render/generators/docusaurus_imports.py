"""Whether a Docusaurus config may take `exclude` or `include` from where it cannot be read."""

import posixpath
import re

from ingest.files import join
from ingest.render.generators.javascript import Script
from ingest.render.generators.site import Configs

PATTERNS = ("include", "exclude")
PRESET = re.compile(r"(?:@docusaurus/)?(?:preset-)?classic")
NAMES_CONTENT = re.compile(r"""content-(?:docs|blog|pages)|\b(?:docs|blog|pages)["']?\s*:\s*\{""")
NAMES_PATTERNS = re.compile(r"""\b(?:in|ex)clude["']?\s*[:=,}]""")
EXTENSIONS = ("", ".js", ".ts", ".mjs", ".cjs", ".mts", ".json", "/index.js", "/index.ts")


def may_hide(name: str, script: Script, options: list[int], configs: Configs) -> bool:
    """`options` are the places of the content plugins' options.

    Options that only a build can make are harmless if no file of the config has either key.
    """
    if re.search(r"\. (?:in|ex)clude (?:=|\. push)", " ".join(script.tokens)):
        return True
    read = {at for start in options for at in script.members(start).values()}
    starts = (*options, *script.options(PRESET))
    origins = {script.origin(at) for start in starts for at in script.unread(start)}
    modules = _modules(name, script, configs)
    if any(origin and not _text(name, origin, configs)[1] for origin in origins):
        return True
    with_patterns = [text for text in modules if NAMES_PATTERNS.search(text)]
    if not origins:
        return any(map(NAMES_CONTENT.search, with_patterns))
    own = {at for key in PATTERNS for at in script.starts("**", key)} - read
    return bool(with_patterns or own)


def _modules(name: str, script: Script, configs: Configs) -> list[str]:
    """The text of the site's own files that the config imports, directly or not."""
    texts: dict[str, str] = {name: ""}
    waiting = [(name, script)]
    for importer, each in waiting:
        for module in each.imports().values():
            found, text = _text(importer, module, configs)
            if text and found not in texts:
                texts[found] = text
                waiting.append((found, Script(text)))
    return list(texts.values())


def _text(importer: str, module: str, configs: Configs) -> tuple[str, str]:
    """The name and text of a module, which is empty for a package or a missing file."""
    stem = join(posixpath.dirname(importer), module)
    # TypeScript names a file by the extension that it will have once compiled.
    names = [stem + end for end in EXTENSIONS] + [re.sub(r"js$", "ts", stem)]
    found = ((name, configs.text(name)) for name in names if module.startswith("."))
    return next((each for each in found if each[1]), ("", ""))
