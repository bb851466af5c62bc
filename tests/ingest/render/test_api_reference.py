import subprocess
import sys

import pytest

from tests.ingest.render.support import public, render, text

CODE = '''
raise SystemExit("never run")

class Base:
    def pour(self):
        """Pours."""

class Kettle(Base):
    """Boils water.

    Args:
        litres: How much.
    """

    #: The limit.
    limit: int = 100

    def __init__(self, litres: float, *, eco=False): ...

    def boil(self, to=100) -> bool:
        """Boils."""

    def _drain(self):
        """SECRET"""
'''
PACKAGE = {"src/kettle/__init__.py": "from ._core import *", "src/kettle/_core.py": CODE}
SPHINX = {
    "docs/conf.py": "extensions = ['sphinx.ext.napoleon']",
    "docs/api.rst": "API\n===\n.. module:: kettle\n.. autoclass:: Kettle\n   :inherited-members:",
    "docs/use.rst": ":meth:`kettle.Kettle.boil` and :class:`int`",
}
MKDOCS = {
    "mkdocs.yml": "plugins: [mkdocstrings: {handlers: {python: {options: {show_source: false}}}}]",
    "docs/api.md": "# API\n\n::: kettle.Kettle\n    options:\n      inherited_members: true",
    "docs/use.md": "[`kettle.Kettle.boil()`][kettle.Kettle.boil] and [`int`][]",
}
SITES = pytest.mark.parametrize(("site", "suffix"), [(SPHINX, "rst"), (MKDOCS, "md")])


@SITES
def test_entries_have_signatures_anchors_and_links(site, suffix):
    rendering = render({**PACKAGE, **site}, root="docs")
    page = text(rendering, f"/api.{suffix}")
    assert "Kettle(litres: float, *, eco=False)`" in page
    for part in ("`boil(to=100) -> bool`", "How much.", "Pours.", "The limit."):
        assert part in page
    assert "SECRET" not in page and not rendering.problems
    levels = {each.anchor: each.level for each in rendering.pages[f"/api.{suffix}"].headings}
    assert (levels["kettle.Kettle"], levels["kettle.Kettle.boil"]) == (2, 3)
    link = f"[`kettle.Kettle.boil()`](/api.{suffix}#kettle.Kettle.boil) and `int`"
    assert link in text(rendering, f"/use.{suffix}")


@SITES
def test_docstrings_pass_the_checks_of_an_include(site, suffix):
    files = {**PACKAGE, **site}
    assert "Boils" not in public(files, {"/src": ["staff"]}, root="docs")
    assert "Boils" not in public(files, exclude=["_core.py"], root="docs")


@SITES
@pytest.mark.parametrize("package", [{}, {"kettle.py": "def ("}])
def test_object_that_cannot_be_read_is_reported(site, suffix, package):
    assert "Cannot include the docstring" in render({**site, **package}).problems[-1].message


@pytest.mark.parametrize(
    ("site", "docstring"),
    [
        (SPHINX, "SECRET\n\n        :meta private:"),
        (SPHINX, "Boils.\n\n        .. only:: internal\n\n           SECRET"),
        (MKDOCS, "Boils. <!-- SECRET -->"),
    ],
)
def test_hidden_text_in_a_docstring_stays_hidden(site, docstring):
    code = CODE.replace('"""Boils."""', f'"""{docstring}\n        """')
    shown = public({**site, "kettle.py": code})
    assert "Pours." in shown and "SECRET" not in shown


def test_modules_that_import_each_other_whole_are_searched_once():
    imports = "".join(f"from .m{n} import *\n" for n in range(20))
    files = {f"kettle/{name}.py": imports for name in ("__init__", *(f"m{n}" for n in range(20)))}
    assert "Cannot include the docstring" in render({**files, **MKDOCS}).problems[0].message


def test_griffe_is_not_loaded_without_a_directive():
    code = "import sys, ingest.render.renderer; sys.exit('griffe' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_members_from_the_standard_library_are_inherited():
    code = 'from collections.abc import Mapping\n\nclass Kettle(Mapping):\n    """Boils."""'
    rendering = render({"kettle.py": code, **SPHINX}, root="docs")
    assert "kettle.Kettle.items" in [each.anchor for each in rendering.pages["/api.rst"].headings]


def test_mkdocstrings_block_as_a_title_and_a_module_in_a_stated_path():
    files = {
        "mkdocs.yml": "plugins: [{mkdocstrings: {handlers: {python: {paths: [tools]}}}}]",
        "tools/kettle.py": CODE,
        "docs/api.md": "# ::: kettle.Kettle",
    }
    rendering = render(files, root="docs")
    assert rendering.pages["/api.md"].headings[0][2:] == ("kettle.Kettle", "kettle.Kettle")
    assert "Boils water." in text(rendering, "/api.md")


def test_wrapped_class_keeps_its_docstring_and_myst_links_reach_it():
    files = {"kettle.py": f"{CODE}\nKettle = wrap(Kettle)", "docs/a.md": "[it](kettle.Kettle.boil)"}
    rendering = render(files | SPHINX, root="docs")
    assert "Boils water." in text(rendering, "/api.rst")
    assert "[it](/api.rst#kettle.Kettle.boil)" in text(rendering, "/a.md")


POUR = '''
class Kettle(Base):
    """Boils.

    ## Safety
    """

    def __init__(self, litres: float, unit: str | None = 'metric', *, economy: bool = False):
        """Fills it.

        Args:
            litres: How
                much.
            unit: Of `litres`.
        """
        self.full = True
'''


def mkdocstrings(options, code=POUR):
    files = {**MKDOCS, "docs/api.md": f"::: kettle.Kettle\n    options: {{{options}}}"}
    return render({**files, "kettle.py": code}, root="docs")


def test_mkdocstrings_options_shape_the_entry():
    rendering = mkdocstrings("merge_init_into_class: true, separate_signature: true")
    page = text(rendering, "/api.md")
    assert (
        '```python\nKettle(\n    litres: float,\n    unit: str | None = "metric",\n    *,\n'
        "    economy: bool = False\n)\n```\n\nBases: `Base`"
    ) in page
    assert "| `litres` | `float` | How much. | *required* |" in page
    assert "| `unit` | `str \\| None` | Of `litres`. | `'metric'` |" in page
    anchors = [each.anchor for each in rendering.pages["/api.md"].headings[1:]]
    assert anchors == ["kettle.Kettle", "kettle.Kettle--safety"]


@pytest.mark.parametrize(
    ("handler", "block", "is_shown"),
    [
        ("", "", True),
        ("", "options: {show_source: false}", False),
        ("", "rendering: {show_source: false}", False),
        ("rendering: {show_source: false}", "", False),
        ("options: {show_source: !ENV SOURCE}", "", False),
        ("options: {show_source: false}", "options: {show_source: true}", True),
    ],
)
def test_source_is_listed_unless_that_is_switched_off(handler, block, is_shown):
    config = f"plugins: [mkdocstrings: {{handlers: {{python: {{{handler}}}}}}}]"
    files = {"mkdocs.yml": config, "docs/api.md": f"::: kettle.Kettle\n    {block}"}
    rendering = render(files | {"kettle.py": POUR}, root="docs")
    assert ("self.full = True" in text(rendering, "/api.md")) == is_shown
    assert not rendering.survey.unbuilt


def test_comment_that_the_parser_would_tear_apart_stays_hidden():
    code = POUR.replace("    litres: How", "    <!--\n            litres: SECRET")
    assert "SECRET" not in text(mkdocstrings("", code.replace("much.", "-->")), "/api.md")


def test_autodoc_puts_types_into_the_description():
    config = {"docs/conf.py": "project = 'K'\nautodoc_typehints = 'description'"}
    code = CODE.replace('"""Boils."""', '"""Boils.\n\n        :param to: Degrees.\n        """')
    code = code.replace("to=100", "to: int = 100")
    page = text(render({"kettle.py": code, **SPHINX, **config}, root="docs"), "/api.rst")
    assert "`boil(to=100)`" in page and "**Return type:**\n\n`bool`" in page
    assert "- `to` (`int`): Degrees." in page


def test_name_that_a_module_imports_when_it_is_asked_is_found():
    lazy = 'def __getattr__(name):\n    if name == "Kettle":\n        from ._core import Kettle\n'
    files = {**PACKAGE, **SPHINX, "src/kettle/__init__.py": f"{lazy}\n        return Kettle\n"}
    assert "Boils water." in text(render(files, root="docs"), "/api.rst")


def test_module_of_one_file_is_shown_with_the_defaults_of_its_dataclass():
    docstring = '"""Boils.\n\n    Args:\n        size: How big.\n    """'
    code = "from dataclasses import dataclass\n@dataclass\nclass K:\n"
    code += f"    {docstring}\n    size: int = 3"
    rendering = render({**MKDOCS, "docs/api.md": "::: kettle", "kettle.py": code}, root="docs")
    assert "| `size` | `int` | How big. | `3` |" in text(rendering, "/api.md")
