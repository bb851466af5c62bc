import pytest

from agent.grounding.revocation import WITHHELD
from tests.agent.harness import ACCESS, GREEN, PAGES, SITE, running
from tests.support.models import Reply, call, in_order

HIDDEN = ACCESS | {"/limits.md": ["staff"]}
TRACES = ("forty", "limits.md#", "limits#", "Limits")


def stored(site, reply, headers=None):
    turns = site.client.get(f"/conversations/{reply['session_id']}", headers=headers).json()
    return [*turns["turns"], site.receipt(reply, headers)]


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("cat /limits.md", "It holds forty [1](/limits.md#L3-L3)"),
        ("grep -o 'crate [a-z]* f[a-z]*' /limits.md", "It holds forty"),
    ],
    ids=["cited", "quoted in part"],
)
def test_revoked_page_leaves_receipts_and_follow_ups(site, command, answer):
    site.model.script = in_order(call("read_file", path="/guide.md", end=3), "Brass.")
    reply = site.ask()
    site.model.script = in_order(call("docs_bash", command=command), answer)
    reply = site.ask(after=reply)
    site.model.script = lambda _: "It holds forty."
    reply = site.ask(after=reply)
    assert not any(turn["withheld"] for turn in stored(site, reply))

    site.publish(PAGES, HIDDEN)
    site.model.script = lambda _: "I do not know."
    site.model.requests.clear()
    site.ask(after=reply)
    turns = stored(site, reply)
    answers = [turn["answer"] for turn in turns]
    assert answers == [
        f"Brass. [1]({SITE}/guide#guide)",
        WITHHELD,
        WITHHELD,
        "I do not know.",
        WITHHELD,
    ]
    assert not [trace for trace in TRACES if trace in str([turns, site.model.requests])]


def test_lost_group_withholds_only_its_own_citations(site):
    reads = [("read_file", {"path": path}) for path in ("/internal/pay.md", "/guide.md")]
    answer = "Nine doubloons [1](/internal/pay.md#L3) for brass [2](/guide.md#L3)"
    site.model.script = in_order(Reply(calls=reads), answer)
    reply = site.ask(headers=site.headers("staff"))
    receipt = site.receipt(reply, site.headers())
    assert receipt["citations"] == [{"unavailable": True}, reply["citations"][1]]
    assert "doubloons" not in str(receipt) and "pay" not in str(receipt).lower()
    assert site.receipt(reply, site.headers("staff"))["answer"] == reply["answer"]


def test_revoked_page_leaves_a_summary(start, model):
    model.script = in_order(call("search", query="crate"), "A crate holds sprockets. " * 100)
    model.summary = lambda request: "It is forty." if "crate" in request.question else "Nothing."
    site, reply = start("context_window = 4000\n"), None
    for _ in range(5):
        reply = site.ask(after=reply)
    assert "It is forty." in str(model.seen()[-1].messages)
    site.publish(PAGES, HIDDEN)
    model.requests.clear()
    site.ask(after=reply)
    assert "forty" not in str(model.requests)


def test_revoked_page_leaves_stored_passages(tmp_path):
    with running(tmp_path) as site:
        reply = site.ask("crate")
        assert "forty" in reply["answer"]
        site.publish(PAGES, HIDDEN)
        turns = stored(site, reply)
    assert turns[0]["answer"] == f"{reply['notice']}\n\n{WITHHELD}"
    assert not [trace for trace in TRACES if trace in str(turns)]


def test_a_page_that_was_only_among_the_passages_withholds_nothing(site):
    site.model.script = lambda _: GREEN
    reply = site.ask("The colour of a widget in a crate of sprockets?")
    assert "forty" in site.model.seen()[-1].passages
    site.publish(PAGES, HIDDEN)
    assert site.receipt(reply)["answer"] == reply["answer"]


def test_a_word_from_an_uncited_passage_withholds_the_answer(site):
    site.model.script = lambda _: "Every widget is green, all forty [1](/guide.md#L12-L12) holds."
    reply = site.ask("The colour of a widget in a crate of sprockets?")
    site.publish(PAGES, HIDDEN)
    assert site.receipt(reply)["withheld"]
