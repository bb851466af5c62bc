import pytest

from agent.docs import LineRange, PageHeading, PageReply
from agent.grounding.check import Checker
from agent.grounding.evidence import Evidence

EXAMPLE = "The soak time holds the heat.\n\n```toml\nsoak_time = 45\n```"
FAR = "".join(f"vent_{name} = true\n" for name in "abcdefghijklmnopqrstuvwxyz")
CLAIMS = [
    "The default soak time is 45.",
    "The soak time defaults to `45`.",
    "By default, the soak time is 45.",
    "The soak time is 45 by default.",
]


def is_marked(docs, answer, question=""):
    text = f"# Soak time\n\n{docs}"
    page = PageReply("/a.md", "Soak time", "", "d", "r", text, (PageHeading(1, 1, "", "Soak"),))
    read = [LineRange(page.file, "d", 1, text.count("\n") + 1)]
    return Checker(Evidence([page], read, asked=[question])).check(answer).status != "answered"


@pytest.mark.parametrize("answer", CLAIMS)
@pytest.mark.parametrize(
    "docs",
    [EXAMPLE, f"**Default:** `0` (off)\n\n{EXAMPLE}", "A soak time above 45 now prints better."],
)
def test_an_example_or_a_mention_is_no_default(docs, answer):
    assert is_marked(docs, answer)


@pytest.mark.parametrize("answer", CLAIMS)
@pytest.mark.parametrize(
    "docs",
    [
        "The soak time holds the heat. Its default\nis 45.",
        "If you do not set a soak time, 45 is used.",
        "| Option | Default |\n|---|---|\n| vents | 2 |\n| soak time | 45 |",
        "`fire(pot, soak_time=45)`\n\nFires a pot.",
        "```python\ndef fire(\n    soak_time: int = 45,\n)\n```",
        f"These are the defaults:\n\n```toml\n{FAR}soak_time = 45\n```",
        f"Default: 45\n\n{EXAMPLE}",
    ],
)
def test_a_default_may_be_stated_in_many_ways(docs, answer):
    assert not is_marked(docs, answer)


@pytest.mark.parametrize(
    "answer",
    [
        "The default soak time is 0, but you can set it to 45.",
        "To change the default, set the soak time to 45.",
    ],
)
def test_an_example_still_backs_what_is_not_called_the_default(answer):
    assert not is_marked(f"You can set or change it. Default: `0`\n\n{EXAMPLE}", answer)


@pytest.mark.parametrize(
    ("question", "answer", "marked"),
    [
        ("Is the default soak mode slow?", "The default soak mode is slow.", True),
        ("", "The soak mode defaults to `slow`.", True),
        ("Is the default soak mode slow?", "The default soak mode is not slow.", False),
        ("Is the default soak mode quick?", "The default soak mode is quick.", False),
        ("", "The soak mode defaults to `quick`.", False),
    ],
)
def test_a_word_is_no_default_either_for_being_one_of_the_choices(question, answer, marked):
    docs = "- `quick` (default): a soak mode\n  at the default heat.\n- `slow`: one for thick pots."
    assert is_marked(docs, answer, question) == marked
