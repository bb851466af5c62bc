"""What is written must read as it was typed, to parsers other than docshell's own."""

import html
import random
import re

import pytest
from docutils import nodes
from docutils.core import publish_doctree
from markdown_it import MarkdownIt

from docshell.insights.gaps.dialects import CODE, paragraphs_of, written
from store.errors import DocshellError

MARKS = r"\ * ** _ __ [ ] ( ) < > { } {{ }} {% %} | # - + ! : :: ~~ $ & &amp; 1. A. .. = === ` >>>"
PIECES = [
    *MARKS.split(),
    *("word", "snake_case", "ref_", "<b>", "[a](b)", "`a b`", "`{{< x >}}`", "``a`b``", "`*`"),
    *("https://example.com/a_b", ":role:", "import", "字", " ", " ", " ", " "),
]


def answers():
    chance = random.Random(0)
    for _ in range(300):
        text = "".join(chance.choices(PIECES, k=chance.randint(1, 12))) + chance.choice(["x", " y"])
        [paragraph] = paragraphs_of(text)
        yield paragraph, CODE.sub(r"\2", paragraph), chance.choice([0, 10])


@pytest.mark.parametrize("dialect", ["markdown", "mdx"])
def test_markdown_stays_text(dialect):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for paragraph, shown, width in answers():
        source = "\n".join(written(paragraph, dialect, width))
        made = parser.render(source)
        assert set(re.findall(r"<(\w+)", made)) <= {"p", "code", "a"}, source
        assert html.unescape(re.sub("<[^>]*>", "", made)).split() == shown.split(), source
        if dialect == "mdx":
            prose = re.sub(r"\\.|(`+).*?\1", "", source)
            assert not re.search(r"[<{]|^(im|ex)port", prose), source
        else:
            assert not re.search(r"\{[{%#]", source)


def test_restructured_text_stays_text():
    for paragraph, shown, width in answers():
        source = "\n".join(written(paragraph, "rst", width))
        [made] = publish_doctree(source, settings_overrides={"halt_level": 1}).children
        kinds = {type(node) for node in made.findall()}
        assert kinds <= {nodes.paragraph, nodes.Text, nodes.literal, nodes.reference}, source
        assert made.astext().split() == shown.split(), source


def test_only_a_capital_and_a_full_stop_are_added_and_never_to_a_command():
    assert paragraphs_of(" the limit\nis 5 files\r\n\r\nnpm ci\x1b") == [
        "The limit is 5 files.",
        "npm ci",
    ]


@pytest.mark.parametrize("answer", ["", " \n", "---", "a" * 2001, "Run:\n```sh\nls\n```"])
def test_what_is_no_short_answer_is_refused(answer):
    with pytest.raises(DocshellError):
        paragraphs_of(answer)
