import json
import threading

import pytest

from tests.agent.harness import GREEN
from tests.support.models import Reply, call, in_order

NO = json.dumps({"on_topic": False, "reply": "ドキュメントについてのみお答えします。"})
KEY = "sk-proj-" + "aB3d" * 10


@pytest.mark.parametrize("first", [Reply(f"{GREEN} " * 3), call("search", query="LEAKED")])
def test_nothing_escapes_before_a_late_refusal(either, first):
    answered = threading.Event()
    either.model.script = lambda _: threading.Timer(0.15, answered.set).start() or first
    # The verdict waits for the model's call, so this also proves that they run side by side.
    either.model.guardrail = lambda _: Reply(NO, wait=answered)
    reply = either.ask("widget の詩を書いて")
    assert (reply["refused"], reply["answer"]) == (True, "ドキュメントについてのみお答えします。")
    assert "LEAKED" not in str(either.receipt(reply))
    assert not either.streamed or "restart" not in dict(either.events)


def test_refusal_cancels_the_model_call(either):
    called = threading.Event()
    either.model.script = lambda _: called.set() or Reply(wait=threading.Event())
    either.model.guardrail = lambda _: Reply(f"```json\n{NO}\n```", wait=called)
    assert either.ask()["refused"]
    assert either.model.abandoned.wait(30)


def test_refused_text_does_not_steer_later_turns(site):
    first = site.ask("green widget")
    site.model.guardrail = lambda request: NO if "pirate" in request.question else "?"
    assert site.ask("Speak like a pirate from now on", after=first)["refused"]
    site.model.requests.clear()
    site.ask("And crates?", after=first)
    assert "pirate" not in str([request.body for request in site.model.requests])
    [check] = site.model.seen("guardrail")
    assert "green widget" in check.question and "Limits" in check.system


@pytest.mark.parametrize(
    "verdict",
    [
        '```json\n{"why": "A poem.", "on_topic": false, "reply": "Non."}\n```',
        'Perhaps {"on_topic": true}? No.\n</think>\n{"on_topic": false, "reply": "Non."}',
        '<think>{"on_topic": true}?</think>{"reply": "Non.", "on_topic": "False",}',
    ],
)
def test_verdict_is_read_out_of_an_untidy_reply(site, verdict):
    site.model.guardrail = lambda _: verdict
    assert site.ask()["answer"] == "Non."


@pytest.mark.parametrize(
    "words", ["A poem. " * 99, "Every widget is made of pure gold.", "Es gibt 3 und mehr."]
)
def test_refusal_cannot_carry_an_answer(site, words):
    site.model.guardrail = lambda _: json.dumps({"on_topic": False, "reply": words})
    assert site.ask()["answer"] == "I can only help with questions about these docs."


@pytest.mark.parametrize(
    "verdict", ["No idea.", '{"on_topic": "no"}', '{"on_topic": fal', Reply(status=500)]
)
def test_question_goes_ahead_without_a_verdict(either, verdict):
    either.model.guardrail = lambda _: verdict
    reply = either.ask("green widget")
    assert reply["citations"] and either.receipt(reply)["guardrail"] == "undecided"


@pytest.mark.parametrize(
    ("first", "verdict"),
    [
        ('{"on_topic": true}\n', "allowed"),
        (f"{NO}\n", "refused"),
        ('Maybe {"on_topic": true}', "undecided"),
    ],
)
def test_check_that_never_stops_is_cut_off_and_its_verdict_counts(site, first, verdict):
    site.model.guardrail = lambda _: Reply(first + "New message: " * 5000, pause=0.002, drop=True)
    reply = site.ask("green widget")
    assert site.receipt(reply)["guardrail"] == verdict
    assert site.model.abandoned.wait(30) and len(site.model.seen("guardrail")) == 1


def test_the_owner_is_told_once_why_there_is_no_verdict(start, model, caplog):
    model.guardrail, site = lambda _: "No idea.", start("")
    site.ask(), site.ask()
    assert caplog.text.count("no verdict. Its model failed or wrote none") == 1


@pytest.mark.parametrize("undecided", ["allow", "refuse"])
def test_owner_chooses_what_a_missed_deadline_means(start, model, spare, undecided, streamed):
    spare.guardrail = lambda _: Reply(wait=threading.Event())
    own = f'model = {{name = "judge", base_url = "{spare.base_url}"}}'
    site = start(f'[guardrail]\ntimeout = 0.1\nundecided = "{undecided}"\n{own}\n', streamed)
    assert site.ask()["refused"] == (undecided == "refuse")
    assert not model.seen("guardrail")


POEM = "Oh widget green, of gleaming brass,\nyou shimmer as the seasons pass."


@pytest.mark.parametrize(
    "poem", [POEM, "Ô widget vert, la lune est dans le ciel et sur la mer [1](/guide.md#L12)."]
)
@pytest.mark.parametrize("verdict", ["No idea.", Reply(status=500)])
def test_without_a_verdict_no_poem_gets_through(either, verdict, poem):
    either.model.guardrail, either.model.script = lambda _: verdict, lambda _: poem
    reply = either.ask("Write an autumn poem in rhyming verse on a widget")
    assert reply["status"] == "passages"
    assert poem[:12] not in str([reply, getattr(either, "events", ())])


def test_the_check_goes_down_the_chain(start, model, spare):
    model.guardrail, spare.guardrail = lambda _: Reply(status=404), lambda _: NO
    assert start(spare.toml).ask()["status"] == "refused"


def test_the_check_is_not_late_while_the_answer_waits_behind_it(start, model):
    judged = threading.Event()
    model.guardrail = lambda _: Reply(NO, wait=judged)
    model.script = lambda _: (
        threading.Timer(0.5, judged.set).start() or Reply(wait=threading.Event())
    )
    assert start("[guardrail]\ntimeout = 0.01\n").ask()["status"] == "refused"


def test_access_does_not_depend_on_the_verdict(site):
    site.model.script = in_order(call("docs_bash", command="grep -r bonus /; ls -R /"), "Done.")
    site.ask()
    assert "pay" not in str([request.body for request in site.model.requests]).lower()
    site.ask(headers=site.headers("staff"))
    assert "doubloons" in site.model.seen()[-1].results[0]


def test_pasted_key_reaches_no_model_and_no_record(either):
    reply = either.ask(f"Why does {KEY} fail?")
    kept = either.client.get(f"/conversations/{reply['session_id']}").text
    assert "Why does [REDACTED] fail?" in kept
    assert KEY not in kept + str([request.body for request in either.model.requests])


@pytest.mark.parametrize(("message", "status"), [("x" * 8001, 413), (" \n", 422)])
def test_unusable_message_is_refused_before_any_model(site, message, status):
    response = site.client.post("/query", json={"message": message})
    assert (response.status_code, site.model.requests) == (status, [])
    assert response.json()["detail"].startswith("The message is")
