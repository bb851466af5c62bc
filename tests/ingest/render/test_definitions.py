"""Each expected id is the one that Sphinx gave the same page."""

import pytest

from tests.ingest.render.support import body, render

SPHINX = {"conf.py": "project = 'Kiln'"}
SETTING = ".. confval:: kiln.heat_max\n   :type: ``float``\n   :default: ``0`` (off)\n\n   How hot."
FACTS = "**Type:** `float`\n\n**Default:** `0` (off)\n\nHow hot."


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (SETTING, f"## `kiln.heat_max`\n\n{FACTS}"),
        (SETTING.replace("confval", "setting"), f"*setting* `kiln.heat_max`\n\n{FACTS}"),
        (".. option:: -n N\n   --count N\n\n   Many.", "## `-n N`\n\n## `--count N`\n\nMany."),
        (".. envvar:: HOT\n   :no-index:\n\n   Yes.", "**`HOT`**\n\nYes."),
        (".. function:: fire(a)\n   :async:", "## `fire`\n\n`async fire(a)`"),
        (".. cpp:namespace:: kiln\n\n.. cpp:function:: int fire()", "## `int fire()`"),
        (
            ".. glossary::\n\n   a : key\n   b\n      Coat.\n\n      Dry.",
            "## a\n\n## b\n\nCoat.\n\nDry.",
        ),
    ],
)
def test_a_definition_reads_as_it_is_built(written, expected):
    assert body(written, "page.rst", SPHINX) == expected


def test_myst_has_them_too():
    written = "```{confval} heat\n:default: 5\n\nHow hot.\n```"
    assert body(written, "page.md", SPHINX) == "## `heat`\n\n**Default:** 5\n\nHow hot."


@pytest.mark.parametrize(
    ("written", "role", "anchor"),
    [
        (SETTING, ":confval:`kiln.heat_max`", "confval-kiln.heat_max"),
        (".. envvar:: KILN_HOME", ":envvar:`KILN_HOME`", "envvar-KILN_HOME"),
        (".. option:: --last-failed, --lf", ":option:`--lf`", "cmdoption-last-failed"),
        (".. option:: --tb=STYLE", ":option:`--tb=no`", "cmdoption-tb"),
        (".. program:: kiln run\n.. option:: -q", ":option:`kiln run -q`", "cmdoption-kiln-run-q"),
        (".. program:: kiln\n.. option:: file", ":option:`kiln file`", "cmdoption-kiln-arg-file"),
        (".. glossary::\n\n   Raw glaze\n      Coat.", ":term:`raw glaze`", "term-Raw-glaze"),
    ],
)
def test_a_role_leads_to_its_definition(written, role, anchor):
    assert f"](/b.rst#{anchor})" in body(role, "page.rst", SPHINX | {"b.rst": written})


def test_a_role_with_no_definition_is_its_words_and_no_broken_link():
    written = ":envvar:`PATH` and :term:`wheels <wheel>`"
    assert body(written, "page.rst", SPHINX) == "`PATH` and wheels"
    assert not render(SPHINX | {"page.rst": written}).pages["/page.rst"].broken_links


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("page.rst", ".. glossary::\n\n   .. secret\n      secret\n\n   a\n      Shown."),
        ("page.md", "```{glossary}\na\n  Shown. <!--\n\nsecret\n  secret -->\n```"),
    ],
)
def test_a_comment_in_a_glossary_stays_hidden(name, written):
    shown = body(written, name, SPHINX)
    assert "Shown." in shown and "secret" not in shown


def test_a_table_of_contents_lists_settings_but_no_options():
    other = {"b.rst": f"B\n=\n\n.. option:: --quiet\n\n{SETTING}"}
    shown = body(".. toctree::\n\n   b", "page.rst", SPHINX | other)
    assert "#confval-kiln.heat_max" in shown and "quiet" not in shown
