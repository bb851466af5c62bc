import ast
import json
import re
from html.parser import HTMLParser

import pytest
from playwright.sync_api import expect

from ui.routes import HERE

CALL = re.compile(r"""\b(?:t|phrase)\(\s*("(?:[^"\\]|\\.)*")?""")
SPOKEN = ("aria-label", "placeholder", "title")


class TemplateWords(HTMLParser):
    def __init__(self, name):
        super().__init__()
        self.found = set()
        # Without scripts, nothing is translated.
        self.feed(re.sub("<noscript>.*</noscript>", "", (HERE / "templates" / name).read_text()))

    def handle_starttag(self, tag, attrs):
        self.found |= {text for name, text in attrs if name in SPOKEN}

    def handle_data(self, data):
        if re.match("[A-Za-z]", data.strip()):
            self.found.add(data.strip())


def test_every_phrase_is_translated_and_every_translation_is_used(page):
    used = TemplateWords("chat.html").found
    for script in (HERE / "static/js").rglob("*.js"):
        if '/words.js";' in (source := script.read_text("utf-8")):
            literals = CALL.findall(source)
            assert all(literals), f"{script.name} must give each phrase as a string in quotes"
            used |= set(map(json.loads, literals))
    catalogue = dict(page.evaluate("import('./static/js/words.js').then(m => [...m.catalogue])"))
    assert set(catalogue) == used
    for english, translations in catalogue.items():
        names = [set(re.findall(r"\{\w+\}", text)) for text in translations if text.strip()]
        assert names == [set(re.findall(r"\{\w+\}", english))] * 3, english


def test_every_sentence_that_is_translated_for_the_server_is_one_that_it_says():
    sources = (HERE.parent / name for name in ("agent", "docshell", "fsserver"))
    trees = (ast.parse(file.read_text("utf-8")) for top in sources for file in top.rglob("*.py"))
    said = [n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Constant)]
    text = "\n".join(map(str, said))
    for literal in CALL.findall((HERE / "static/js/notices.js").read_text("utf-8")):
        # The server makes some from parts, so their ends are looked for.
        assert re.split(r"\{\w+\}", json.loads(literal))[-1][-22:] in text, literal


@pytest.mark.parametrize(
    ("languages", "lang", "search"),
    [
        (["zh-CN"], "zh-Hans", "搜索"),
        (["zh-HK", "en"], "zh-Hant", "搜尋"),
        (["de", "ja-JP", "en"], "ja", "検索"),
        (["en-GB", "ja"], "en", "Search"),
    ],
)
def test_the_page_follows_the_browsers_language_and_the_admin_page_stays_english(
    tab, site, languages, lang, search
):
    browser = tab.context.new_cdp_session(tab)
    agent = {"userAgent": "Chromium", "acceptLanguage": ",".join(languages)}
    browser.send("Emulation.setUserAgentOverride", agent)
    try:
        tab.goto(site.url)
        expect(tab.locator("html")).to_have_attribute("lang", lang)
        expect(tab.locator("#sidebar [data-action=search]")).to_contain_text(search)
        tab.goto(f"{site.url}/admin")
        expect(tab.locator("#theme")).to_have_attribute("title", "Switch to the dark theme")
    finally:
        browser.detach()
