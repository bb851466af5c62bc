import itertools
import threading
import time

import httpx2
import pytest

from agent.errors import NoAnswer
from agent.models import chain
from agent.stream import REPLACED
from tests.agent.harness import GREEN, running, said
from tests.support.models import Reply, model_server, search_then_cite
from tests.support.site import free_port

HALF = "HALF of an answer that is never "
# The fault, and how often the model is tried before the next one.
FAULTS = {
    "500": (Reply(status=500), 3),
    "429": (Reply(status=429), 3),
    "429 with a long wait": (Reply(status=429, headers={"Retry-After": "120"}), 1),
    "timeout": (Reply(wait=threading.Event()), 2),
    "400": (Reply(status=400), 1),
    "401": (Reply(status=401), 1),
    "404": (Reply(status=404), 1),
    "empty": (Reply(" "), 1),
    "malformed call": (Reply(calls=(("search", "{not json"),)), 1),
    "unfinished call": (Reply(calls=(("search", '{"query": "gre'),)), 1),
    "nameless call": (Reply(calls=(("", {}),)), 1),
    "dropped": (Reply(HALF, drop=True), 1),
    "no finish reason": (Reply(HALF, finish=None), 1),
    "out of tokens": (Reply(HALF, finish="length"), 1),
    "loop": (Reply(HALF * 2000, pause=0.001), 1),
}
UNGUARDED = "[guardrail]\nenabled = false\n"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(chain, "BACKOFF", (0.01, 0.01))
    monkeypatch.setattr(chain, "PATIENCE", 60)


@pytest.mark.parametrize("fault", FAULTS)
def test_next_model_answers_after(fault, streamed, start, model, spare):
    reply, tries = FAULTS[fault]
    model.script, spare.script = lambda _: reply, lambda _: GREEN
    timeout = "timeout = 1.5\n" if fault == "timeout" else ""
    site = start(timeout + spare.toml.replace("scripted", "spare") + UNGUARDED, streamed)
    answer = site.ask()
    assert (said(answer), answer["model"]) == (GREEN, "spare")
    assert len(model.requests) == tries
    if streamed:
        assert ("restart", {"reason": "fallback", "message": REPLACED}) in site.events
    site.ask()
    # A rejected request, or one that sends it round in circles, says nothing of the model's health.
    assert len(model.requests) == tries + (fault in ("400", "loop"))


@pytest.mark.parametrize(
    "fault", [name for name in FAULTS if name not in ("timeout", "429 with a long wait")]
)
def test_passages_and_a_notice_when_the_only_model_fails(fault, either):
    either.model.script = lambda _: FAULTS[fault][0]
    reply = either.ask("green widget")
    assert (reply["model"], reply["status"]) == (None, "passages")
    assert reply["answer"].startswith(reply["notice"]) and "No model wrote" in reply["notice"]
    assert "Every widget is green." in reply["citations"][0]["text"]
    assert "HALF" not in reply["answer"]


def test_retry_waits_as_long_as_it_is_told(site):
    times = []

    def script(request):
        times.append(time.monotonic())
        return Reply(status=429, headers={"Retry-After": "0.4"}) if len(times) == 1 else GREEN

    site.model.script = script
    assert said(site.ask()) == GREEN
    assert times[1] - times[0] >= 0.4


def test_model_is_used_again_after_its_rest(start, model, spare):
    replies = itertools.chain([Reply(status=401)], itertools.repeat(GREEN))
    model.script, spare.script = lambda _: next(replies), lambda _: GREEN
    site = start(spare.toml.replace("scripted", "spare") + UNGUARDED + "[agent]\ncooldown = 0\n")
    assert [site.ask()["model"] for _ in range(2)] == ["spare", "scripted"]


def test_lone_model_that_recovers_is_used_at_once(start, model):
    model.script = lambda _: Reply(status=500)
    site = start(UNGUARDED)
    site.ask()
    site.ask()
    assert len(model.requests) == 3 + 1
    model.script = search_then_cite
    assert site.ask()["model"] == "scripted"


def test_only_the_owner_is_told_the_cause_and_the_fix(start, model, monkeypatch, caplog):
    monkeypatch.setenv("MY_KEY", "wrong-key")
    model.script = lambda _: Reply("Incorrect API key: wrong-key", status=401)
    site = start('api_key_env = "MY_KEY"\n')
    line = "The API key was refused (HTTP 401): set MY_KEY to a valid key."
    assert site.ask(headers=site.headers(admin=True))["notice"] == f"{NoAnswer.notice} {line}"
    assert site.ask()["notice"] == NoAnswer.notice
    assert line in caplog.text and "wrong-key" not in caplog.text


def test_each_endpoint_gets_its_own_key_and_no_other(start, model, spare, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-you")
    monkeypatch.setenv("SPARE_KEY", "spare-key")
    model.script = lambda _: Reply(status=404)
    start(spare.toml + 'api_key_env = "SPARE_KEY"\n').ask()
    assert {r.headers["authorization"] for r in model.requests} == {"Bearer none"}
    assert {r.headers["authorization"] for r in spare.requests} == {"Bearer spare-key"}


def test_endpoint_that_is_down_is_named_and_not_tried_for_its_other_models(tmp_path):
    toml = f'[[models]]\nname = "gone"\nbase_url = "http://127.0.0.1:{free_port()}/v1"\n'
    with running(tmp_path, toml + toml.replace("gone", "beside")) as site:
        notice = site.ask(headers=site.headers(admin=True))["notice"]
    assert notice == f"{NoAnswer.notice} gone cannot be reached: check its base_url."


def test_last_address_gets_a_second_try_though_it_has_more_models(start, model, monkeypatch):
    send, slow = httpx2.AsyncHTTPTransport.handle_async_request, [httpx2.ConnectTimeout("")]

    async def slow_once(transport, request):
        if slow:
            raise slow.pop()
        return await send(transport, request)

    monkeypatch.setattr(httpx2.AsyncHTTPTransport, "handle_async_request", slow_once)
    assert start(model.toml.replace("scripted", "beside") + UNGUARDED).ask()["model"] == "scripted"


def test_a_key_alone_gives_a_chain(tmp_path, monkeypatch):
    def script(request):
        return Reply(status=404) if request.model == "gpt-5.4-mini" else GREEN

    with model_server(script) as model:
        monkeypatch.setenv("OPENAI_API_KEY", "the-key")
        monkeypatch.setenv("OPENAI_BASE_URL", model.base_url)
        with running(tmp_path) as site:
            assert site.ask()["model"] == "gpt-5.2"
    assert model.requests[0].headers["authorization"] == "Bearer the-key"


def test_without_a_model_the_passages_say_how_to_add_one(tmp_path, streamed):
    with running(tmp_path, streamed=streamed) as site:
        reply = site.ask("sprockets in a crate")
        assert "OPENAI_API_KEY" in reply["notice"] and reply["answer"].startswith("No model wrote")
        assert "> A crate holds forty sprockets." in reply["answer"]
        assert reply["citations"][0]["url"] in reply["answer"]
        assert site.ask("doubloons")["citations"] == []
        assert site.client.get("/chat").json()["model"] is None


def test_thought_that_is_only_closed_is_taken_back(either):
    either.model.script = lambda _: (
        f"The user wants a colour, so I will say it.\n</think>\n\n{GREEN}"
    )
    assert said(either.ask()) == GREEN


def test_max_seconds_ends_a_question_however_long_its_models_would_hang(
    start, model, spare, streamed
):
    hang = Reply(wait=threading.Event())
    model.script = spare.script = model.guardrail = spare.guardrail = lambda _: hang
    site = start(f"timeout = 999\n{spare.toml}timeout = 999\n[agent]\nmax_seconds = 1\n", streamed)
    assert site.ask()["status"] == "passages"


def test_one_long_answer_does_not_take_a_lone_model_from_everyone(start, model, streamed):
    rambling = " ".join(f"Widget {n} is green." for n in range(3000))
    model.script = lambda _: Reply(rambling, pause=0.02)
    site = start(f"{UNGUARDED}[agent]\nmax_seconds = 3\n", streamed)
    assert site.ask()["status"] == "passages"
    model.script = lambda _: GREEN
    assert site.ask()["model"] == "scripted"


def test_a_lone_model_that_hangs_is_not_waited_for_again(start, model):
    model.script = lambda _: Reply(wait=threading.Event())
    site = start(f"{UNGUARDED}[agent]\nmax_seconds = 2\n")
    assert [site.ask()["status"] for _ in range(2)] == ["passages"] * 2
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "refusal", ["Streaming is not supported", "Your organization must be verified to stream"]
)
def test_an_endpoint_that_cannot_stream_still_answers_and_is_not_asked_twice(start, model, refusal):
    model.script = lambda asked: Reply(refusal, status=400) if asked.body["stream"] else GREEN
    site = start(UNGUARDED)
    assert [said(site.ask()) for _ in range(2)] == [GREEN] * 2
    assert [request.body["stream"] for request in model.requests] == [True, False, False]


def test_a_hung_model_leaves_time_for_the_next(start, model, spare):
    model.script = lambda _: Reply(wait=threading.Event())
    site = start(f"timeout = 999\n{spare.toml}{UNGUARDED}[agent]\nmax_seconds = 6\n")
    assert site.ask()["status"] == "answered"


@pytest.mark.parametrize(
    "refusal",
    [
        Reply("smol does not support tools", status=400),
        Reply("tools param requires --jinja flag", status=500),
        Reply("No endpoints found that support tool use", status=404),
    ],
)
def test_an_endpoint_that_refuses_tools_still_answers_and_is_not_asked_twice(start, model, refusal):
    model.script = lambda request: refusal if request.tools else search_then_cite(request)
    site = start()
    assert [site.ask()["status"] for _ in range(2)] == ["answered", "answered"]
    assert [bool(request.tools) for request in model.seen()] == [True, False, False]


@pytest.mark.parametrize(
    "moderated",
    [Reply("Flagged: tools are not supported", status=403), Reply(HALF, finish="content_filter")],
)
def test_one_moderated_message_changes_nothing_for_the_next(moderated, start, model, spare, caplog):
    model.script = lambda _: moderated
    site = start(spare.toml.replace("scripted", "spare") + UNGUARDED)
    assert site.ask()["model"] == "spare"
    model.script = search_then_cite
    assert site.ask()["model"] == "scripted"
    assert all(request.tools for request in model.seen())
    assert "for its content" in caplog.text and "API key" not in caplog.text
