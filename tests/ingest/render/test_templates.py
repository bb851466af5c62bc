"""Text in a template language is served only where its site would show it."""

import pytest

from tests.ingest.render.support import body, public, render


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.rst"])
@pytest.mark.parametrize(
    "markup",
    [
        "{{ if .Params.internal }}\nsecret\n{{ else }}\nshown\n{{ end }}",
        "{{- if eq .A 1 -}}\n{{ range .B }}\n{{ end }} secret\n{{else}}\nsecret\n{{end}}\nshown",
        "{{ with .Notes }}\nsecret\n{{ end }}\nshown",
        "{{#beta}}\n{{#each b}}b{{/each}} secret\n{{/beta}}\nshown",
        "{{^internal}}\nshown\n{{/internal}}\n{{^beta}}\nsecret\n{{/beta}}",
        "{{#if true}}\nshown\n{{ else }}\nsecret\n{{/if}}",
        "{% if block == 1 %}\n{{ end }} secret\n{% endif %}\nshown",
        "shown\n\n{{#internal}}\nsecret",
        "{% capture a %}\nsecret\n{% endcapture %}\n{% set b %}\nsecret\n{% endset %}\nshown",
        "{% capture a %}\nsecret\n{% endcapture %}\n{% if staff %}{{ a }}\n{% endif %}\nshown",
        "{% capture a %}\nshown\n{% endcapture %}\n{{ a | markdownify }}",
        "{% capture a %}\nshown\n{% endcapture %}\n{% include note.html content=a %}",
        "shown\n\n{% capture a %}\nsecret",
        *(f"shown\n\n{mark} secret\n\nsecret" for mark in ("{{!--", "<%#", "<%--", "{{/*")),
    ],
)
def test_only_what_the_template_shows_is_served(name, markup):
    shown = public({name: f"{markup}\n"})
    assert "shown" in shown
    assert "secret" not in shown


@pytest.mark.parametrize(
    "text",
    [
        "Write {{ if .A }} and {{ end }} around it.",
        "{{#tabs}}\n\nIt runs until {{ end }}.",
        "A {% capture a %} tag keeps text.",
        "```\n{{ if .Draft }}a{{ end }}\n```",
    ],
)
def test_text_about_templates_stays(text):
    assert body(text) == text


def test_hugo_shows_a_template_in_a_page_as_it_is_written():
    text = "{{ range .Pages }}{{ if .A }}a{{ else }}b{{ end }}{{ end }}"
    hidden = "{{ if .Params.internal }}secret{{ end }}{{< a.inline >}}secret{{< /a.inline >}}"
    assert body(f"{text}\n\n{hidden}", others={"_index.md": ""}) == text


@pytest.mark.parametrize("name", ["a.md", "a.html"])
@pytest.mark.parametrize(
    "mark",
    ["<!-- secret -->", "{/* secret */}", "%% secret %%", "{% if staff %}secret{% endif %}"],
)
def test_comment_in_a_title_or_description_is_dropped(name, mark):
    front = f"---\ntitle: 'A {mark}'\ndescription: 'B {mark} `<!-- c -->`'\n---\nText."
    assert render({name: front}).pages[f"/{name}"].title == "A"
    assert public({name: front}) == f"/{name}# A\n\nB `<!-- c -->`\n\nText.\n"
