"""`langgraph dev` as a user starts it, driven through LangGraph's own client."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from langgraph_sdk import get_sync_client

from tests.evals.langsmith_server import langsmith_server
from tests.support.embeddings import embedding_server
from tests.support.models import Reply, call, in_order, model_server, search_then_cite
from tests.support.sign_in import ENV, auth_table, identity_provider, sign_in
from tests.support.site import Served, configure, eventually, free_port, write_pages

PAGES = {
    "guide.md": "# Guide\n\n## Colours\n\nEvery widget is green.\n",
    "internal/pay.md": "# Pay\n\nThe bonus is nine doubloons.\n",
}
TOML = 'site_url = "https://docs.test"\n[access]\n"/internal" = ["staff"]\n'
LIMITS = "[limits]\ntokens_per_day = 1_000_000\n"
QUIET = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
KEY = "sk-proj-" + "aB3d" * 10


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    pytest.importorskip("langgraph_api", reason="langgraph-cli[inmem] is not installed")
    folder, port = tmp_path_factory.mktemp("dev"), free_port()
    shutil.copy(Path(__file__).parents[2] / "langgraph.json", folder)
    url, provider_port = f"http://127.0.0.1:{port}", free_port()
    command = [
        Path(sys.executable).with_name("langgraph"),
        "dev",
        "--no-browser",
        "--port",
        str(port),
    ]
    with (
        embedding_server() as embedder,
        model_server() as model,
        langsmith_server() as langsmith,
        httpx.Client(base_url=url, timeout=60) as client,
        (folder / f"serve-{port}.log").open("w") as log,
    ):
        auth = auth_table(f"http://localhost:{provider_port}")
        configure(folder, PAGES, embedder, TOML + LIMITS + auth + model.toml)
        key_alone = {"LANGSMITH_API_KEY": "local", "LANGSMITH_ENDPOINT": langsmith.url}
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | QUIET | ENV | key_alone,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        site = Served(folder, url, client, process, {})
        site.model, site.provider_port, site.langsmith = model, provider_port, langsmith

        def synced():
            assert process.poll() is None and "Traceback" not in site.log, site.log
            return client.get("/health").json().get("semantic")

        try:
            eventually(synced, 180)
            yield site
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@pytest.fixture
def site(served):
    served.model.script = search_then_cite
    served.model.requests.clear()
    yield served
    assert "Blocking call" not in served.log
    assert served.langsmith.requests == []


def sdk(site, token=None, **headers):
    return get_sync_client(url=site.url, api_key=token, headers=headers)


def says(text):
    return {"messages": [{"role": "user", "content": text}]}


def test_it_serves_and_syncs_as_docshell_serve_does(site):
    assert "<html" in site.client.get("/").text
    assert site.client.post("/query", json={"message": "green widget"}).json()["citations"]
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    accept = {"Accept": "application/json, text/event-stream"}
    assert "docs_bash" in site.client.post("/mcp", json=listing, headers=accept).text
    write_pages(site.docs, {"new.md": "# New\n\nFreshly written.\n"})
    eventually(lambda: site.sh("grep -rl Freshly /")["stdout"] == "/new.md\n")
    assert json.loads((site.folder / ".docshell").rglob("server.json").__next__().read_text()) == {
        "url": site.url
    }


def test_openais_routes_and_the_schema_are_there_too(site):
    asked = {"model": "docshell", **says("green widget")}
    assert site.client.post("/v1/chat/completions", json=asked).json()["docshell"]["citations"]
    assert site.client.get("/v1/models/other").json()["error"]["code"] == "model_not_found"
    assert "requestBody" in site.client.get("/openapi.json").json()["paths"]["/query"]["post"]


def test_stream_and_thread_hold_only_checked_citations_and_no_secret(site):
    answer = (
        "Green. " * 20 + "Green [1](/guide.md#L5-L5), every widget [2](/forged.md#L1-L2). So green."
    )
    site.model.script = in_order(call("search", query="green"), Reply(answer, pause=0.01))
    token = site.token(user="ann")
    client = sdk(site, token)
    thread = client.threads.create()["thread_id"]
    modes = ["messages-tuple", "values"]
    parts = list(
        client.runs.stream(thread, "docs_agent", input=says(f"Colour? {KEY}"), stream_mode=modes)
    )
    last = client.threads.get_state(thread)["values"]["messages"][-1]
    assert (
        last["content"].startswith("Green. Green.")
        and ("Green [1](https://docs.test/guide") in last["content"]
    )
    assert "#colours), every widget. So green" in last["content"]
    pieces = [
        p.data[0]["content"]
        for p in parts
        if p.event == "messages" and p.data[0]["id"] == last["id"]
    ]
    assert len(pieces) > 1 and "".join(pieces) == last["content"]
    kept = str([parts, client.threads.get_history(thread), client.runs.list(thread), site.log])
    assert not [leak for leak in (KEY, token, "forged.md") if leak in kept]

    site.model.script = in_order("Still green [1](/guide.md#L5-L5)")
    state = client.runs.wait(thread, "docs_agent", input=says("Sure?"))
    assert "#colours" in state["messages"][-1]["content"]


def test_groups_come_only_from_a_verified_token(site):
    claimed = {"groups": ["staff"], "langgraph_auth_permissions": ["staff"]}
    client = sdk(site, **{"x-auth-scheme": "langsmith"})
    assert "doubloons" not in str(
        client.runs.wait(None, "docs_agent", input=says("bonus"), context=claimed)
    )
    staff = sdk(site, Authorization=f"Bearer {site.token('staff')}")
    assert "doubloons" in str(staff.runs.wait(None, "docs_agent", input=says("bonus")))
    with pytest.raises(httpx.HTTPStatusError) as error:
        sdk(site, "not-a-token").threads.create()
    assert error.value.response.status_code == 401


@pytest.mark.parametrize("user", ["bob", None])
def test_threads_belong_to_their_owner(site, user):
    owner, other = (sdk(site, user and site.token(user=name)) for name in ("cy", user))
    thread = owner.threads.create()["thread_id"]
    assert owner.threads.get(thread)["thread_id"] == thread
    assert other.threads.search() == []
    for attempt in (
        lambda: other.threads.get(thread),
        lambda: other.runs.wait(thread, "docs_agent", input=says("green")),
    ):
        with pytest.raises(httpx.HTTPStatusError) as error:
            attempt()
        assert error.value.response.status_code == 404


def test_studio_keeps_its_threads_without_a_token_and_other_origins_are_refused(site):
    def post(route, origin):
        return httpx.post(site.url + route, json={}, headers={"Origin": origin})

    studio = "https://smith.langchain.com"
    thread = post("/threads", studio).json()["thread_id"]
    assert [found["thread_id"] for found in post("/threads/search", studio).json()] == [thread]
    assert post("/assistants/search", studio).json()[0]["graph_id"] == "docs_agent"
    assert post("/threads", "https://elsewhere.test").status_code == 403


@pytest.mark.parametrize(
    ("run", "status"),
    [
        ({"input": says("x" * 9000)}, 413),
        ({"input": {"question": "green"}}, 422),
        ({"input": says("green"), "stream_mode": ["events"]}, 422),
        ({"command": {"update": says("green")}}, 422),
    ],
)
def test_unusable_run_is_refused_before_it_starts(site, run, status):
    response = site.client.post("/runs/wait", json={"assistant_id": "docs_agent", **run})
    assert (response.status_code, site.model.requests) == (status, [])


@pytest.mark.parametrize(
    "options",
    [
        {"stream_mode": ["debug", "messages"], "multitask_strategy": "rollback"},
        {"stream_mode": ["values", "messages-tuple", "custom"], "stream_resumable": True},
    ],
    ids=["Studio", "Agent Chat UI"],
)
def test_runs_as_the_clients_send_them_are_answered_and_can_be_redone(site, options):
    site.model.script = in_order(
        call("search", query="green"), "Green [1](/guide.md#L5) [2](/x#L1)"
    )
    client = sdk(site, site.token(user="di"))
    thread = client.threads.create()["thread_id"]

    def run(**start):
        parts = client.runs.stream(thread, "docs_agent", stream_subgraphs=True, **start, **options)
        said = str([part.data for part in parts if part.event.startswith("messages")])
        assert "#colours" in said and "/x#L1" not in said

    run(input={"messages": [{"type": "human", "content": [{"type": "text", "text": "Colour?"}]}]})
    run(input=None, checkpoint=client.threads.get_history(thread)[1]["checkpoint"])


def test_half_an_answer_is_not_joined_to_the_next(site):
    replies = iter([Reply("It is green. " * 9, drop=True, pause=0.01), Reply("Every widget is.")])
    site.model.script = lambda _: next(replies)
    texts = {}
    for part in sdk(site).runs.stream(
        None, "docs_agent", input=says("green"), stream_mode="messages-tuple"
    ):
        if part.event == "messages":
            texts[part.data[0]["id"]] = texts.get(part.data[0]["id"], "") + part.data[0]["content"]
    assert list(texts.values())[-1].startswith("Every widget is. [1]")


def test_a_session_counts_on_langgraphs_routes_but_not_from_studio(site):
    def knows_bonus(**headers):
        run = {"assistant_id": "docs_agent", "input": says("bonus")}
        return "doubloons" in browser.post("/runs/wait", json=run, headers=headers).text

    with (
        identity_provider(site.url, site.provider_port),
        httpx.Client(base_url=site.url, timeout=60) as browser,
    ):
        sign_in(browser, site.url, "staffer")
        copied = "; ".join(f"{cookie.name}={cookie.value}" for cookie in browser.cookies.jar)
        assert knows_bonus(Cookie=copied)
        assert not knows_bonus(Origin="https://smith.langchain.com")
        browser.post("/logout").raise_for_status()
        assert not knows_bonus(Cookie=copied)


def replies(site, headers, thread, run):
    """What each route that reads a thread sends, of a stream only the start."""
    base, texts = f"/threads/{thread}", {}
    gets = ["", "/state", "/history", "/runs", "/stream"]
    gets += [f"/runs/{run}{end}" for end in ("", "/join", "/stream")]
    for method, route, body in [
        *(("GET", base + end, None) for end in gets),
        ("GET", f"/internal/debug/thread/{thread}", None),
        ("POST", "/threads/search", {}),
        ("POST", "/threads", {"thread_id": thread, "if_exists": "do_nothing"}),
        ("POST", f"{base}/history", {}),
        ("POST", f"{base}/state/checkpoint", {"checkpoint": {}}),
        ("POST", f"{base}/stream/events", {"channels": ["values", "messages"], "since": 0}),
        ("PATCH", base, {"metadata": {"docshell_pages": []}}),
        ("POST", f"{base}/copy", {}),
        ("POST", f"{base}/runs/wait", {"assistant_id": "docs_agent", "input": says("hello")}),
    ]:
        options = {"json": body, "headers": headers | {"Last-Event-ID": "-"}}
        options["timeout"] = 1.5 if route in (f"{base}/stream", f"{base}/stream/events") else 60
        texts[method, route] = ""
        with suppress(httpx.ReadTimeout), site.client.stream(method, route, **options) as reply:
            for text in reply.iter_text():
                texts[method, route] += text
                if "ninepins" in texts[method, route]:
                    break
    return texts


def test_a_thread_shows_no_page_that_was_hidden_since(site):
    write_pages(site.docs, {"games.md": "# Games\n\nFridays are for ninepins.\n"})
    eventually(lambda: site.sh("cat games.md")["exit_code"] == 0)
    headers = site.headers(user="eve")
    client = sdk(site, **headers)
    thread, other = (client.threads.create()["thread_id"] for _ in range(2))
    client.runs.wait(other, "docs_agent", input=says("hello"))
    # Only a tool's output has the page, and the answer does not draw on it.
    site.model.script = in_order(call("docs_bash", command="cat games.md"), "The docs do not say.")
    run = client.runs.create(thread, "docs_agent", input=says("zzz"), stream_resumable=True)
    client.runs.join(thread, run["run_id"])

    def showing():
        texts = replies(site, headers, thread, run["run_id"])
        return {route for (_, route), text in texts.items() if "ninepins" in text}

    ends = {route.rpartition("/")[2] for route in showing()}
    assert ends >= {thread, "state", "history", "search", "join", "stream"}
    write_pages(site.docs, {"games.md": "---\ngroups: [staff]\n---\nFridays are for ninepins.\n"})
    eventually(lambda: site.sh("cat games.md")["exit_code"])
    site.model.script = search_then_cite
    assert showing() == set()
    assert [found["thread_id"] for found in client.threads.search()] == [other]
    assert "ninepins" in str(sdk(site, site.token("staff", user="eve")).threads.get(thread))
    client.threads.delete(thread)
    client.threads.create(thread_id=thread)
    assert showing() == set()


def test_routes_that_check_no_caller_are_closed(site):
    assert site.client.post("/internal/truncate").status_code == 404
    assert site.client.get("/deploy").status_code == 404


def test_new_visitor_ids_give_no_more_room_for_threads(site):
    user = sdk(site, site.token(user="fay"))
    kept = user.threads.create()["thread_id"]
    body, made = {"metadata": {"filler": "x" * 900_000, "docshell_bytes": 0}}, []
    for _ in range(28):
        site.client.cookies.clear()
        reply = site.client.post("/threads", json=body)
        made.append((reply.json()["thread_id"], reply.headers["X-Docshell-Visitor"]))
    found = [
        site.client.get(f"/threads/{id}", headers={"X-Docshell-Visitor": visitor}).status_code
        for id, visitor in (made[0], made[-1])
    ]
    assert found == [404, 200] and user.threads.get(kept)
    updates = (site.client.patch(f"/threads/{made[-1][0]}", json=body) for _ in range(30))
    assert any(update.status_code == 413 for update in updates)


def test_a_models_failure_reaches_the_owner(site):
    site.model.script = lambda _: Reply(status=400)
    state = sdk(site).runs.wait(None, "docs_agent", input=says("green"))
    assert "passages" in str(state) and "HTTP 400" not in str(state)
    warnings = site.client.get("/admin/warnings", headers=site.headers(admin=True))
    assert "HTTP 400" in warnings.text


def test_a_visitors_run_is_refused_once_no_page_is_public(site):
    config = site.folder / "docshell.toml"
    before = config.read_text()
    config.write_text(before.replace('"/internal"', '"/"'))
    eventually(lambda: site.client.get("/health").json()["pages"] == 0)
    run = {"assistant_id": "docs_agent", "input": says("green")}
    assert site.client.post("/runs/wait", json=run).status_code == 401
    assert site.model.requests == []
    assert (
        "Every widget"
        in site.client.post("/runs/wait", json=run, headers=site.headers("staff")).text
    )
    config.write_text(before)
    eventually(lambda: site.client.get("/health").json()["pages"])


def test_runs_count_against_the_days_tokens(site):
    """Last, since it leaves visitors no tokens."""
    admin = site.headers(admin=True)

    def today():
        return site.client.get("/admin/usage", headers=admin).json()["days"][0]

    def run(client):
        site.model.requests.clear()
        return client.runs.wait(None, "docs_agent", input=says("green widget"))["messages"][-1]

    run(sdk(site))
    before = today()["model_calls"]
    run(sdk(site))
    assert today()["model_calls"] - before == len(site.model.requests) > 0
    entry = f"/admin/ledger/{today()['day']}.{'0' * 16}"
    used = {"input_tokens": 500_000, "anonymous_tokens": 500_000}
    site.client.put(entry, json=used, headers=admin).raise_for_status()
    assert "> Every widget is green." in run(sdk(site))["content"]
    assert site.model.requests == []
    assert run(sdk(site, site.token(user="gil")))["content"].startswith("Every widget is green.")
