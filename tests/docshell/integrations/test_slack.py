"""`docshell slack` as a process, through Bolt, between a stand-in for Slack and a real server."""

import json
import os
import subprocess
import threading
import time
from contextlib import contextmanager

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from slack_sdk.signature import SignatureVerifier

from docshell.config.loading import load_config
from docshell.integrations.slack import messages
from docshell.integrations.slack.mrkdwn import as_typed, sections
from docshell.server.discovery import noted
from tests.agent.harness import GREEN, PAGES, running
from tests.docshell.integrations.slack_server import (
    APP_TOKEN,
    BOT,
    BOT_TOKEN,
    fault_in,
    pings,
    slack_server,
)
from tests.support.models import Reply, model_server, search_then_cite
from tests.support.site import DOCSHELL, cli, eventually, free_port

HEY = f"<@{BOT}>"
COLOUR, BONUS = "Which colour is a widget?", "What is the bonus?"
CHANNELS = '[slack.channels]\nCSTAFF = ["staff"]\n'
ENV = {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN, "SLACK_SIGNING_SECRET": "ours"}


@contextmanager
def served(folder, slack, toml):
    with running(folder, f'{toml}[slack]\napi_url = "{slack.url}"\n{CHANNELS}') as site:
        site.file = folder / "docshell.toml"
        with noted(load_config(site.file), str(site.client.base_url)):
            yield site


@contextmanager
def bot(folder, *options):
    # Slack's client sends even loopback through a proxy that the environment names.
    env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    with subprocess.Popen([*DOCSHELL, "slack", *options], cwd=folder, env=env | ENV) as process:
        try:
            yield
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slack")
    with (
        slack_server() as slack,
        model_server() as model,
        served(folder, slack, model.toml) as site,
        bot(folder),
    ):
        slack.site, slack.model = site, model
        yield slack


@pytest.fixture
def slack(shared):
    shared.model.script = search_then_cite
    shared.model.requests.clear()
    shared.site.publish()
    shared.channels.clear()
    return shared


def shown(message):
    return json.dumps(message.get("blocks", message["text"]), ensure_ascii=False)


def answer_to(slack, text, **where):
    ts = slack.say(text, **where)
    message = slack.posted()
    assert message["thread_ts"] == where.get("thread_ts", ts)
    return shown(message)


def test_a_mention_is_acknowledged_before_it_is_answered_and_answered_once(slack):
    go = threading.Event()
    slack.model.script = lambda _: Reply(GREEN, wait=go)
    ts = slack.say(f"{HEY} {COLOUR}", attempts=3)
    slack.failures["chat.postMessage"] = "ratelimited"
    go.set()
    message = slack.posted()
    assert (message["channel"], message["thread_ts"]) == ("C1", ts)
    assert "green" in shown(message) and "<https://docs.test/guide#colours|[1]>" in shown(message)
    assert "in words" in answer_to(slack, HEY, thread_ts=ts)
    assert [request.question for request in slack.model.seen()] == [COLOUR]


def test_follow_ups_need_no_mention_until_people_talk_to_each_other(slack):
    ts = slack.say(f"{HEY} {COLOUR}")
    slack.posted()
    answer_to(slack, "And of what are they made?", thread_ts=ts)
    slack.say("I think they are blue.", user="UBOB", thread_ts=ts)
    slack.say("Do you?", thread_ts=ts)
    slack.say("Nothing to do with the bot.")
    slack.say(f"{HEY} Beep.", bot_id="B2", user="UOTHER")
    answer_to(slack, f"{HEY} How do I install one?", user="UBOB", thread_ts=ts)
    asked = [m["content"] for m in slack.model.seen()[-1].messages if m["role"] == "user"]
    assert asked[:-1] == [COLOUR, "And of what are they made?"]
    assert len(slack.model.seen()) == 3


def test_an_expired_conversation_starts_anew_also_after_slack_reconnects(slack):
    ts = slack.say(COLOUR, channel="D1", user="UCAT")
    slack.posted()
    cat = slack.site.headers(user="slack:UCAT")
    [conversation] = slack.site.client.get("/conversations", headers=cat).json()
    slack.site.client.delete(f"/conversations/{conversation['id']}", headers=cat)
    slack.refresh()
    assert "green" in answer_to(slack, COLOUR, channel="D1", user="UCAT", thread_ts=ts)


def test_only_the_askers_thumb_counts(slack):
    slack.say(f"{HEY} {COLOUR}")
    message = slack.posted()
    slack.click(message, "vote_down")
    assert "saved" in slack.posted()["text"]
    slack.click(message, "vote_up", user="UBOB")
    refusal = slack.posted()
    assert (refusal["method"], refusal["user"]) == ("chat.postEphemeral", "UBOB")
    ids = json.loads(message["blocks"][-1]["elements"][0]["value"])
    assert slack.site.receipt(ids, slack.site.headers(user="slack:UANN"))["vote"] == -1


def test_only_a_listed_channel_reads_as_its_groups(slack):
    assert "doubloons" in answer_to(slack, f"{HEY} {BONUS}", channel="CSTAFF")
    slack.users["UGUEST"] = {"is_restricted": True}
    for where in {"channel": "G1"}, {"channel": "D1"}, {"channel": "CSTAFF", "user": "UGUEST"}:
        assert "doubloons" not in answer_to(slack, f"{HEY} {BONUS}", **where)


@pytest.mark.parametrize("flags", [{"is_ext_shared": True}, {"is_pending_ext_shared": True}, None])
def test_a_channel_that_may_be_shared_loses_its_groups_and_its_history(slack, flags):
    ts = slack.say(f"{HEY} {BONUS}", channel="CSTAFF")
    assert "doubloons" in shown(slack.posted())
    slack.channels["CSTAFF"] = flags
    slack.model.requests.clear()
    answer_to(slack, BONUS, channel="CSTAFF", thread_ts=ts)
    assert slack.model.requests and "doubloons" not in str(slack.model.requests)


@pytest.mark.parametrize("rest", ["", CHANNELS + "a slip"])
def test_a_group_goes_with_its_line_in_the_config(slack, rest):
    before = slack.site.file.read_text()
    slack.site.file.write_text(before.replace(CHANNELS, rest))
    try:
        assert "doubloons" not in answer_to(slack, f"{HEY} {BONUS}", channel="CSTAFF")
    finally:
        slack.site.file.write_text(before)


def test_a_page_pings_nobody_and_a_warning_stays(slack):
    loud = "Sirens call <!channel> and <@UANN> and @here & more."
    slack.site.publish(PAGES | {"/sirens.md": f"# <!here> Sirens\n\n{loud}\n"})
    slack.model.script = lambda _: f"{loud} A crate holds 77 sprockets."
    slack.say(f"{HEY} Whom do sirens call?")
    message = slack.posted()
    assert "&lt;!channel&gt;" in shown(message) and pings(message) == []
    assert "77 sprockets. *⚠ Not found in the docs.*" in shown(message)


def test_a_failure_is_told_in_the_thread(slack):
    assert "too long" in answer_to(slack, "why " * 3000, channel="D1")
    slack.failures["chat.postMessage"] = "invalid_blocks"
    assert "cannot answer" in answer_to(slack, COLOUR, channel="D1")


def test_over_http_events_are_signed_and_a_closed_site_refuses_outsiders(tmp_path):
    def send(channel, secret="ours"):
        body, now = (
            json.dumps(slack.callbacks(COLOUR, channel, "U1", "1.1")[0]),
            str(int(time.time())),
        )
        signed = SignatureVerifier(secret).generate_signature(timestamp=now, body=body)
        headers = {"X-Slack-Signature": signed, "X-Slack-Request-Timestamp": now}
        return httpx.post(url, content=body, headers=headers, trust_env=False).status_code

    port = free_port()
    url = f"http://127.0.0.1:{port}/slack/events"
    with (
        slack_server() as slack,
        served(tmp_path, slack, "[auth]\nrequired = true\n"),
        bot(tmp_path, "--port", str(port)),
    ):
        assert eventually(lambda: send("D1", "another")) == 401
        assert send("D1") == 200 and "green" in shown(slack.posted())
        slack.channels["D2"] = {"is_ext_shared": True}
        assert send("D2") == 200 and "not open to guests" in shown(slack.posted())


def test_a_wrong_token_is_named(slack):
    ran = cli(slack.site.file.parent, "slack", env=ENV | {"SLACK_BOT_TOKEN": "xoxb-old"})
    assert ran.stderr == "Slack refused the bot token (xoxb-...): invalid_auth. Copy it again.\n"


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("# Use\n\n**A** *b* `c<d>`", "*Use*\n\n*A* _b_ `c&lt;d&gt;`"),
        ("1. a\n   - b\n2. c", "1. a\n    • b\n2. c"),
        ("> a\n> b", ">a\n>b"),
        ("```py\nif a < b:\n    *c\n```", "```\nif a &lt; b:\n    *c\n```"),
        (r"\_\_init\_\_ and a_b", "`__init__` and a_b"),
        ("|a|b|\n|-|-|\n|1|2|", "a | b\n1 | 2"),
        ("[**a** `b`](/pages/a.md?x|y&z)", "<https://s/d/pages/a.md?x%7Cy&amp;z|a b>"),
        ("[a](!channel) [b](@UANN)", "a b"),
    ],
)
def test_markdown_becomes_mrkdwn(markdown, expected):
    assert sections(markdown, "https://s/d") == [expected]


def test_a_question_is_read_as_it_was_typed():
    sent = f"{HEY} is a &lt; b &amp;amp; <http://a.io|a.io> in <#C1|ops>?"
    assert as_typed(sent, BOT) == "is a < b &amp; a.io in ops?"


PIECES = [
    *("<!channel>", "<@U1>", "&lt;!here&gt;", "@here", "[", "](", ")", "https://a.io/", "!here"),
    *("`", "```\n", "\n", "\n\n", "> ", "- ", "|", "*", "<", ">", "&" * 700, "word " * 700),
]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_is_posted_whole_within_slacks_limits_and_pings_nobody(text):
    cited = [
        {"title": text, "file": text, "lines": "1:2", "url": url} for url in (text, "http://a")
    ]
    reply = {"answer": text, "status": "answered", "unsupported": [], "citations": cited}
    posts = messages.answer(reply, {}, None)
    assert [(fault_in(post), pings(post)) for post in posts] == [(None, [])] * len(posts)
    if not {"[", "|", "`"} & set(text):
        assert "".join(sections(text, None)).count("word") == text.count("word")
