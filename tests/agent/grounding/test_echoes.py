import re

import pytest

from agent.docs import LineRange, PageHeading, PageReply
from agent.grounding.check import Checker
from agent.grounding.evidence import Evidence

PAGE = """# Settings

## `SIGNING_KEY`

Signs the cookies.

## `SIGNING_KEY_SPARES`

Old keys that are still accepted, so that you can rotate them.

## `kiln.replaceGlaze`

Replaces the glaze of a pot until it is restored.

## `bellMode`

Default: `quiet`

### Modes

- `always`: ring every time.

## Versions

The minimum firmware version is 5.4.

## `--stoke`

The `--stoke` flag, which lit the fire, was removed.

## Errors

```python
from kiln.errors import CrackError  # When a pot cracks.
configure("kiln.shelf.height", 3)
```

## Environment

Set `KILN_ADDRESS` to tell the client where the kiln is.
To pass extra headers, use `KILN_EXTRA`.

## Options

- `soak`: holds the temperature.
- `vent`: opens the damper.
- `mute`: disables the buzzer.

## Firing

A kiln holds pots or tiles. Tiles cool faster than pots.
"""
COMMON = {"kiln", "key", "pot", "pots"}


def check(question, answer, earlier=(), leans_on=()):
    lines = PAGE.split("\n")
    headings = tuple(
        PageHeading(n, line.count("#"), str(n), line.lstrip("# "))
        for n, line in enumerate(lines, 1)
        if line.startswith("#")
    )
    page = PageReply("/settings.md", "Settings", "", "d", "r", PAGE, headings)
    asked = [*leans_on, question]
    rarity = {word: 1 if word in COMMON else 4.5 for word in re.findall(r"\w+", " ".join(asked))}
    read = [LineRange(page.file, "d", 1, len(lines))]
    evidence = Evidence([page], read, asked=asked, answered=earlier, rarity=rarity)
    return Checker(evidence).check(answer)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (
            "Which method temporarily swaps a glaze?",
            "The `kiln.replaceGlaze` method temporarily swaps a glaze.",
        ),
        ("What is the oldest firmware version?", "The oldest firmware version is 5.4."),
        ("What is the default of bellMode?", "The default of bellMode is quiet."),
        ("Which flag was removed?", "The `--stoke` flag was removed."),
        ("What is raised when a pot cracks?", "A pot that cracks raises `kiln.errors.CrackError`."),
        ("Which key sets the shelf height?", 'The key "kiln.shelf.height" sets the shelf height.'),
        ("Which option opens the damper?", "The `vent` option opens the damper."),
        ("How do I turn it off?", "You can turn off the buzzer."),
        ("Which cool faster, tiles or pots?", "Tiles cool faster."),
        ("Which setting rotates signing keys?", "`SIGNING_KEY_SPARES` rotates signing keys."),
    ],
)
def test_a_right_value_passes_in_the_words_of_the_question(question, answer):
    assert check(question, answer).status == "answered"


@pytest.mark.parametrize(
    ("question", "answer", "better"),
    [
        ("Which setting rotates signing keys?", "`SIGNING_KEY` rotates signing keys.", "SPARES"),
        ("What is the default of bellMode?", "The default of bellMode is always.", "quiet"),
        ("What is the default of bellMode?", "The default of bellMode is loud.", "quiet"),
        ("Which option opens the damper?", "The `soak` option opens the damper.", "vent"),
        ("Which variable passes headers?", "`KILN_ADDRESS` passes headers.", "KILN_EXTRA"),
        ("Which firmware version is the minimum?", "A firmware version is the minimum.", "5.4"),
    ],
)
def test_a_wrong_value_or_none_fails_and_the_model_is_shown_the_better_line(
    question, answer, better
):
    checked = check(question, answer)
    assert checked.status in ("partial", "passages")
    assert better in checked.closest


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Which setting signs the Kafka cookies?", "`SIGNING_KEY` signs the Kafka cookies."),
        ("How often does a kiln cool tiles?", "A kiln does not cool tiles."),
        ("Which flag lights the fire?", "The `--stoke` flag lights the fire."),
        ("What is raised on a disk quota?", "`kiln.errors.CrackError` is raised on a disk quota."),
        ("Which setting has the disk quota?", "`signing_key` has the disk quota."),
        ("Which setting has the cookie size quota?", "`SIGNING_KEY` has the cookie size quota."),
    ],
)
def test_a_value_that_was_read_does_not_answer_what_the_docs_never_mention(question, answer):
    assert check(question, answer).status in ("partial", "passages")


def test_a_value_that_an_earlier_answer_gave_still_answers():
    answer = "`SIGNING_KEY` signs the cookies."
    assert check("Which key signs the cookies?", answer, [answer]).status == "answered"


def test_the_answer_to_a_follow_up_is_held_to_the_question_that_it_leans_on():
    leans_on = ["Can I rotate old keys and keep spare cookies accepted?"]
    right, wrong = (
        check("Which is it?", f"`{name}` rotates old keys, accepted as spares.", leans_on=leans_on)
        for name in ("SIGNING_KEY_SPARES", "KILN_ADDRESS")
    )
    assert right.status == "answered"
    assert wrong.status in ("partial", "passages")
    assert "SPARES" in wrong.closest


@pytest.mark.parametrize(
    ("question", "answer", "cited"),
    [
        ("Which option opens the damper of 3?", "`vent` opens the damper of 3.", ["vent"]),
        ("What do I need?", "You need `KILN_EXTRA` and firmware version 5.4.", ["5.4", "EXTRA"]),
    ],
)
def test_a_name_is_cited_where_it_stands_whatever_numbers_come_with_it(question, answer, cited):
    citations = check(question, answer).citations
    assert len(citations) == len(cited)
    assert all(word in citation.text for word, citation in zip(cited, citations, strict=True))


def test_a_citation_of_lines_that_lack_the_sentences_name_is_joined_by_the_right_one():
    text = (
        "The kiln does not read old files, like\n`oven.conf`.\n\n## B\n\nA kiln will read an oven."
    )
    page = PageReply("/a.md", "A", "", "d", "r", text, (PageHeading(4, 2, "b", "B"),))
    evidence = Evidence([page], [LineRange("/a.md", "d", 1, 6)], asked=["Is oven.conf read?"])
    checked = Checker(evidence).check("/a.md#L4-L6 says that the kiln does not read oven.conf.")
    assert [one.lines for one in checked.citations] == ["4:6", "1:2"]
    assert checked.text.startswith("[A](")
