# ruff: noqa: E501
"""A slip publishes nothing, and text that only talks about a marker stays."""

import json

import pytest

from ingest.render.renderer import Renderer
from tests.ingest.render.support import body, everything, public, render, rules, source, text

STAFF = {"/internal": ["staff"]}
KEY = f"-----BEGIN RSA PRIVATE KEY-----\nsecret{'A' * 58}\n{'B' * 64}\n-----END RSA PRIVATE KEY-----\n"


@pytest.mark.parametrize(
    "top",
    [
        "---\nprivate: true\n---",
        "---\npublish: false\n---",
        "---\ndg-publish: no\n---",
        "---\npassword: hunter2\n---",
        "---\nvisibility: Private\n---",
        "---\nparams: {published: false}\n---",
        "+++\n[extra]\ngroups = ['staff']\n+++",
        "\u200b---\ndraft: true\n---",
        "---\n\u2060draft: true\n---",
        "Title: A\nDraft: true",
        "Authors: Ann,\n    Bo\nGroups: staff, hr",
        "Password: hunter2",
        "---\nstatus: Draft\n---",
        "Title: A\nStatus: draft",
        "---\naccess: private\n---",
        "---\naudience: [internal]\n---",
        "---\ngroup: staff\n---",
        "---\nparams: {extra: {groups: [staff]}}\n---",
    ],
)
def test_marker_is_heeded(top):
    assert "secret" not in public({"a.md": f"{top}\n\nsecret", "b.md": "{* a.md *}"})


@pytest.mark.parametrize(
    "top",
    [
        "---\ngroups:\n---",
        "---\ngroups: #staff\n---",
        "---\ngroups: ~\n---",
        "---\ngroups: [a]\nextra: {groups: [b]}\n---",
        "---\nextra:\n  groups:\n---",
        "---\npublished: flase\n---",
        "---\nparams: {draft: ture}\n---",
        "---\npassword: #1234\n---",
        "---\ntitle: a: b\nprivate: true\n---",
        "import A from './a'\n\n---\ndraft: true\n---",
        "<<<<<<< HEAD\n---\ntitle: A\n---\n=======\n---\ngroups: [a]\n---\n>>>>>>> b",
        "---\ntitle: A\n---\n---\ndraft: true\n---",
        "# Title\n\n+++\nprivate = true\n+++",
        "---\u200b\ndraft: true\n---",
        "Draft: ture",
        "—\ndraft: true\n—",
        "—\ntitle: A\nstatus: draft\n—",
        "---\ntitle: a: b\naccess: private\n---",
    ],
)
def test_marker_in_doubt_publishes_nothing_and_is_reported(top):
    rendering = render({"a.md": f"{top}\n\nsecret"})
    assert (rendering.pages, rendering.withdrawn) == ({}, {"/a.md"})
    assert "left out" in rendering.problems[0].message


@pytest.mark.parametrize(
    "files",
    [
        {"a.rst": ":groups:\n\nsecret"},
        {"a.rst": "\u200b:private:\n\nsecret"},
        {"a.html": "<meta name=published content=false>secret"},
        {"_index.md": "---\ncascade:\n  groups:\n---", "a.md": "secret"},
        {"_index.md": "---\ncascade: {params: {private: true}}\n---", "a.md": "secret"},
    ],
)
def test_markers_in_other_places(files):
    assert "secret" not in everything(render(files))


@pytest.mark.parametrize(
    "top",
    [
        "---\npublished: 2020-03-01\npublic: true\nprivate: false\npassword: false\n---",
        "---\ntitle: Public API: private keys\n---",
        "---\nstatus: beta\naccess: public\naudience: [internal, customers]\ngroup: Basics\n---",
        "status: the state of a job",
        "Draft: false\nPublished: 3 March 2020",
        "Password: at least twelve letters",
        "Write:\n\n```yaml\n---\ndraft: true\n---\n```",
        "Write:\n\n    ---\n    draft: true\n    ---",
        "A\n\n---\nNote: drafts are private\n---",
    ],
)
def test_page_that_only_looks_marked_is_served(top):
    assert "shown" in public({"a.md": f"{top}\n\nshown"})


@pytest.mark.parametrize(
    "markup",
    [
        "A %% secret %% b%%secret%%.",
        "%%\nsecret\n\n```\nsecret\n```\n%%",
        "%% secret %% Text.",
        "% secret\n% secret",
        "A sentence.\n% secret",
        "%%secret\n\nsecret%%",
        "%secret words",
        "Some%%secret%%more, 5%% secret %% and %% secret %%b",
        "A %% secret\n\nsecret %% b",
        "Text <script>\nsecret()\n\nsecret()</script>",
        "A %% secret\n\nsecret %%",
        "## secret {.content-hidden}\n\n### secret\n\n## B",
        "- {ref}`a`\n  % secret",
        "{::comment}\nsecret\n\nsecret\n{:/comment} a {::comment}secret{:/}",
        "A <%# secret %> b <%-- secret --%> <% secret = 1 %>",
        "A {{!-- secret }} secret --}} b {{! secret }}",
        "{% if internal %}\nsecret\n\n```\n{% endif %} secret\n```\n{% endif %}",
        "A {% if site.a == 1 %}secret{% elsif b %}secret{% else %}secret{% endif %}",
        "{% unless internal %}a{% else %}secret{% endunless %}",
        "<div>{% if a %}{% if true %}</div>secret{% endif %}secret{% endif %}",
        "{{#if staff}}secret{{/if}} <% if staff %>secret<% end %>",
        "<% if a %><% b.each do |c| %>secret<% end %>secret<% end %>",
        "{% if a %}{% ifversion b %}secret{% endif %}secret{% endif %}",
        "::: {.content-hidden}\n::: note\nsecret\n:::\nsecret\n:::",
        '::: {.content-visible when-profile="internal"}\nsecret\n:::',
        '::: {#a .content-hidden unless-format="pdf"}\nsecret\n:::',
        "A [secret [b](c)]{.content-hidden} <span class='content-hidden'>secret</span>",
        "secret\nsecret\n{: .hidden}",
        "```{.python .content-hidden}\nsecret\n```",
        "```{python}\n#| include: false\nsecret\n```",
        "```{r}\n#| label: a\n#| echo: false\nsecret\n```",
        "```{r setup, include=FALSE}\nsecret\n```",
        "```{code-cell}\n:tags: [remove-input]\nsecret\n```",
        "Call <?php $a->secret() ?> or <![CDATA[ secret ]]> now.",
        "<script>\nsecret\n```\n</script>",
        "<section><span style='display:none'>secret</section>",
        "<div>" * 120 + "<p hidden>secret</p>" + "</div>" * 120,
        "<div hidden>" + "<div>" * 120 + "</div>" * 120 + "secret</div>",
    ],
)
def test_hidden_text_is_dropped(markup):
    shown = public({"a.md": f"before\n\n{markup}\n\nafter\n"})
    assert "secret" not in shown
    assert "before" in shown
    assert "after" in shown


@pytest.mark.parametrize(
    "opening",
    [
        "<script>",
        "Text <script>var a =",
        "Text <script>",
        "Text <script> alert(1)",
        "Text <style> more",
        "<style media=all>",
        "%%",
        "<?php",
        "Text <?php $a =",
        "{::comment}",
        "{{!--",
        "<%#",
        "{% comment %}",
        "{% if internal %}",
        "::: content-hidden",
    ],
)
def test_what_is_never_closed_hides_the_rest_and_is_reported(opening):
    rendering = render({"a.md": f"before\n\n{opening}\nsecret\n\nsecret"})
    assert "before" in everything(rendering)
    assert "secret" not in everything(rendering)
    assert "never closed" in rendering.problems[0].message


@pytest.mark.parametrize(
    "prose",
    [
        "Use %%time or %%timeit here.",
        "Both 50%% and 100%% print one sign.",
        "Write %% for a sign.\n\nSo `%%` prints one.",
        "Put it between %% and %% to hide it.",
        "% of requests that fail",
        "%APPDATA% is a folder.\n\n%s is a string.\n\n%matplotlib is a magic.",
        "The <span hidden> tag.\n\nMore.",
        "About ten\n% more.",
        "It starts with <?php and ends with ?> there.",
        'It starts with <?xml version="1.0"?> there.',
        "Put it between {{!-- and --}} there.",
        "Put it between {% if a %} and {% endif %} there.",
        "The {% if a %} tag, or the <% sign.",
        "Add a <script> tag, or a <style> tag.\n\nMore.",
        "Then choose **View <template name> in Lambda** to edit it.\n\nMore.",
        "`%% a %%`, `<%# a %>`, `{% if a %}b{% endif %}` and `[a]{.content-hidden}`",
        "```python\n#| include: false\n%% a %%\n% b\n```",
        "````\n::: {.content-hidden}\n```{r}\n#| include: false\n```\n:::\n````",
        "```\n-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0...\n-----END PRIVATE KEY-----\n```",
    ],
)
def test_talk_of_hidden_text_stays(prose):
    assert body(f"A.\n\n{prose}") == f"A.\n\n{prose}"


@pytest.mark.parametrize("mark", ["%%", "<!--", "<template id=a>"])
def test_unclosed_mark_between_two_bold_words_hides_the_rest(mark):
    assert "secret" not in body(f"A.\n\nSee **this** {mark} secret **that**\n\nsecret")


@pytest.mark.parametrize(
    "markup",
    [
        "{% if internal %}secret{% else %}shown{% endif %}",
        "{% if not cloud %}secret{% elif plan == 'pro' %}shown{% else %}secret{% endif %}",
        '::: {.content-hidden when-format="pdf"}\nshown\n:::',
        '::: {.content-visible when-format="html"}\nshown\n:::',
    ],
)
def test_branch_that_visitors_see_stays(markup):
    config = {"mkdocs.yml": "extra: {cloud: true, plan: pro}"}
    assert body(markup, "docs/page.md", config) == "shown"


@pytest.mark.parametrize(
    ("name", "top", "example"),
    [
        ("a.html", "---\ntitle: A\n---\n", "{% raw %}{% if a %}shown{% endif %}{% endraw %}"),
        ("a.rst", "", "::\n\n    {% if a %}shown{% endif %} {# b #}"),
    ],
)
def test_template_syntax_in_other_formats(name, top, example):
    hidden = "{% if internal %}\nsecret\n{% endif %}\n\n{% comment %}secret{% endcomment %}"
    shown = public({name: f"{top}{hidden}\n\n{example}"})
    assert "secret" not in shown
    assert "{% if a %}shown" in shown


def test_hidden_text_in_notebooks_and_html():
    cells = [
        {"source": "#| include: false\nsecret", "outputs": [{"text": "secret"}]},
        {"source": "#| echo: false\nsecret", "outputs": [{"text": "shown"}]},
    ]
    notebook = json.dumps({"cells": [cell | {"cell_type": "code"} for cell in cells]})
    page = "<p>shown <?php $a->secret ?> <![CDATA[ > secret ]]> <%# secret %><style>secret"
    for shown in public({"a.ipynb": notebook}), public({"a.html": page}):
        assert "shown" in shown
        assert "secret" not in shown


@pytest.mark.parametrize("use", ['--8<-- "{}"', "{{* {} *}}", '--8<-- "{}:3:9"'])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes/a.md", "\n\nsecret"),
        ("prod.env", "\n\nA=secret"),
        ("env.production", "\n\nA=secret"),
        ("secrets.yaml", "\n\na: secret"),
        ("id_ed25519", "\n\nsecret"),
        ("server.pem", f"\n{KEY}"),
        ("account.json", "\n\n" + json.dumps({"private_key": KEY})),
        ("b.md", '# B\n\nsecret\n\n<meta name="robots" content="noindex">'),
        ("b.rst", "B\n=\n\nsecret\n\n.. meta::\n   :robots: noindex"),
    ],
)
def test_include_is_refused_and_reported(use, name, content):
    rendering = render({"a.md": use.format(name), name: content}, exclude=("notes/",))
    assert "secret" not in everything(rendering)
    assert any(f"Did not include {name}" in problem.message for problem in rendering.problems)


def test_example_of_an_env_file_is_included():
    assert "A=1" in body("{* example.env *}", others={"example.env": "A=1"})


def test_api_about_secrets_is_served():
    assert list(render({"secrets.yaml": "openapi: 3.1.0"}).pages) == ["/secrets.yaml"]


def test_private_key_is_no_page_and_is_cut_from_prose():
    rendering = render({"a.txt": f"Ours:\n{KEY}", "b.md": f"shown\n\n```\n{KEY}```"})
    assert list(rendering.pages) == ["/b.md"]
    assert "shown" in everything(rendering)
    assert "secret" not in everything(rendering)
    assert [problem.path for problem in rendering.problems] == ["/a.txt", "/b.md"]


@pytest.mark.parametrize("use", ['--8<-- "../p.md"', '--8<-- "../p.md:3:3"', "{* ../p.md *}"])
@pytest.mark.parametrize("user", ["internal/a.md", "notes/a.md", "b/draft.md"])
def test_file_that_only_closed_pages_include_is_not_public(use, user):
    top = "---\ndraft: true\n---\n" if "draft" in user else ""
    files = {user: top + use, "p.md": "# Rates\n\nsecret"}
    assert "secret" not in public(files, STAFF, exclude=("notes",))


@pytest.mark.parametrize(
    ("others", "access"),
    [
        ({"b.md": "[p](p.md)"}, {}),
        ({"b.md": '--8<-- "p.md"'}, {}),
        ({"SUMMARY.md": "- [p](p.md)"}, {}),
        ({}, {"/p.md": ["public"]}),
    ],
)
def test_public_page_stays_public_when_a_restricted_one_includes_it(others, access):
    files = {"internal/a.md": '--8<-- "../p.md"', "p.md": "# P", **others}
    assert render(files, STAFF | access).pages["/p.md"].access == ()


def operation(name, **more):
    schema = {"$ref": f"#/components/schemas/{name}"}
    return {"operationId": name, "tags": [name], "requestBody": {"schema": schema}, **more}


@pytest.mark.parametrize(
    ("marker", "access"),
    [
        ({}, {"/api/secret.md": ["staff"]}),
        ({"x-mint": {"groups": ["staff"]}}, {}),
        ({"x-mint": {"groups": None}}, {}),
        ({"x-internal": True}, {}),
        ({"x-internal": "ture"}, {}),
    ],
)
def test_closed_operation_takes_what_only_it_uses_out_of_the_file(marker, access):
    def uses(*names):
        return {"allOf": [{"$ref": f"#/components/schemas/{name}"} for name in names]}

    closed = operation("secret", security=[{"secretKey": []}], **marker)
    schemas = {"open": uses("shared"), "secret": uses("shared", "secret2"), "spare": {}}
    spec = {
        "openapi": "3.1.0",
        "tags": [{"name": "open"}, {"name": "secret"}],
        "paths": {"/a": {"get": operation("open"), "put": closed}},
        "components": {
            "schemas": schemas | {"shared": {}, "secret2": uses("secret")},
            "securitySchemes": {"secretKey": {}},
        },
    }
    pages = {"a.md": "{* api.json *}", "b.mdx": "---\nopenapi: PUT /a\n---"}
    files = {"api.json": json.dumps(spec), **pages}
    assert "secret" not in public(files, access)
    shown = json.loads(text(render(files, access), "/api.json"))
    assert list(shown["components"]["schemas"]) == ["open", "spare", "shared"]


@pytest.mark.parametrize(
    ("name", "top", "readers"),
    [
        ("b.mdx", "groups: [hr]", (("hr",),)),
        ("internal/b.mdx", "", (("staff",),)),
        ("b.mdx", "draft: true", None),
        ("b.mdx", "groups: [hr", None),
    ],
)
def test_operation_is_as_closed_as_the_pages_that_show_it(tmp_path, name, top, readers):
    paths = {"/a": {"get": operation("open"), "put": operation("secret")}}
    files = {"api.json": json.dumps({"openapi": "3.1.0", "paths": paths}), "a.md": "{* api.json *}"}
    renderer = Renderer(tmp_path)

    def rendered(more):
        return renderer.render([source(files | more)], rules(STAFF), {})

    assert "secret" in text(rendered({}), "/api.json")
    closed = {name: f"---\nopenapi: PUT /a\n{top}\n---"}
    rendering = rendered(closed)
    assert "secret" not in text(rendering, "/api.json") + text(rendering, "/a.md")
    assert getattr(rendering.pages.get("/api/secret.md"), "access", None) == readers
    assert not readers or "secret" in text(rendering, f"/{name}")
    assert (
        rendered(closed | {"c.mdx": "---\nopenapi: PUT /a\n---"}).pages["/api/secret.md"].access
        == ()
    )


def test_group_restricts_once_access_names_it(tmp_path):
    files, renderer = [source({"a.md": "---\ngroup: finance\n---"})], Renderer(tmp_path)
    for access, needs in ({}, ()), ({"/b": ["finance"]}, (("finance",),)):
        assert renderer.render(files, rules(access), {}).pages["/a.md"].access == needs


def aliases(levels, width):
    rows = (f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * width)}]" for n in range(levels))
    return "\n".join(["a0: &a0 [x]", *rows, f"extra: {{a: *a{levels}}}"])


@pytest.mark.parametrize("bomb", [aliases(6, 10), aliases(600, 1), "extra: &a {a: *a}"])
@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("mkdocs.yml", "{}"),
        ("hugo.yaml", "{}"),
        ("a.md", "---\n{}\n---"),
        ("api.yaml", "openapi: 3.1.0\n{}"),
    ],
)
def test_yaml_that_aliases_blow_up_is_refused(name, template, bomb):
    rendering = render({name: template.format(bomb), "docs/b.md": "B"})
    assert "/docs/b.md" in rendering.pages
    assert [(path, "aliases" in why) for path, why in rendering.problems] == [(f"/{name}", True)]
