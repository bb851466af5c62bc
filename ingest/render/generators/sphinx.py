"""Sphinx: the settings in conf.py that are written as literals. The file is never run."""

import ast
import posixpath
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import product, starmap
from typing import Any

from ingest.access.markers import Meta
from ingest.files import join, upwards
from ingest.render.generators.navigation import Placement
from ingest.render.generators.plugins import writing
from ingest.render.generators.site import Configs, SiteRules
from ingest.render.text import languages
from ingest.values import items, line, string, table

MAKES_PAGES = re.compile(r"autoapi|apidoc|autodoc2|gallery|ablog|exhale|towncrier")
"""Other extensions show themselves by their directives."""


@dataclass(frozen=True)
class Sphinx(SiteRules):
    anchors: str = "docutils"
    root_doc: str = "index"
    exclude_patterns: tuple[str, ...] = ()

    name = "Sphinx"
    copies_files = False

    def route(self, name: str, meta: Meta) -> str:
        return f"/{posixpath.splitext(self.relative(name))[0]}.html"

    def navigation(self, pages: Mapping[str, Placement], configs: Configs) -> Iterable[str]:
        """The toctrees, followed from the root document."""
        names = {posixpath.splitext(name)[0]: name for name in pages}
        seen: dict[str, None] = {}
        pending = [self.root_doc]
        while pending:
            entry = pending.pop()
            if (name := entry if entry in pages else names.get(entry)) and name not in seen:
                seen[name] = None
                for target in reversed(pages[name].contents):
                    path = join("/", posixpath.dirname(name), target).lstrip("/")
                    found = (n for n in names if _matches(n, path)) if "*" in path else [path]
                    pending += sorted(found, reverse=True)
        return seen

    def excludes(self, name: str) -> str:
        relative = self.relative(name)
        if relative.partition("/")[0] in ("_build", "_templates", "_static", "_themes"):
            return "not a Sphinx source"
        pairs = product(upwards(relative), self.exclude_patterns)
        return "exclude_patterns" if any(starmap(_matches, pairs)) else ""


def _matches(path: str, pattern: str) -> bool:
    """In Sphinx's patterns only ** crosses a slash."""
    return fnmatchcase(path, pattern) and ("**" in pattern or path.count("/") == pattern.count("/"))


def sites(name: str, configs: Configs) -> list[SiteRules]:
    text = configs.text(name)
    if not re.search(
        r"(?m)^(?:project|extensions|html_\w+|exclude_patterns|master_doc)\b|sphinx", text
    ):
        return []
    try:
        config = _literals(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        configs.fail(name, error, unsafe="exclude_patterns" in text)
        config = {}
    base = posixpath.dirname(name)
    site = Sphinx(
        base,
        base,
        url=line(config.get("html_baseurl")),
        default_language=languages.tag(line(config.get("language"))),
        variables={key: line(config.get(key)) for key in ("release", "version")}
        | table(config, "myst_substitutions"),
        extlinks={
            role: (line(pair[0]), line(pair[1]) or "%s")
            for role, pair in table(config, "extlinks").items()
            if isinstance(pair, tuple | list) and len(pair) == 2
        },
        prolog=string(config.get("rst_prolog")) + "\n\n" + string(config.get("rst_epilog")),
        api_options=_autodoc(config, text),
        labels_headings="autosectionlabel" in text,
        unbuilt=writing(filter(MAKES_PAGES.search, map(line, items(config.get("extensions"))))),
        root_doc=line(config.get("root_doc") or config.get("master_doc")) or "index",
        exclude_patterns=tuple(
            line(each).rstrip("/") for each in items(config.get("exclude_patterns"))
        ),
    )
    return [site]


def _autodoc(config: dict[str, Any], text: str) -> dict[str, Any]:
    options = {key: value for key, value in config.items() if key.startswith("auto")}
    return options | {
        "napoleon": "napoleon" in text or "numpydoc" in text,
        "skips_members": "autodoc-skip-member" in text,
    }


def _literals(text: str) -> dict[str, Any]:
    config: dict[str, Any] = {}
    for node in ast.parse(text).body:
        with suppress(ValueError, TypeError):
            match node:
                case (
                    ast.Assign(targets=[ast.Name(id=key)]) | ast.AnnAssign(target=ast.Name(id=key))
                ):
                    config[key] = _literal(node.value)
                case ast.AugAssign(target=ast.Name(id=key)):
                    config[key] = items(config.get(key)) + items(_literal(node.value))
    return config


def _literal(node: ast.expr | None) -> Any:
    """Of a list, the entries that are literals."""
    if isinstance(node, ast.List | ast.Tuple):
        return [entry.value for entry in node.elts if isinstance(entry, ast.Constant)]
    if isinstance(node, ast.BinOp):
        return [
            entry
            for side in (node.left, node.right)
            if isinstance(side, ast.List)
            for entry in _literal(side)
        ]
    return ast.literal_eval(node) if node else None
