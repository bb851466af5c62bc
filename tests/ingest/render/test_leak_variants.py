"""Other spellings of markers and hidden text, and the same ones in other formats."""

import json

import pytest

from tests.ingest.render.support import public

KEY = ["-----BEGIN RSA PRIVATE KEY-----", "secret" + "Ab1" * 12, "-----END RSA PRIVATE KEY-----"]


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in cells]})


@pytest.mark.parametrize(
    ("name", "top"),
    [
        *(
            ("a.md", f"---\n{line}\n---")
            for line in (
                *("isPrivate: true", "is_published: false", "restricted: true"),
                *("params.private: true", "params:\n- private: true", "allowed_groups: [a]"),
            )
        ),
        ("a.md", "Title: A\nDraft: true # for now"),
        ("a.md", "Title: A\nGroups:"),
        ("a.md", '<META NAME="Robots" CONTENT="NOINDEX">'),
        ("a.md", '<head><meta name="groups" content="staff"></head>'),
        ("a.mdx", "export const meta = {\n  draft: true,\n}"),
        ("a.rst", "Title\n=====\n\n:status: draft"),
        ("a.rst", ".. meta::\n   :private: true"),
    ],
)
def test_marked_page_is_not_public(name, top):
    assert "secret" not in public({name: f"{top}\n\nsecret\n"})


@pytest.mark.parametrize(
    ("name", "markup"),
    [
        ("a.md", "{::COMMENT }secret{:/} <%-# secret -%> <![cdata[ a > secret ]]>"),
        ("a.md", "{%+ IF internal %}secret{% ENDIF %}"),
        ("a.md", "```{python}\n#| Include: 'false'\nsecret\n```"),
        ("a.md", "```{python}\n#| include: flase\nsecret\n```"),
        ("a.md", "<Script>\nsecret"),
        ("a.mdx", "<STYLE>\nsecret"),
        *(("a.md", f"Done {mark} secret\n\nsecret") for mark in ("<!--", "{{!--", "<%#")),
        ("a.html", "<p>{% if internal %}secret{% endif %} {{!-- secret --}} {# secret #}"),
        ("a.html", "<p><% if staff %>secret<% end %> {{#if staff}}secret{{/if}}"),
        ("a.html", "<p>" + "<br>".join(KEY)),
        ("a.md", "```\n# " + "\n# ".join(KEY) + "\n```"),
        ("a.rst", ".. container:: content-hidden\n\n   secret"),
        ("a.rst", ".. rst-class:: hidden\n\nsecret"),
    ],
)
def test_hidden_text_is_dropped(name, markup):
    shown = public({name: f"before\n\n{markup}\n"})
    assert "before" in shown
    assert "secret" not in shown


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.html", "<pre>{% if internal %}shown{% endif %}</pre>"),
        ("a.html", '<meta name="description" content="{% if a %}"><p>shown'),
        ("a.md", "It starts with <!-- and is shown."),
        ("a.md", "---\nsecret: a-name\n---\nshown"),
        ("a.rst", "Title\n=====\n\n:Status: Final\n\nshown"),
    ],
)
def test_what_only_looks_hidden_stays(name, text):
    assert "shown" in public({name: text})


def test_front_matter_in_a_later_cell_restricts_a_notebook():
    cells = ("code", "import a"), ("raw", "---\ndraft: true\n---"), ("markdown", "secret")
    assert "secret" not in public({"a.ipynb": notebook(*cells)})


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("a.md", "![[Part]]"),
        ("a.md", "![[../parts/part.md]]"),
        ("a.md", "```md file=../parts/part.md\n```"),
        ("a.rst", ".. raw:: html\n   :file: ../parts/part.md"),
    ],
)
def test_file_that_only_a_restricted_page_embeds_is_restricted(name, use):
    assert "secret" not in public({f"hr/{name}": use, "parts/part.md": "secret"}, {"/hr": ["hr"]})


@pytest.mark.parametrize("key", ["X-Internal", "x-private", "x-draft"])
def test_hidden_operation_gets_no_page(key):
    paths = {"/a": {"get": {"summary": "shown"}, "post": {"summary": "secret", key: True}}}
    shown = public({"api.json": json.dumps({"openapi": "3.1.0", "paths": paths})})
    assert "shown" in shown
    assert "secret" not in shown
