import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.docs import LineRange, PageHeading, PageReply
from agent.grounding.check import MARK, Checker
from agent.grounding.evidence import Evidence
from agent.grounding.sentences import parts_of
from tests.agent.grounding.test_links import PIECES, targets

JOBS = """# Jobs

## Retries

A failed job is not retried: `max_retries` defaults to 0.
Each retry waits 5 seconds, and a queue holds 1,500 jobs.

## Plans

| Plan | Seats | Timeout (minutes) |
|---|---|---|
| Free | 3 | 10 |
| Pro | 50 | 120 |

## Running

Start a worker with `forge run --detach`, which logs "worker is ready" to rows[1].
See [the forge](https://forge.test/start), [limits](/limits.md) or mail help@forge.test.
A crate holds forty sprockets since version 2.7.1.

```python
client = forge.connect(token="abc")
client.submit(job, priority=2)
```

## Unread

The secret port is 9911.
"""
HEADINGS = [
    (1, 1, "jobs"),
    (3, 2, "retries"),
    (8, 2, "plans"),
    (15, 2, "running"),
    (26, 2, "unread"),
]
RETRIES = "/pages/guide/jobs.md#L5-L6"
WAITS = "Each retry waits 5 seconds"


def check(text, question="Tell me about jobs", page=JOBS, rarity=None):
    headings = tuple(PageHeading(*heading, heading[2].title()) for heading in HEADINGS)
    pages = [PageReply("/guide/jobs.md", "Jobs", "", "d", "r", page, headings)]
    read = [LineRange("/guide/jobs.md", "d", 1, 24)]
    return Checker(Evidence(pages, read, asked=[question], rarity=rarity)).check(text)


@pytest.mark.parametrize(
    "text",
    [
        "`max_retries` defaults to 0.",
        "The default of max_retries is zero.",
        "A retry waits five seconds.",
        "A retry waits 5s, or 5000 ms.",
        "A queue holds 1500 jobs.",
        "A queue holds 1.5k jobs.",
        "Pro has 50 seats, and Free has 3.",
        "The timeout on Pro is 120 minutes, or 2 hours.",
        "A crate holds 40 sprockets since v2.7.",
        'The worker logs "Worker is ready".',
        "There are two plans: 1. Free. 2. Pro.",
        "Run `forge run --detach`, or mail help@forge.test.",
        "| Plan | Seats |\n|---|---|\n| Pro | 50 |",
        "Submit a job:\n\n```python\n# your own\nmine = forge.connect(token='x')\n"
        "for job in my_jobs:\n    mine.submit(job, priority=9)\n```",
        "Cada reintento espera 5 segundos antes de que se ejecute.",
        "再試行は5秒待ちます。`max_retries` の既定値は0です。",
        "每次重试等待五秒。",
    ],
)
def test_what_the_docs_say_passes_and_is_cited(text):
    checked = check(text)
    assert (checked.status, checked.faults) == ("answered", [])
    assert checked.citations and MARK not in checked.text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("`max_retries` defaults to 5 [1](/guide/jobs.md#L5-L6).", "5"),
        ("`max_retries` defaults to 7.", "7"),
        ("Each retry waits 5 minutes.", "5 minutes"),
        ("Each retry waits ten seconds.", "ten seconds"),
        ("The Pro plan has 3 seats.", "3"),
        ("A crate holds fifty sprockets.", "fifty"),
        ("A crate holds forty sprockets since version 2.7.2.", "2.7.2"),
        ("The port of a worker is 9911.", "9911"),
        ("Set `retry_limit` for a failed job.", "retry_limit"),
        ("Set max_retries_total for a failed job.", "max_retries_total"),
        ("Start a worker with --daemon.", "--daemon"),
        ("Start a worker with `forge.launch()`.", "forge.launch"),
        ('The worker logs "all systems go".', "all systems go"),
        ('It says: "A worker is a job. Each retry waits 5 seconds."', "A worker is a job."),
        ("See the forge at https://forge.test/start/now.", "https://forge.test/start/now"),
        ("Mail the forge at sales@forge.test.", "sales@forge.test"),
        ("```python\nclient = forge.connect(token='x', region='eu')\n```", "region"),
        ('```json\n{"max_retries": 1, "backoff": 2}\n```', "backoff"),
        ("```sh\nforge run --force", "--force"),
        ("Cada reintento espera 9 segundos antes de que se ejecute.", "9 segundos"),
        ("再試行は5分待ちます [1](/guide/jobs.md#L6)。", "5分"),
    ],
)
def test_a_value_that_the_docs_do_not_give_is_marked(text, value):
    checked = check(
        f"A failed job is not retried.\n\n{text}" if text.isascii() and "Cada" not in text else text
    )
    [part] = checked.unsupported
    assert checked.faults[0].startswith(f"{value} in")
    assert part in checked.text and MARK in checked.text.partition(part)[2]


def test_a_wrong_value_in_the_docs_own_words_is_shown_with_its_mark():
    checked = check("`max_retries` defaults to 5 [1](/guide/jobs.md#L5-L6).")
    assert (checked.status, checked.text) == ("partial", f"{checked.unsupported[0]} {MARK}")


def test_what_the_user_wrote_may_be_repeated():
    checked = check(
        "With 8 workers, `nightly_job` waits 5 seconds for each retry.", "8 workers run nightly_job"
    )
    assert checked.status == "answered"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("A job steers a self-driving car along the motorway.", "passages"),
        ("Yes.", "passages"),
        ("[1](/guide/jobs.md#L5-L6)", "passages"),
        ("La lune est dans le ciel et sur la mer.", "passages"),
        (f"{WAITS}. Penguins migrate across Antarctica during winter storms.", "partial"),
        (
            "The docs do not cover that; the nearest page is [Jobs](/guide/jobs.md#L1-L1).",
            "not_found",
        ),
        ("I couldn't find anything about billing in the documentation.", "not_found"),
        (f"The provided passages don't mention a maximum. {WAITS}.", "not_found"),
        ("ドキュメントには記載がありません。", "not_found"),
        ("文档中没有提到这一点。", "not_found"),
        (f"{WAITS}. The docs do not say why.", "answered"),
        (f"{WAITS}, but the docs do not say why. Let me know if that helps!", "answered"),
        ("The docs do not say, but a retry typically waits 30 seconds.", "partial"),
    ],
)
def test_status(text, status):
    assert check(text).status == status


@pytest.mark.parametrize(
    "text",
    [
        f"{WAITS} [1](/guide/jobs.md#L5-L6).",
        f"{WAITS} [source](guide/jobs.md#L5-6 'title').",
        f"{WAITS} [7](./jobs.md:5-6).",
        f"{WAITS} [jobs.md](../guide/jobs.md#L5\u2013L6).",
        f"{WAITS} [1](/guide/jobs#L5-L7).",
        f"{WAITS} (/guide/jobs.md#L5-L6).",
        f"{WAITS} [/guide/jobs.md#L5-L6].",
        f"{WAITS} `/guide/jobs.md#L5-L6`.",
        f"{WAITS}【/guide/jobs.md†L5-L6】.",
        f"{WAITS} [1].\n\nSources:\n[1] /guide/jobs.md#L5-L6",
        f"{WAITS}[2].\n\n**References**\n\n2. [Jobs](/guide/jobs.md#L5-L6)\n",
        f"{WAITS}[^a].\n\n[^a]: See /guide/jobs.md#L5-L6.",
        f"{WAITS} [source][jobs].\n\n[jobs]: /guide/jobs.md#L5-L6",
        f"{WAITS}.",
        f"{WAITS} [1](/guide/jobs.md#L28-L28).",
        f"{WAITS} [3].",
        f"{WAITS}【4:0†source】.",
        f"{WAITS} [1](/nowhere.md#L1).",
    ],
)
def test_every_form_of_citation_gives_the_same_answer(text):
    assert re.sub(r"s\.? ?\[", "s [", check(text).text).rstrip(".") == f"{WAITS} [1]({RETRIES})"


@pytest.mark.parametrize(
    ("address", "lines"),
    [
        ("/guide/jobs.md#retries", "3:6"),
        ("/guide/jobs.md#L3-L999", "3:24"),
        ("/guide/jobs.md", "1:24"),
    ],
)
def test_a_range_is_trimmed_to_the_lines_that_were_read(address, lines):
    assert [one.lines for one in check(f"{WAITS} [1]({address}).").citations] == [lines]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Each retry waits [5](/guide/jobs.md#L5-L6) seconds.", f"waits [5]({RETRIES}) seconds"),
        ("The wait of a retry is [5](/guide/jobs.md#L5-L6).", f"is [5]({RETRIES})."),
        ("Each retry waits [5](/gone.md#L1) seconds.", "waits 5 seconds"),
        ("A job is [not retried](/guide/jobs.md#L5-L6).", f"[not retried]({RETRIES})"),
        ("The worker logs to rows[1].", "rows[1]"),
        ("See [the forge](https://forge.test/start).", "[the forge](https://forge.test/start)"),
        ("See [the forge](https://forge.test/start?q=secret).", "See the forge"),
        ("See ![the forge](https://forge.test/start).", "See [the forge](https"),
        ("See [limits](/limits.md).", "[limits](/pages/limits.md)"),
        ("See [the forge](javascript:alert(1)).", "See the forge"),
        ("```\nforge run [1] [x](/y#L1)\n```", "```\nforge run [1] [x](/y#L1)\n```"),
    ],
)
def test_no_label_is_lost_and_no_unknown_link_kept(written, shown):
    assert shown in check(written).text


def test_a_paragraphs_own_citation_covers_its_sentences_and_others_are_added():
    checked = check(
        f"A failed job is not retried. {WAITS} [1](/guide/jobs.md#L3-L6).\n\nPro has 50 seats."
    )
    assert [citation.lines for citation in checked.citations] == ["3:6", "13:13"]
    assert checked.text.endswith("seats. [2](/pages/guide/jobs.md#L13-L13)")


def test_a_label_is_checked_like_any_other_word():
    assert check("Each retry waits [9](/guide/jobs.md#L5-L6) seconds.").status == "partial"


MORE = [
    f"{WAITS}. ",
    "99 seconds. ",
    "[1]",
    "[1]: ",
    "/guide/jobs.md#L5",
    "【",
    "】",
    "Sources:",
    "\0",
    "\r",
]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.lists(st.sampled_from(PIECES + MORE), max_size=12).map("".join))
def test_any_text_keeps_its_marks_and_no_unchecked_link(text):
    assert "".join(part.text for part in parts_of(text.replace("\r", ""))) == text.replace("\r", "")
    checked = check(text)
    assert targets(checked.text) <= {citation.url for citation in checked.citations}
    assert all(part in checked.text for part in checked.unsupported)
    assert checked.text.count(MARK) == len(checked.unsupported)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(2, 99_999), st.integers(2, 99_999), st.sampled_from(["{}", "{:,}"]))
def test_a_number_passes_exactly_when_it_is_the_docs_own(real, claimed, form):
    page = f"# Jobs\n\nA worker takes {real:,} jobs.\n\nThe dashboard lists {claimed} colours.\n"
    assert check(f"A worker takes {form.format(real)} jobs.", page=page).status == "answered"
    assert (
        check(f"A worker takes {form.format(claimed)} jobs.", page=page).status == "answered"
    ) == (real == claimed)


@pytest.mark.parametrize(
    ("subject", "rarity", "status"),
    [("Kafka", 8, "partial"), ("Kafka", 2, "answered"), ("failed", 8, "answered")],
)
@pytest.mark.parametrize("value", ["5 seconds", "`max_retries`"])
def test_the_question_repeated_around_another_things_value_is_marked(
    subject, rarity, status, value
):
    question, rarities = (
        f"What is the retry wait of a {subject} job?",
        {"retry": 3, "wait": 3, subject: rarity},
    )
    checked = check(f"The retry wait of a {subject} job is {value}.", question, rarity=rarities)
    assert checked.status == status


@pytest.mark.parametrize(
    ("subject", "rest", "status"),
    [("gzipped", "", "partial"), ("failed", "", "answered"), ("gzipped", f" {WAITS}.", "answered")],
)
def test_an_answer_that_only_repeats_the_question_needs_the_docs_to_say_so(subject, rest, status):
    rarity = {"job": 1, "retried": 3, subject: 8}
    checked = check(
        f"A {subject} job is retried.{rest}", f"Is a {subject} job retried?", rarity=rarity
    )
    assert checked.status == status


def test_a_number_in_a_call_that_was_copied_is_no_claim():
    page = "# Jobs\n\nRounding errors in totals are ignored since 7.\n\n# Example\n\n`near(5)`\n"
    assert not check("Rounding errors in totals are ignored by `near(5)`.", page=page).unsupported
    assert check("Rounding errors in totals are ignored by `near(6)`.", page=page).unsupported
