"""Typing errors, weak matches and follow-ups."""

import pytest

from fsserver.search.conversation import Exchange
from fsserver.search.search import search
from fsserver.snapshot.view import View
from tests.support.snapshots import make_snapshot

DOCS = {
    "/billing.md": "# Billing\n\nThe Enterprise plan is billed yearly, whether used or not.\n",
    "/printer.md": "# Label printer\n\nPlug in the printer. It pairs with mssql. Timeout: 9 s.\n",
    "/hooks.md": "# Webhooks\n\nA webhook is sent for each event. Its timeout is 10 seconds.\n",
    "/zh.md": "# 退款\n\n退款会在十四天内到账。\n",
}


@pytest.fixture(scope="module")
def view():
    return View(make_snapshot(DOCS))


@pytest.mark.parametrize(
    ("query", "corrected", "file"),
    [
        ("Enterprize", {"Enterprize": "enterprise"}, "/billing.md"),
        ("lable prnter", {"lable": "label", "prnter": "printer"}, "/printer.md"),
        ("webhok?", {"webhok": "webhook"}, "/hooks.md"),
    ],
)
def test_typing_errors_are_forgiven_and_named(view, query, corrected, file):
    receipt = search(view, query)
    assert (receipt.corrected, receipt.unknown, receipt.weak) == (corrected, [], False)
    assert (receipt.query, receipt.results[0].file) == (query, file)
    assert all(f'"{word}"' in receipt.notice for word in corrected.values())


@pytest.mark.parametrize("word", ["wether", "Paris", "mysql", "prnter_id", "webHok", "`lable`"])
def test_real_words_and_code_names_are_unknown_and_not_corrected(view, word):
    receipt = search(view, f"{word} timeout")
    assert (receipt.corrected, receipt.unknown) == ({}, [word.strip("`")])


@pytest.mark.parametrize("query", ["the weather in Paris", "xqzjk vvbnm", "巴黎的天气怎么样"])
@pytest.mark.parametrize("earlier", [[], [Exchange("What is a webhook?", "An event.")]])
def test_gibberish_and_other_subjects_are_weak(view, query, earlier):
    receipt = search(view, query, earlier=earlier)
    assert receipt.weak
    assert "Nothing matches well." in receipt.notice


@pytest.mark.parametrize(
    "query",
    [
        "How long is the timeout of a webhook?",
        "退款要多少天？",
        "¿Cuál es el precio del plan Enterprise?",
        "Enterprise プランの料金は？",
        "enterpr",
    ],
)
def test_real_questions_are_not_weak(view, query):
    assert not search(view, query).weak


@pytest.mark.parametrize("query", ["zanzibar", "zanzibr codename", "zanzi", "lable", "lablz plan"])
def test_a_hidden_page_leaves_no_trace(view, query):
    secret = {"/zanzibar.md": "# Codename\n\nZanzibar lable lablz plan timeout.\n"}
    snapshot = make_snapshot(DOCS | secret, {"/zanzibar.md": ["staff"]})
    public, staff, without = (
        {**vars(search(one, query)), "revision": ""}
        for one in (View(snapshot), View(snapshot, {"staff"}), view)
    )
    assert public == without != staff


@pytest.mark.parametrize(("subject", "file"), [("webhook", "/hooks.md"), ("label", "/printer.md")])
def test_a_follow_up_stays_on_its_subject(view, subject, file):
    earlier = [Exchange(f"What is a {subject}?")]
    for query in ("And its timeout?", "Tell me more"):
        receipt = search(view, query, earlier=earlier)
        assert (receipt.results[0].file, receipt.weak) == (file, False)


def test_a_follow_up_with_no_subject_of_its_own_is_not_led_off_by_its_verb():
    docs = {f"/{n}.md": f"# Page {n}\n\nA note on topic{n}.\n" for n in range(9)}
    docs["/jobs.md"] = "# Jobs\n\nRead the logs of a submitted job, or stop it with `halt`.\n"
    docs["/stop.md"] = "# How to stop\n\nStop a trial when it must stop. A stopper will stop it.\n"
    view = View(make_snapshot(docs))
    earlier = [Exchange("How do I read the logs of a submitted job?")]
    assert search(view, "How do I stop it?", earlier=earlier).results[0].file == "/jobs.md"
    assert search(view, "How do I stop a trial?", earlier=earlier).results[0].file == "/stop.md"


def test_a_follow_up_has_the_words_of_only_the_questions_that_it_leans_on(view):
    asked = ["How is the Enterprise plan billed?", "When is a webhook sent for an event?", "Why?"]
    earlier = [Exchange(question) for question in asked]
    leaning = search(view, "What is its timeout?", earlier=earlier).rarity
    assert leaning["webhook"] == search(view, asked[1]).rarity["webhook"]
    assert "Enterprise" not in leaning
    assert "webhook" not in search(view, "How do I pair the label printer?", earlier=earlier).rarity


def test_a_long_conversation_does_not_drown_a_new_subject(view):
    earlier = [Exchange("What is a webhook?", DOCS["/hooks.md"] * 500)] * 200
    assert search(view, "billing", earlier=earlier).results[0].file == "/billing.md"
