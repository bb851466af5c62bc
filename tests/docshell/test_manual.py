"""The manual's links lead somewhere, and its configs are ones that docshell takes."""

import re
import tomllib
from pathlib import Path

from docshell.config.loading import Config

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
CODE = re.compile(r"```.*?```", re.DOTALL)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", CODE.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    links = [
        (page.parent / (path or page.name), anchor)
        for page in PAGES
        for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text())
    ]
    assert len(links) > 50
    assert [file for file, _ in links if not file.exists()] == []
    assert [
        (file, anchor) for file, anchor in links if anchor and anchor not in anchors(file)
    ] == []


def test_every_example_of_a_config_is_valid(monkeypatch, tmp_path):
    (tmp_path / "assets").mkdir()
    (tmp_path / "assets" / "logo.svg").write_text("<svg/>")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```toml\n(.*?)```", "".join(map(Path.read_text, PAGES)), re.DOTALL)
    assert len(examples) > 10
    for example in examples:
        Config.model_validate(tomllib.loads(example))
