import pytest

from agent.docs import LineRange, PageReply
from agent.grounding.check import Checker
from agent.grounding.evidence import Evidence
from agent.grounding.words import terms

PAGE = """# Forge

Forge supports running on Windows, with some caveats. On Windows, Forge may be slow.

Set a flag to enable the cache by default. The cache is disabled by default.

A cancelled job is not retried by the scheduler.

Crates are only sealed on Linux hosts.

The scheduler drains an idle queue, but it never deletes a queue.

## Can workers share a cache folder?

If the log level is not set, the worker prints warnings.
"""


def check(answer):
    page = PageReply("/forge.md", "Forge", "", "d", "r", PAGE, ())
    read = [LineRange(page.file, "d", 1, PAGE.count("\n"))]
    return Checker(Evidence([page], read, asked=["Tell me more"])).check(answer)


@pytest.mark.parametrize(
    ("answer", "line"),
    [
        ("Forge does not currently run on Windows.", "supports running"),
        ("No, Forge doesn't support Windows.", "supports running"),
        ("A cancelled job is retried by the scheduler.", "is not retried"),
        ("The scheduler never drains an idle queue.", "drains an idle queue"),
    ],
)
def test_the_opposite_of_a_line_fails_and_the_model_is_shown_that_line(answer, line):
    checked = check(answer)
    assert checked.status in ("partial", "passages")
    assert line in checked.closest


@pytest.mark.parametrize(
    "answer",
    [
        "Yes, Forge runs on Windows.",
        "The scheduler won't retry a cancelled job.",
        "The cache is not enabled by default.",
        "Crates are not sealed on Windows hosts.",
        "The scheduler drains an idle queue.",
        "The worker prints warnings if the log level is not set.",
        "The docs do not say whether Forge runs on Windows hosts.",
    ],
)
def test_the_same_claim_in_other_words_passes(answer):
    assert check(answer).unsupported == []


def test_a_conclusion_falls_with_the_sentence_that_it_follows_from():
    true = "The scheduler drains an idle queue."
    checked = check(f"Forge does not run on Windows. Instead, run Forge on Linux hosts. {true}")
    assert len(checked.unsupported) == 2
    assert "Linux" in checked.unsupported[1]
    assert check(f"{true} So the scheduler drains an idle queue.").unsupported == []


@pytest.mark.parametrize("verb", ["are", "could", "did", "has", "should", "was", "would"])
def test_a_contraction_has_the_terms_of_its_long_form(verb):
    assert terms(f"The job {verb}n't run") == terms(f"The job {verb} not run")
