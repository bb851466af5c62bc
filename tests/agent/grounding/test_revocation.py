import pytest

from agent.grounding.revocation import EDITED, WITHHELD
from tests.agent.harness import ACCESS, GREEN, PAGES, SITE, running
from tests.support.models import Reply, call, in_order, uneven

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
    del receipt["session_id"]  # It is random, and may spell anything.
    assert "doubloons" not in str(receipt) and "pay" not in str(receipt).lower()
    assert site.receipt(reply, site.headers("staff"))["answer"] == reply["answer"]


def test_revoked_page_leaves_a_summary(start, model):
    model.script = in_order(call("search", query="crate"), uneven("A crate holds sprockets.", 100))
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


def moved(old, new, text=None):
    return {file: body for file, body in PAGES.items() if file != old} | {new: text or PAGES[old]}


@pytest.mark.parametrize(
    "pages",
    [moved("/limits.md", "/quotas.md"), PAGES | {"/limits.md": PAGES["/limits.md"] + "\nMore.\n"}],
    ids=["renamed", "added to"],
)
def test_words_that_can_still_be_read_withhold_nothing(site, pages):
    answer = "Every widget is green, all forty [1](/guide.md#L12-L12) holds."
    site.model.script = in_order(call("read_file", path="/limits.md"), answer)
    reply = site.ask("The colour of a widget in a crate of sprockets?")
    site.publish(pages)
    assert site.receipt(reply)["answer"] == reply["answer"]


@pytest.mark.parametrize(
    ("text", "lines", "anchor"),
    [
        (None, "1:3", "limits"),
        ("# Quotas\n\nNew.\n\nA crate holds\n*forty* sprockets.\n", "5:6", "quotas"),
    ],
    ids=["as it was", "retitled and wrapped"],
)
def test_a_citation_follows_its_text_to_another_page(site, text, lines, anchor):
    reply = site.ask("crate")
    site.publish(moved("/limits.md", "/quotas.md", text))
    receipt = site.receipt(reply)
    assert receipt["answer"] == f"A crate holds forty sprockets. [1]({SITE}/quotas#{anchor})"
    assert [(c["file"], c["lines"]) for c in receipt["citations"]] == [("/quotas.md", lines)]
    assert receipt["citation_order"] == [1] and "limits.md" not in str(receipt)


@pytest.mark.parametrize(
    "pages",
    [
        PAGES | {"/limits.md": "# Limits\n\nA crate holds fifty sprockets.\n"},
        PAGES | {"/limits.md": "# Limits\n", "/internal/pay.md": PAGES["/limits.md"]},
    ],
    ids=["changed", "moved to a closed page"],
)
def test_an_edit_that_takes_the_cited_text_away_withholds_the_answer(site, pages):
    reply = site.ask("crate")
    site.publish(pages)
    receipt = site.receipt(reply)
    assert (receipt["answer"], receipt["edited"]) == (EDITED, True)
    assert "forty" not in str(receipt)


def test_an_edit_elsewhere_on_the_page_is_only_noted(site):
    reply = site.ask("green colours")
    site.publish(PAGES | {"/guide.md": PAGES["/guide.md"].replace("brass", "tin\n\nand lead")})
    receipt = site.receipt(reply)
    assert (receipt["answer"], receipt["changed"]) == (reply["answer"], ["/guide.md"])


def test_a_later_answer_is_withheld_only_for_its_own_words(site):
    first = site.ask("crate")
    site.model.script = lambda _: GREEN
    reply = site.ask(after=first)
    site.publish(PAGES, HIDDEN)
    assert [turn["withheld"] for turn in stored(site, reply)] == [True, False, False]


def test_a_hidden_page_that_was_opened_but_not_used_leaves_the_steps(site):
    site.model.script = in_order(call("docs_bash", command="cat /limits.md"), GREEN)
    reply = site.ask()
    site.publish(PAGES, HIDDEN)
    receipt = site.receipt(reply)
    assert receipt["answer"] == reply["answer"] and "limits" not in str(receipt)


def test_a_title_from_the_map_goes_with_its_page(site):
    pages = PAGES | {"/merger.md": "# Takeover\n\nIt is next week.\n"}
    site.publish(pages)
    site.model.script = lambda _: "The docs do not say. The nearest page is Takeover."
    reply = site.ask("gaskets")
    site.publish(pages, ACCESS | {"/merger.md": ["staff"]})
    assert "Takeover" in reply["answer"] and site.receipt(reply)["withheld"]
