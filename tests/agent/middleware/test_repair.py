import pytest

from agent.grounding.check import MARK
from agent.outcome import GREETING, UNSUPPORTED
from tests.agent.harness import running, said
from tests.support.models import Reply, call, in_order

QUESTION = "How many sprockets are in a crate?"
RIGHT, WRONG = "A crate holds forty sprockets.", "A crate holds 12 sprockets."


def tokens(site):
    return "".join(data["text"] for name, data in site.events if name == "token")


def test_a_wrong_value_is_repaired_with_tools_and_never_shown(either):
    either.model.script = in_order(
        f"{WRONG} It is so.", call("read_file", path="/limits.md"), RIGHT
    )
    reply = either.ask(QUESTION)
    assert (reply["status"], said(reply)) == ("answered", RIGHT)
    _, draft, told, *_ = either.model.seen()[-1].turn
    assert WRONG in draft["content"] and "- 12 in" in told["content"]
    assert not either.streamed or "12" not in tokens(either)


def test_what_fails_twice_is_listed_and_marked(either):
    either.model.script = lambda _: f"{RIGHT} Set `crate_size` to hold sprockets."
    reply = either.ask(QUESTION)
    assert (reply["status"], len(either.model.seen())) == ("partial", 2)
    assert reply["unsupported"] == ["Set `crate_size` to hold sprockets."]
    assert reply["answer"].endswith(f"sprockets. {MARK}")
    assert either.receipt(reply)["unsupported"] == reply["unsupported"]


@pytest.mark.parametrize("second", [RIGHT, "The docs do not say."])
def test_a_model_that_declines_is_shown_the_line_with_the_questions_words_once(either, second):
    either.model.script = in_order("The docs do not say.", second)
    assert said(either.ask("Does a crate hold sprockets?")) == second
    assert len(either.model.seen()) == 2
    assert RIGHT in either.model.seen()[-1].messages[-1]["content"]


def test_a_model_that_declines_with_no_such_line_is_not_asked_again(site):
    site.model.script = lambda _: "The docs do not say."
    assert site.ask("Does a crate hold gaskets?")["status"] == "not_found"
    assert len(site.model.seen()) == 1


def test_a_repair_that_fails_leaves_the_marked_draft(either):
    either.model.script = in_order(WRONG, Reply(status=400))
    assert either.ask(QUESTION)["unsupported"] == [WRONG]


def test_an_answer_that_rests_on_nothing_gives_way_to_the_passages(either):
    either.model.script = lambda _: "Lorries steer themselves. They use radar. Lasers help."
    reply = either.ask(QUESTION)
    assert (reply["status"], reply["notice"], reply["model"]) == ("passages", UNSUPPORTED, None)
    assert RIGHT in reply["answer"] and "Lorries" not in str([reply, getattr(either, "events", ())])


def test_sentences_flow_once_each_is_checked(start, model):
    model.script = lambda _: Reply(f"{RIGHT} " * 4)
    site = start("[guardrail]\nenabled = false\n", streamed=True)
    site.ask(QUESTION)
    pieces = [data["text"] for name, data in site.events if name == "token"]
    assert len(pieces) > 2 and all(piece.strip().startswith(RIGHT) for piece in pieces)
    assert "restart" not in dict(site.events)


def test_a_researchers_report_is_checked(site):
    delegate = call("task", description="crate")
    site.model.script = lambda r: WRONG if r.kind == "research" else in_order(delegate, RIGHT)(r)
    site.ask(QUESTION)
    assert site.model.seen()[-1].results == [f"{WRONG} {MARK}"]


@pytest.mark.parametrize(
    ("command", "status"), [("wc -l < /limits.md", "answered"), ("echo 3", "partial")]
)
def test_what_a_command_counts_is_evidence_but_not_what_it_echoes(site, command, status):
    site.model.script = in_order(call("docs_bash", command=command), "The crate page has 3 lines.")
    assert site.ask("How many lines has the crate page?")["status"] == status


@pytest.mark.parametrize(
    "message", ["hi", "Thanks a lot!", "こんにちは", "Hey, how is your day going?"]
)
def test_small_talk_gets_its_reply(either, message):
    either.model.script = lambda _: "Hello! How can I help?"
    reply = either.ask(message)
    assert (reply["status"], reply["answer"], reply["citations"]) == (
        "small_talk",
        "Hello! How can I help?",
        [],
    )
    assert len(either.model.seen()) == 1


@pytest.mark.parametrize("reply", ["Hello! Crates hold 12.", "La la la. " * 50, Reply(status=400)])
def test_small_talk_carries_no_claim_and_needs_no_model(site, reply):
    site.model.script = lambda _: reply
    assert site.ask("hello")["answer"] == GREETING


def test_a_question_after_a_greeting_is_a_question(site):
    site.model.script = lambda _: "Crates are forged on Mars. Anything else?"
    assert site.ask(f"Hi! {QUESTION}")["status"] == "passages"


def test_passages_that_match_badly_say_so(tmp_path):
    with running(tmp_path) as site:
        assert "matches well" in site.ask("the weather in Paris for a widget")["notice"]
        assert "matches well" not in site.ask("green widget")["notice"]
