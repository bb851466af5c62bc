"""Every way to say that something is not for readers."""

import json

import pytest

from ingest.render.formats.table import BY_EXTENSION
from ingest.render.reading.catalog import Kind
from ingest.render.reading.reading import Format
from ingest.render.reading.unlinked import UnlinkedPage
from tests.ingest.render.support import body, everything, public, render


def notebook(metadata):
    return json.dumps({"metadata": metadata, "cells": [{"cell_type": "code", "source": "secret"}]})


@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("a.md", '{"draft": true}'),
        ("a.md", '{ "title": "A", "groups": ["staff"] }'),
        ("a.md", '---json\n{"draft": true}\n---'),
        ("a.md", "----\ndraft: true\n----"),
        ("a.md", " ---\ndraft: true\n---"),
        ("a.md", "--- # why\ndraft: true\n---"),
        ("a.md", "title: A\nhidden: true"),
        ("a.md", "<!-- a -->\n{/* b */}\n---\ndraft: true\n---"),
        ("a.md", "---\ndraft：true\n---"),
        ("a.md", "---\ndraft: true\ndraft: false\n---"),
        ("a.md", "---\nb: &b {draft: true}\n<<: [*b]\n---"),
        ("a.md", '+++\n[params]\ngroups = ["staff"]\n+++'),
        ("a.md", "---\nseo: {no_index: true}\n---"),
        ("a.md", "---\nrobots: none\n---"),
        ("a.md", "---\nsearch:\n  exclude: true\ntitle: a: b\n---"),
        ("a.md", "---\nhead: [[meta, {name: robots, content: noindex}]]\n---"),
        ("a.md", "---\nroles: [admin]\n---"),
        ("a.md", "---\nprotected: true\n---"),
        ("a.md", "---\nhide: true\n---"),
        ("a.md", "Title: A\nHide: true"),
        ("a.md", "---\ntitle: a: b\nprotected: true\n---"),
        ("a.md", "---\nacl: {read: {groups: [hr]}}\n---"),
        ("a.md", "---\nauth.allowedRoles: hr\n---"),
        ("a.md", "{% raw %}\n---\ndraft: true\n---\n{% endraw %}"),
        ("a.md", "{% raw %}---\nhide: true\n---"),
        ("a.mdx", 'import {\n  A\n} from "a";\n\n{\n  "draft": true\n}'),
        ("a.mdx", 'import "a"\n{"groups": ["hr"]}'),
        ("a.mdx", '<head><meta httpEquiv="X-Robots-Tag" content="none" /></head>'),
        ("a.htm", "<meta name=Googlebot content=noindex>"),
        ("a.htm", "<meta http-equiv=robots content=noindex>"),
        ("a.htm", "<meta property=robots content=noindex>"),
        ("a.rst", "---\ndraft: true\n---"),
        ("a.rst", ".. licence\n\n:orphan:\n\n:groups: staff"),
        ("a.rst", ":draft: maybe"),
        ("a.txt", "---\ndraft: true\n---"),
        ("a.htm", "<meta name=robots content=noindex><meta name=robots content=follow>"),
        ("a.ipynb", notebook({"draft": True})),
        ("a.ipynb", notebook({"groups": {"staff": 1}})),
    ],
)
def test_marked_file_is_neither_served_nor_included(name, top):
    files = {name: top if name == "a.ipynb" else f"{top}\n\nsecret\n"}
    assert "secret" not in public(files | {"b.md": f'--8<-- "{name}"'})
    assert "secret" not in public(files | {"b.md": f"{{* {name} *}}"})


@pytest.mark.parametrize(
    "top",
    [
        "---\n\nThe draft is hidden.",
        "search: how it works",
        "`<meta name=robots content=none>`",
        "<meta name=GPTBot content=noindex><meta property=status content=draft>",
        "---\nhide: [navigation, toc]\nhide_title: true\nprotected: by law\n---",
        "---\nroles: [{name: Editor}]\nauth: {roles: [everyone]}\n---",
        "---\nsidebar: {groups: [Basics]}\nchart: {groups: [{size: 2}]}\n---",
        "{% raw %}\n```\n---\ndraft: true\n---\n```\n{% endraw %}",
        'import "a"\n\nIts package.json has:\n\n{"private": true}',
    ],
)
def test_prose_about_markers_hides_nothing(top):
    assert "shown" in public({"a.md": f"{top}\n\nshown"})


@pytest.mark.parametrize(
    ("name", "markup"),
    [
        ("page.mdx", "{\n// secret\n}"),
        ("page.mdx", "{// secret\n/* secret */}"),
        ("page.mdx", '{false && "secret"}'),
        ("page.mdx", '<Card /* secret */\n  // secret\n  icon="a"></Card>'),
        ("page.mdx", '<div style={{display:"none"}}>secret</div>'),
        ("page.md", "{#- secret -#} {#secret#} {% # secret %} {{/*secret*/}} {>> secret <<}"),
        ("page.md", "{% if false %}secret{% else %}{% endif %}"),
        ("page.md", "[//]: #\n  (secret)"),
        ("page.md", "> [//]: (secret)"),
        ("page.md", "<?php\n  // secret\n?>"),
        ("page.md", "<![CDATA[ secret ]]>"),
        ("page.md", "<SCRIPT>secret</SCRIPT> <pre hidden>secret</pre>"),
        ("page.md", "<section><div hidden>secret</section>"),
        ("page.rst", ".. note:: A\n\n   .. secret"),
        ("page.rst", ".. container:: hidden\n\n   secret"),
        ("page.html", "<div hidden><h1>secret</h1></div>"),
    ],
)
def test_unseen_text_is_dropped(name, markup):
    shown = public({name: f"before\n\n{markup}\n\nafter\n"})
    assert "secret" not in shown
    assert "before" in shown
    assert "after" in shown


def test_noindex_in_the_body():
    head = '<head>\n<meta name="robots" content="noindex" />\n</head>'
    rendering = render({"a.mdx": head, "b.rst": ".. meta::\n   :robots: noindex"})
    assert (rendering.pages, rendering.left_out) == ({}, {"noindex": 2})


def test_branch_that_is_always_shown_stays():
    assert body("{% if false %}a{% else %}b{% endif %}") == "b"


INTERNAL = {"x-internal": True}
STAFF = {"x-mint": {"groups": ["staff"]}}
SCHEMA = {"required": ["secret"], "properties": {"secret": {"$ref": "#/components/schemas/S"}}}


@pytest.mark.parametrize(
    ("operation", "item", "top"),
    [
        ({"responses": {"200": {"description": "secret", **INTERNAL}}}, {}, {}),
        ({"requestBody": {"schema": SCHEMA}}, {}, {"components": {"schemas": {"S": INTERNAL}}}),
        ({"parameters": [{"name": "secret", **STAFF}]}, {}, {}),
        ({"summary": "secret", "x-mint": {"metadata": {"hidden": True}}}, {}, {}),
        ({"summary": "secret"}, STAFF, {}),
        ({"summary": "secret", "tags": ["t"]}, {}, {"tags": [{"name": "t", **INTERNAL}]}),
        ({"summary": "secret"}, {}, {"info": INTERNAL}),
    ],
)
def test_hidden_parts_of_an_api(operation, item, top):
    spec = {"openapi": "3.1.0", "paths": {"/a": {"get": operation, **item}}, **top}
    assert "secret" not in public({"api.json": json.dumps(spec), "a.md": "{* api.json *}"})


def test_api_of_a_hidden_tab():
    config = {"navigation": {"tabs": [{"hidden": True, "openapi": {"source": "/api.json"}}]}}
    spec = {"openapi": "3.1.0", "paths": {"/a": {"get": {}}}}
    assert render({"docs.json": json.dumps(config), "api.json": json.dumps(spec)}).pages == {}


def test_hugo_dates_and_cascades_also_hold_for_includes_and_languages():
    files = {
        "hugo.toml": "",
        "content/a.md": '{{< include "b.md" >}}',
        "content/b.md": "---\npublishDate: 2999-01-01\n---\nsecret",
        "content/c/_index.fr.md": "---\ncascade: {draft: true}\n---",
        "content/c/d.fr.md": "secret",
    }
    assert "secret" not in everything(render(files))


@pytest.mark.parametrize("config", [".mintignore", "mkdocs.yml", "exclude"])
def test_negated_folder_brings_nothing_back(config):
    lines = ["private/", "*.draft.md", "!sub/"]
    names = ["sub/a.md", "sub/b.draft.md", "sub/private/c.md", "private/sub/d.md"]
    files = {f"docs/{name}": "" for name in names}
    files[config] = f"exclude_docs: {lines}" if config == "mkdocs.yml" else "\n".join(lines)
    assert list(render(files, exclude=lines * (config == "exclude")).pages) == ["/docs/sub/a.md"]


def test_reader_that_knows_nothing_of_access_publishes_no_restricted_page(monkeypatch):
    def read(reading):
        reading.meta = {}
        return [UnlinkedPage("Title", reading.body)]

    monkeypatch.setitem(BY_EXTENSION, "new", Format("new", Kind.MARKUP, read))
    files = {
        "open.new": "shown",
        "draft.new": "---\ndraft: true\n---\nsecret",
        "staff.new": "---\ngroups: [staff]\n---\nsecret",
        "a.md": '--8<-- "staff.new"',
    }
    assert public(files) == "/a.md# A\n/open.newshown"
    assert render(files).pages["/staff.new"].access == (("staff",),)


def test_file_without_front_matter_inherits_the_groups_of_its_section():
    files = {"_index.md": "---\ncascade: {groups: [staff]}\n---", "a.py": "secret"}
    assert render(files, include=("*.py",)).pages["/a.py"].access == (("staff",),)
