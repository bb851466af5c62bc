"""Find Python's objects in the source's files. griffe parses them, and nothing is imported.

Imports are followed here and not by griffe's loader, so that each file passes the checks of an
include.
"""

import re
import sys
import sysconfig
import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import griffe
from griffe import Alias, Class, Module, Object

from ingest.files import join, upwards
from ingest.render.reading.reading import Reading
from ingest.values import clean

COMMENTED = re.compile(
    r"(?m)^((?:[ \t]*+#:.*\n)++)[ \t]*+(?:self\.)?(\w++) *+[:=]"
    r"|^[ \t]*+(?:self\.)?(\w++) *+[:=].*?  #:(.*)"
)
"""Sphinx documents an attribute with `#:` comments, above it or after it."""
WRAPPED = re.compile(r"(?m)^(\w++)(?= = (?:[\w.]++\(\s*+)++\1\b)")
"""`name = wrap(name)` only decorates the object, but griffe would forget its definition."""
LAZY = re.compile(
    r"""(?m)^    (?:el)?if \w++ == ["'](\w++)["']:\n++ {8}from (\.*+)([\w.]*+) import (\w++)\n"""
    r"(?:\n*+ {8}(?!return ).*+\n)*+\n*+ {8}return \4$"
)


class Objects:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self._found: dict[str, Object | None] = {}

    def find(self, path: str) -> Object | None:
        if path not in self._found and all(map(str.isidentifier, path.split("."))):
            self._found[path] = None  # while it is looked up, as imports may go round in a circle
            above, _, name = path.rpartition(".")
            parent = (self._module(above) or self.find(above)) if above else None
            self._found[path] = (parent and self._member(parent, name)) or self._module(path)
        return self._found.get(path)

    def members(self, parent: Object, inherited: bool, imported: bool) -> dict[str, Object]:
        """In the order of the source. A module with `__all__` has just those."""
        if isinstance(parent, Module) and parent.exports is not None:
            names = [name for name in parent.exports if isinstance(name, str)]
        else:
            owners = self.lineage(parent) if inherited else [parent]
            pairs = (pair for owner in owners for pair in owner.members.items())
            names = [name for name, member in pairs if imported or not isinstance(member, Alias)]
        found = {name: self._member(parent, name) for name in names if name.isidentifier()}
        return {name: member for name, member in found.items() if member and not member.is_module}

    def lineage(self, first: Object) -> list[Object]:
        """An object, and then the classes that it inherits from, as far as the source has them."""
        lineage = [first]
        for each in lineage:
            for base in each.bases if isinstance(each, Class) else ():
                name = str(base).partition("[")[0]
                found = self.find(f"{each.module.path}.{name}")
                if found and all(found.path != other.path for other in lineage):
                    lineage.append(found)
        return lineage

    def docstring(self, member: Object) -> str:
        """Its own, or else that of the member that it overrides."""
        owners = self.lineage(member.parent) if member.parent and member.parent.is_class else []
        for each in member, *(owner.members.get(member.name) for owner in owners):
            if isinstance(each, Object) and each.docstring:
                return clean(each.docstring.value)
        return ""

    def _member(self, parent: Object, name: str) -> Object | None:
        for owner in [parent] if name in parent.members else self.lineage(parent):
            if member := owner.members.get(name):
                return self.find(member.target_path) if isinstance(member, Alias) else member
        starred = (self.find(f"{module}.{name}") for module in _wildcards(parent))
        return next(filter(None, starred), None)

    def _module(self, path: str) -> Module | None:
        reading = self.reading
        if path not in reading.modules:
            reading.modules[path] = None
            found = (reading.find(f"/{name}", "") for name in self._files(path))
            name = next(filter(None, found), None)
            if name and (file := reading.include(f"/{name}", "", snippet=False)):
                try:
                    reading.modules[path] = _parsed(path, name, file.text)
                except (SyntaxError, ValueError) as error:
                    reading.problems.append(f"Cannot read the docstrings of {name}: {error}.")
            elif not name and reading.site.generator == "sphinx":
                reading.modules[path] = _standard(path)
        return reading.modules[path]

    def _files(self, module: str) -> Iterator[str]:
        stem = module.replace(".", "/")
        package = self.reading.catalog.packages.get(module.partition(".")[0])
        near = (
            join(at, sub) for at in (*upwards(self.reading.site.base), "") for sub in ("", "src")
        )
        stated = self.reading.site.api_options.get("paths", ())
        for folder in (*stated, *near) if package is None else [package]:
            yield from (join(folder, stem + end) for end in ("/__init__.py", ".py", ".pyi"))


def _wildcards(parent: Object) -> Iterator[str]:
    """The modules in its `from module import *` lines."""
    for name, member in parent.members.items():
        if name.endswith("/*") and isinstance(member, Alias):
            yield member.target_path


@lru_cache(maxsize=128)
def _standard(path: str) -> Module | None:
    """Sphinx also shows what a class inherits from the standard library."""
    stem = Path(sysconfig.get_path("stdlib"), *path.split("."))
    if path == "collections.abc":  # It has no file of its own since Python 3.13.
        stem = stem.parent.with_name("_collections_abc")
    for file in stem / "__init__.py", stem.with_suffix(".py"):
        if path.partition(".")[0] in sys.stdlib_module_names and file.is_file():
            return _parsed(path, str(file), file.read_text("utf-8", "replace"))
    return None


@lru_cache(maxsize=128)
def _parsed(path: str, file: str, code: str) -> Module:
    *packages, name = path.split(".")
    parent = None
    for package in packages:  # a relative import is resolved against these
        parent = Module(package, filepath=Path(package, "__init__.py"), parent=parent)
    with warnings.catch_warnings(action="ignore"):  # of escapes that a later Python will refuse
        module = griffe.visit(name, Path(file), WRAPPED.sub("_", code), parent=parent)
    module.lines_collection[Path(file)] = code.split("\n")
    if "def __getattr__(" in code:
        _add_lazy_names(module, code)
    if "#:" in code:
        _add_comments(module, code)
    return module


def _add_lazy_names(module: Module, code: str) -> None:
    """A module's `__getattr__` often answers a name with an import, as for a deprecated one."""
    for name, dots, origin, imported in LAZY.findall(code):
        package = module.path.split(".") + ["__init__"] * module.is_init_module
        parts = *package[: -len(dots)], origin, imported
        if name not in module.members:
            module.set_member(name, Alias(name, ".".join(filter(None, parts))))


def _add_comments(module: Module, code: str) -> None:
    number, at = 1, 0
    for found in COMMENTED.finditer(code):
        number, at = number + code.count("\n", at, found.start()), found.start()
        member = _owner(module, number).members.get(found[2] or found[3])
        if isinstance(member, Object) and member.is_attribute:
            text = re.sub(r"(?m)^[ \t]*#: ?", "", found[1] or found[4])
            member.docstring = member.docstring or griffe.Docstring(f"\n{text}")


def _owner(parent: Object, number: int) -> Object:
    """The innermost class around a line, or else the module."""
    for member in parent.members.values():
        if isinstance(member, Class) and (member.lineno or 0) <= number <= (member.endlineno or 0):
            return _owner(member, number)
    return parent
