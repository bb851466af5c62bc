"""Each instance of Docusaurus's docs plugin has its own folder, routes and exclusions."""

import pytest

from ingest.render.generators.detect import find_root
from tests.ingest.render.support import render, source

NAME = "'@docusaurus/plugin-content-docs'"
OPTIONS = "{id: 'api', path: 'api', routeBasePath: 'ref', exclude: ['wip/**']}"
KEPT = ["docs/a.md", "docs/wip/a.md", "api/a.md"]
HIDDEN = [
    "api/wip/b.md",
    "api_versioned_docs/version-1/wip/b.md",
    "i18n/ja/docusaurus-plugin-content-docs-api/current/wip/b.md",
]


def site(plugins, above=""):
    config = f"""{above}
    export default {{url: 'https://a.test', baseUrl: '/', plugins: [{plugins}],
      presets: [['classic', {{docs: {{sidebarPath: './s.js'}}}}]]}};"""
    return {"docusaurus.config.ts": config} | dict.fromkeys(KEPT + HIDDEN, "# A\n\nText.")


@pytest.mark.parametrize(
    ("plugins", "above"),
    [
        (f"[{NAME}, {OPTIONS}]", ""),
        (f"['content-docs', {{id: 'b', path: 'b'}}], ['content-docs', /** T */ ({OPTIONS})]", ""),
        (f"[require.resolve({NAME}), {OPTIONS} satisfies Options]", ""),
        (f"[{NAME}, api]", f"const api: Docs.Options = {OPTIONS};"),
        (f"[{NAME}, {{...api, path: path.join(__dirname, 'api')}}]", f"const api = {OPTIONS}"),
        (f"[{NAME}, {OPTIONS.replace('exclude', 'include').replace('wip/**', '*.md')}]", ""),
    ],
)
def test_plugin_entry_hides_in_its_own_folders_only(plugins, above):
    pages = render(site(plugins, above)).pages
    assert {path[1:] for path in pages} == set(KEPT)
    assert pages["/api/a.md"].url == "https://a.test/ref/a"


@pytest.mark.parametrize("options", ["{path: 'api', exclude: list()}", "{path, exclude: ['wip']}"])
def test_exclusion_that_only_a_build_can_place_publishes_nothing(options):
    rendering = render(site(f"[{NAME}, {options}]"))
    assert not rendering.pages
    assert "It may hide pages" in rendering.problems[0].message


def test_entry_takes_the_place_of_a_preset_that_is_switched_off():
    files = site(f"[{NAME}, {{exclude: ['wip']}}]")
    config = files["docusaurus.config.ts"].replace("{sidebarPath: './s.js'}", "false")
    assert list(render(files | {"docusaurus.config.ts": config}, root="docs").pages) == ["/a.md"]


def test_further_instance_does_not_move_the_root():
    files = site(f"[{NAME}, {OPTIONS}]")
    files["docusaurus.config.ts"] = f"export default {{plugins: [[{NAME}, {OPTIONS}]]}}"
    assert find_root(source(files)[1]) == "docs"


@pytest.mark.parametrize("value", ["(a)", "{" + "...a, " * 300 + "}"], ids=["itself", "spread"])
def test_constant_that_leads_to_itself_is_read_to_an_end(value):
    assert "/docs/a.md" in render(site(f"[{NAME}, a]", f"const a = {value};")).pages


HIDES = "export default {exclude: ['wip/**']}"
IMPORT = "import shared from './shared.js';"


def classic(options, above="", shared=HIDES):
    config = f"{above}\nexport default {{url: 'https://a.test', presets: [['classic', {options}]]}}"
    return {"docusaurus.config.js": config, "shared.ts": shared} | dict.fromkeys(KEPT, "Text.")


@pytest.mark.parametrize(
    "files",
    [
        classic("{docs: shared}", IMPORT),
        classic("{blog: {...shared, path: 'b'}}", IMPORT),
        classic("shared", "const shared = require('./shared')"),
        classic("{docs: require('./shared').docs}"),
        classic("{docs: shared}", IMPORT, "export * from './b'") | {"b/index.js": HIDES},
        classic("{docs: missing}", "import {missing} from './missing'", ""),
        classic("{docs: {...theirs}}", "import {theirs} from '@acme/site'", ""),
        classic("{docs: make()}", "function make() { return {exclude: ['wip/**']} }"),
        classic("{docs}", "const docs = {}; docs.exclude = ['wip/**'];"),
        classic("{}", IMPORT, f"export default [[{NAME}, {OPTIONS}]]"),
    ],
)
def test_options_that_cannot_be_read_publish_nothing(files):
    rendering = render(files)
    assert not rendering.pages
    assert "in this file, as plain objects" in rendering.problems[0].message


@pytest.mark.parametrize(
    "files",
    [
        classic("{docs: {...shared, exclude: ['b']}}", IMPORT, "export default {editUrl: 'a'}"),
        classic("{docs: {remarkPlugins: [shared]}}", IMPORT, "rules.push({exclude: /a/})"),
        classic("{docs: {}, blog: false, pages: undefined}"),
    ],
)
def test_import_without_patterns_hides_nothing(files):
    assert len(render(files).pages) == len(KEPT)


@pytest.mark.parametrize(("kind", "folder"), [("blog", "blog"), ("pages", "src/pages")])
def test_blog_and_pages_have_patterns_of_their_own(kind, folder):
    hidden = f"{folder}/wip/a.md", f"i18n/ja/docusaurus-plugin-content-{kind}/wip/a.md"
    post = f"{folder}/2024-01-02-a.md"
    files = classic(f"{{{kind}: {{exclude: ['wip/**']}}}}") | dict.fromkeys((*hidden, post), "A.")
    pages = render(files).pages
    assert {path[1:] for path in pages} == {*KEPT, post}
    route = "blog/2024/01/02/a" if kind == "blog" else "2024-01-02-a"
    assert pages[f"/{post}"].url == f"https://a.test/{route}"
