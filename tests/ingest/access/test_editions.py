"""A rule covers the translations and old versions of what it names."""

import pytest

from ingest.access.editions import EditionPolicy
from ingest.access.policy import Policy
from ingest.render.renderer import Renderer
from tests.ingest.render.support import public, render, rules, source

TEXTS = {"en": "The page is for you and your team.", "ja": "これは日本語のページです。"}
NAMES = ("a.md", "hr/pay.md")


def edition(folder, language="en", names=NAMES):
    return {f"{folder}{name}": TEXTS[language] for name in names}


TRANSLATED = edition("") | edition("ja/", "ja", (*NAMES, "hr/only.md"))
BESIDE = edition("en/docs/") | edition("ja/docs/", "ja")
VERSIONS = edition("v2/") | edition("v1/", names=(*NAMES, "hr/gone.md"))
DOCUSAURUS = {
    "docusaurus.config.js": "",
    **edition("docs/"),
    **edition("versioned_docs/version-1/", names=("a.md", "hr/pay.mdx")),
    **edition("i18n/ja/docusaurus-plugin-content-docs/current/", "ja"),
}


@pytest.mark.parametrize(
    ("files", "rule", "closed"),
    [
        (TRANSLATED, "/hr", "hr/"),
        (TRANSLATED, "/ja/hr", "hr/"),
        (TRANSLATED, "/hr/pay.md", "pay"),
        (TRANSLATED, "/ja", "ja/"),
        (edition("") | edition("ja/") | edition("pt_BR/", names=["hr/b.md"]), "/hr", "hr/"),
        (edition("en/") | edition("de/", names=["b.md", "hr/b.md"]), "/en/hr", "hr/"),
        (edition("") | edition("v1/", names=["b.md", "hr/gone.md"]), "/hr", "hr/"),
        (edition("", names=["a.md", "pay.md", "pay.fr.md"]), "/pay.md", "pay"),
        (BESIDE, "/en/docs/hr", "hr/"),
        (BESIDE, "/en", "/"),
        (BESIDE, "/ja/docs", "ja/"),
        (VERSIONS, "/v2/hr", "hr/"),
        (VERSIONS, "/v1/hr", "v1/hr/"),
        (VERSIONS, "/v2", "v2/"),
        (DOCUSAURUS, "/docs/hr/pay.md", "pay"),
        (DOCUSAURUS, "/docs", "/"),
        (DOCUSAURUS, "/versioned_docs", "versioned"),
        (edition("") | edition("", "ja", ("a.ja.md", "hr/pay.ja.md")), "/hr/pay.md", "pay"),
    ],
)
def test_rule_closes_the_same_pages_when_rendered_and_when_stored(tmp_path, files, rule, closed):
    renderer, policy = Renderer(tmp_path), rules({rule: ["staff"]})
    stored = renderer.render([source(files)], rules(), {}).pages
    expected = {path: (("staff",),) * (closed in path) for path in stored}
    assert {path: EditionPolicy(policy, stored.values())(path) for path in stored} == expected
    fresh = render(files, {rule: ["staff"]}).pages
    assert {path: page.access for path, page in fresh.items()} == expected
    assert renderer.render([source(files)], policy, stored).pages == fresh
    assert renderer.render([source(files)], policy, fresh).pages == fresh


def test_rule_of_its_own_opens_a_translation():
    pages = render(TRANSLATED, {"/hr": ["staff"], "/ja/hr": ["public"]}).pages
    assert [path for path, page in pages.items() if page.access] == ["/hr/pay.md"]


def test_public_page_cannot_include_the_translation_of_a_restricted_one():
    files = TRANSLATED | {"ja/hr/only.md": "# secret", "b.md": '--8<-- "ja/hr/only.md"'}
    assert "secret" not in public(files, {"/hr": ["staff"]})


def test_hold_also_covers_translations():
    policy = Policy({"/staff": ("staff",)}, {"/hr": ("/staff",)})
    assert EditionPolicy(policy, render(TRANSLATED).pages.values())("/ja/hr/pay.md")
