import json

from tests.agent.harness import GREEN
from tests.support.models import Reply, call, in_order, uneven

SMALL = "context_window = 4000\n[guardrail]\nenabled = false\n"
LONG = uneven(GREEN, 100)


def sent(request):
    return json.dumps(request.messages)


def test_follow_up_sees_the_last_turn_with_citations_as_lines(site):
    site.ask("And crates?", after=site.ask("green colours"))
    messages = site.model.seen()[1].messages
    assert [m["role"] for m in messages[1:]] == ["user", "assistant", "user"]
    assert messages[1]["content"] == "green colours"
    assert messages[2]["content"].endswith("Every widget is green. [1](/guide.md#L10-L12)")


def test_a_follow_up_gets_no_old_results(site):
    site.model.script = in_order(call("search", query="bonus"), GREEN)
    first = site.ask(headers=site.headers("staff"))
    assert "doubloons" in sent(site.model.seen()[-1])
    site.ask(after=first, headers=site.headers())
    assert "doubloons" not in sent(site.model.seen()[-1])


def test_long_conversation_is_summarised_to_fit_the_window(start, model, streamed):
    model.script = in_order(call("search", query="green"), LONG)
    site, reply = start(SMALL, streamed), None
    for n in range(6):
        reply = site.ask(f"green question {n}", after=reply)
    assert max(len(sent(request)) for request in model.requests) < 4000 * 3
    assert "They talked about the docs." in sent(model.seen()[-1])
    assert sum("question 0" in request.question for request in model.seen("summary")) == 1
    model.script = in_order("Green [1](/guide.md#L12-L12)")
    assert site.ask("Sure?", after=reply)["status"] == "answered"


def test_failed_summary_loses_nothing(start, model, streamed):
    model.script, model.summary = lambda _: LONG, lambda _: Reply(status=500)
    site, reply = start(SMALL, streamed), None
    for n in range(6):
        reply = site.ask(f"green question {n}", after=reply)
        assert reply["status"] == "answered"
    assert "question 0" not in sent(model.seen()[-1])
    model.requests.clear()
    model.summary = lambda _: "A summary."
    site.ask(after=reply)
    seen = "".join(map(sent, model.requests))
    assert all(f"question {n}" in seen for n in range(6))
    assert len(site.client.get(f"/conversations/{reply['session_id']}").json()["turns"]) == 7


def test_results_within_one_turn_are_cleared_to_fit(start, model):
    model.script = in_order(*[call("read_file", path="/big.md")] * 6, "A line of words.")
    site = start(SMALL)
    site.publish({"/big.md": "A line of words.\n" * 2000})
    assert site.ask()["status"] == "answered"
    assert len(sent(model.seen()[-1])) < 4000 * 4
    assert "100: A line" in model.seen()[-1].results[-1]


def test_prompt_that_fills_the_window_still_gets_its_answer(start, model):
    model.script = lambda _: LONG
    site = start(f'{SMALL}[agent]\ninstructions = "{LONG * 6}"\n')
    assert site.ask(after=site.ask(after=site.ask()))["status"] == "answered"


def test_window_smaller_than_it_was_thought_gets_a_shorter_request(site):
    too_long = Reply("the request exceeds the available context size", status=400)
    site.model.script = lambda request: too_long if len(sent(request)) > 8000 else LONG
    reply = None
    for _ in range(5):
        reply = site.ask(after=reply)
        assert reply["status"] == "answered"
    assert site.model.seen("summary")
