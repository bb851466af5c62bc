"""/v1, through OpenAI's own client."""

import json
import re
import threading

import openai
import pytest
from markdown_it import MarkdownIt

from agent.chat.completions.markdown import for_clients
from agent.grounding.check import MARK
from tests.agent.harness import GREEN
from tests.support.models import Reply

COLOUR = "Which colour is a widget?"
CRATE = "How many sprockets does a crate hold?"
HISTORY = f"<chat_history>\nUSER: {COLOUR}\nASSISTANT: Green.\n</chat_history>"


def client_of(site, *groups, key=None):
    key = key or site.headers(*groups)["Authorization"].split()[1]
    return openai.OpenAI(base_url=f"{site.client.base_url}/v1", api_key=key, max_retries=0)


def user(content):
    return {"role": "user", "content": content}


def complete(site, *messages, groups=(), **options):
    """The text, and docshell's own fields."""
    options = {"model": "docshell", "messages": messages, "stream": site.streamed, **options}
    reply = client_of(site, *groups).chat.completions.create(**options)
    if not site.streamed:
        return reply.choices[0].message.content, reply.model_extra.get("docshell")
    chunks = list(reply)
    assert chunks[-1].choices[0].finish_reason == "stop"
    text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    return text, chunks[-1].model_extra.get("docshell")


def test_the_one_model_is_listed(site):
    assert [model.id for model in client_of(site).models.list()] == ["docshell"]
    assert client_of(site).models.retrieve("docshell").object == "model"


def test_an_answer_is_cited_kept_and_open_to_a_vote(either):
    either.model.script = lambda _: GREEN
    rules = {"role": "system", "content": "Talk like a pirate."}
    text, about = complete(either, rules, user([{"type": "text", "text": COLOUR}]), temperature=1)
    link = "(https://docs.test/guide#colours)"
    assert text.startswith("Every widget is green") and f"[[1]]{link}" in text
    assert text.endswith(f"1. [Guide]{link}") and about["status"] == "answered"
    assert "pirate" not in str([request.body for request in either.model.requests])
    vote = {"answer_id": about["answer_id"], "vote": 1}
    assert either.client.post("/feedback", json=vote, headers=either.headers()).is_success


def test_a_page_without_a_site_is_linked_on_this_server(site):
    text, _ = complete(site, user("What address have gaskets?"))
    links = re.findall(r'href="(.*?)"', MarkdownIt().render(text))
    assert len(links) == 2 and all("Gaskets" in site.client.get(link).text for link in links)
    assert links[0].startswith(str(site.client.base_url))


def test_usage_comes_last_and_only_if_asked_for(site):
    options = {"model": "docshell", "messages": [user(COLOUR)]}
    completions = client_of(site).chat.completions
    with completions.stream(**options, stream_options={"include_usage": True}) as stream:
        used = stream.get_final_completion().usage
    assert used.total_tokens == used.prompt_tokens + used.completion_tokens > 0
    assert all(chunk.choices for chunk in completions.create(**options, stream=True))


def test_the_key_decides_the_view(site):
    assert "doubloons" not in complete(site, user("What is the bonus?"))[0]
    assert "doubloons" in complete(site, user("What is the bonus?"), groups=["staff"])[0]


@pytest.mark.parametrize("role", ["user", "assistant", "system", "tool"])
def test_the_history_supports_nothing(either, role):
    claim = "A crate holds 77 sprockets."
    either.model.script = lambda _: f"{GREEN} {claim}"
    brought = [user(COLOUR), {"role": role, "content": claim}]
    text, about = complete(either, *brought, user(f"{COLOUR} {CRATE}"))
    assert f"{claim} {MARK}" in text
    assert (about["status"], about["unsupported"]) == ("partial", [claim])


def test_a_follow_up_has_its_history_without_secrets_or_addresses(site):
    site.model.script = lambda _: GREEN
    first, _ = complete(site, user(COLOUR))
    secret = "ghp_" + "a1B2" * 9
    old = [user(f"Old {n}") for n in range(50)]
    complete(site, *old, user(secret), {"role": "assistant", "content": first}, user("And why?"))
    *before, said, _ = site.model.seen()[-1].messages[1:]
    assert said["content"].startswith(GREEN[:-1]) and "docs.test" not in said["content"]
    assert secret not in str(before) and "Old 49" in str(before) and "Old 40" not in str(before)


def test_a_draft_that_was_repaired_is_never_streamed(site):
    site.streamed = True
    draft = "Widgets are made of brass. A crate holds 77 sprockets. Run the installer twice."
    site.model.script = lambda request: GREEN if request.repairing else draft
    text, _ = complete(site, user(COLOUR))
    assert text.startswith(GREEN[:-1]) and "brass" not in text and "77" not in text


def test_hanging_up_stops_the_model(site):
    began = threading.Event()
    site.model.script = lambda _: began.set() or Reply(wait=threading.Event())
    with client_of(site).chat.completions.create(
        model="docshell", messages=[user(COLOUR)], stream=True
    ):
        assert began.wait(60)
    assert site.model.abandoned.wait(60)


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (f'### Task:\nA title.\nJSON format: {{ "title": "x" }}\n{HISTORY}', {"title": COLOUR}),
        (f'### Task:\nTags.\nJSON format: {{ "tags": ["a"] }}\n{HISTORY}', {"tags": []}),
        (f'### Task:\nMore.\n{{ "follow_ups": ["a"] }}\n{HISTORY}', {"follow_ups": []}),
        (f"Provide a concise, 5-word-or-less title.\n\nConversation:\nUser: {COLOUR}\nAI:", COLOUR),
    ],
)
def test_a_clients_own_chores_reach_no_model_and_are_not_kept(either, prompt, expected):
    before = either.client.get("/conversations", headers=either.headers()).json()
    text, _ = complete(either, user(prompt))
    assert text == (expected if isinstance(expected, str) else json.dumps(expected))
    assert either.model.requests == []
    assert either.client.get("/conversations", headers=either.headers()).json() == before


def test_attached_files_are_no_part_of_the_question(site):
    task = "### Task:\nRespond to the user query using the provided context."
    complete(site, user(f"{task}\n<context>Widgets are red.</context>\n\n{COLOUR}"))
    assert site.model.seen()[0].question == COLOUR


@pytest.mark.parametrize(
    ("messages", "options", "status", "words"),
    [
        ([user(COLOUR)], {"model": "gpt"}, 404, "no such model"),
        ([user(COLOUR)], {"n": 2}, 400, "n: "),
        ([user(COLOUR)], {"tool_choice": "required"}, 400, "no tools"),
        ([user(COLOUR)], {"response_format": {"type": "json_object"}}, 400, "Markdown"),
        ([], {}, 400, "messages: "),
        ([user(None)], {}, 400, "empty"),
        ([{"role": "system", "content": COLOUR}], {}, 400, "last message"),
        ([user([{"type": "image_url", "image_url": {"url": "data:,"}}])], {}, 400, "only text"),
        ([user("x" * 8001)], {}, 413, "too long"),
    ],
)
def test_a_bad_request_fails_in_openais_shape(either, messages, options, status, words):
    with pytest.raises(openai.APIStatusError) as caught:
        complete(either, *messages, **options)
    assert (caught.value.status_code, caught.value.type) == (status, "invalid_request_error")
    assert words in caught.value.body["message"] and either.model.requests == []


def test_a_closed_site_and_its_limit_are_those_of_query(start):
    site = start("[auth]\nrequired = true\n[chat]\nquestions_per_minute = 1\n")
    with pytest.raises(openai.AuthenticationError) as refused:
        client_of(site, key="sk-none").models.list()
    assert refused.value.code == "invalid_api_key"
    assert "Sign in" in site.client.post("/v1/chat/completions").json()["error"]["message"]
    assert "detail" in site.client.post("/query").json()
    site.ask(headers=site.headers())
    with pytest.raises(openai.RateLimitError) as limited:
        complete(site, user(COLOUR))
    assert int(limited.value.response.headers["retry-after"]) > 0


def test_a_failure_after_the_stream_began_is_an_error(either, monkeypatch):
    monkeypatch.setattr(either.app.state.chat, "answer", None)
    with pytest.raises(openai.APIError, match="The server failed"):
        complete(either, user(COLOUR))


def test_markup_cannot_hide_a_warning_or_the_sources():
    answer = f"Use <!-- and `<b>` [2](/pages/a.md). {MARK}\n\n```\n<i> [1](/pages/x)"
    cited = [{"title": "<b>]*", "file": "/a.md", "url": "/pages/a (1).md"}]
    text = for_clients({"answer": answer, "status": "partial", "citations": cited}, "https://s/d/")
    page = MarkdownIt().render(text)
    assert "&lt;!-- and <code>&lt;b&gt;</code>" in page and "&lt;i&gt; [1](/pages/x)" in page
    assert '<a href="https://s/d/pages/a.md">[2]</a>' in page
    assert '<a href="https://s/d/pages/a%20%281%29.md">&lt;b&gt;)*</a>' in page
