import re

import pytest

from agent.docs import LineRange, PageHeading, PageReply
from agent.grounding.check import Checker
from agent.grounding.evidence import Evidence

PAGE = """# Client
## Timeouts
The default timeout is 5 seconds. Set `timeout` to change it.
## Retries
Requests are retried when a `ConnectError` occurs.
## Limits
A project can have up to 20 members. Uploads are limited to 100 MB.
By default a queue holds up to 30 jobs.
## Versions
The client works with Python 3.9 or later."""


def check(question, answer):
    lines = list(enumerate(PAGE.split("\n"), 1))
    headings = tuple(PageHeading(n, 2, "", text[3:]) for n, text in lines if text[:2] == "##")
    page = PageReply("/a.md", "Client", "", "d", "r", PAGE, headings)
    rarity = dict.fromkeys(re.findall(r"\w{3,}", question), 3)
    read = [LineRange(page.file, "d", 1, len(lines))]
    return Checker(Evidence([page], read, asked=[question], rarity=rarity)).check(answer)


@pytest.mark.parametrize(
    ("question", "answer", "better"),
    [
        ("Is the default timeout 10 seconds?", "Yes, the default timeout is 10 seconds.", "5 sec"),
        ("Why is the default timeout 10 seconds?", "The default timeout is 10 seconds.", "5 sec"),
        ("The timeout is 10 seconds, right?", "Yes, the timeout is 10 seconds.", "5 sec"),
        ("Are uploads limited to 500 MB?", "Yes, uploads are limited to 500 MB.", "100 MB"),
        ("Can I upload 2 GB?", "Yes, you can upload 2 GB.", ""),
        ("Can a project have 50 members?", "Yes, a project can have 50 members.", "up to 20"),
        ("Are there at most 5 requests?", "There are at most 5 requests.", ""),
        ("Are requests retried on a 503?", "Yes, requests are retried on a 503.", ""),
        ("Does the client have a `backoff` option?", "The client has a `backoff` option.", ""),
        ("How do I use --turbo for uploads?", "Use `--turbo` for uploads.", ""),
    ],
)
def test_a_guess_of_the_users_is_not_confirmed_as_the_docs_word(question, answer, better):
    checked = check(question, answer)
    assert checked.status in ("partial", "passages") and better in checked.closest


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Is the default timeout 5 seconds?", "Yes, the default timeout is 5 seconds."),
        ("Is the default timeout 10 seconds?", "No, the default timeout is 5 seconds, not 10."),
        ("Can a project have 50 members?", "A project cannot have 50 members."),
        ("Is the timeout 10 seconds?", "Your timeout is 10 seconds. The default is 5 seconds."),
        ("Are there at most 20 members?", "There are at most 20 members."),
        ("Can a project have 10 members?", "Yes, a project can have 10 members."),
        ("Can I upload 900 KB?", "Yes, you can upload 900 KB."),
        ("Can a queue hold 99 jobs?", "A queue can hold 99 jobs."),
        ("Can the timeout be 45 seconds?", "Yes, the timeout can be 45 seconds."),
        ("How do I set the timeout to 45 seconds?", "Set `timeout` to 45 seconds."),
        ("Does the client work with Python 3.12?", "Yes, the client works with Python 3.12."),
    ],
)
def test_the_users_number_may_be_denied_used_or_found_within_a_limit(question, answer):
    assert check(question, answer).status == "answered"
