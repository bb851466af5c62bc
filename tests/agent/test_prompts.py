import json

import pytest
from langchain_core.load import dumpd
from langchain_core.prompts import ChatPromptTemplate, PromptTemplate
from langchain_openai import ChatOpenAI
from langsmith.utils import get_env_var

from agent.errors import ChatError
from agent.prompts import load_prompts, names, prompt
from agent.settings import PromptSettings
from tests.agent.harness import running
from tests.evals.langsmith_server import langsmith_server
from tests.support.site import cli, eventually, write_pages

OWN = "Be brief; it costs $$5.\n$method\n$instructions\n$map\n"
HUB = 'It costs $5 {{"a": 1}}. {method} {instructions} {map}'


@pytest.fixture
def hub(monkeypatch):
    with langsmith_server() as server:
        monkeypatch.setenv("LANGSMITH_ENDPOINT", server.url)
        monkeypatch.setenv("LANGSMITH_API_KEY", "local")
        get_env_var.cache_clear()
        yield server
    get_env_var.cache_clear()


def pulled(hub, manifest):
    hub.prompts["-/ours/latest"] = manifest
    return load_prompts(PromptSettings(hub={"answer": "ours"}))["answer"]


def test_own_prompts_reach_the_model_and_the_trace_names_them(tmp_path, model, hub, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    write_pages(tmp_path / "prompts", {"answer.md": OWN, "README.md": "Notes: $1"})
    hub.prompts["-/ways/prod"] = dumpd(PromptTemplate.from_template("Cite $ amounts."))
    toml = f'{model.toml}[prompts]\nfolder = "prompts"\nhub = {{ method = "ways:prod" }}\n'
    with running(tmp_path, toml) as site:
        root = hub.runs[site.ask()["answer_id"]]
        eventually(lambda: root.get("end_time"))
    assert model.seen()[0].system.startswith("Be brief; it costs $5.\nCite $ amounts.\n")
    origins = root["extra"]["metadata"]["prompt_origin"]
    assert (origins["answer"], origins["repair"]) == ("file:answer.md", "built-in")
    assert origins["method"] == "langsmith:ways:c0ffee"


def test_copies_of_the_built_in_prompts_are_accepted(tmp_path):
    write_pages(tmp_path, {f"{name}.md": prompt(name).template for name in names()})
    assert "built-in" not in load_prompts(PromptSettings(folder=tmp_path)).origins.values()


@pytest.mark.parametrize(
    ("file", "text", "fault"),
    [
        ("answer.md", "$method $instructions", "lacks the placeholder map"),
        ("answer.md", OWN + "$product", "unknown placeholder product"),
        ("answer.md", OWN + "$5", r"Write \$\$"),
        ("summary.md", " \n", "has 0 characters"),
        ("question.md", "$passages $question", "must keep"),
        ("anwser.md", OWN, "no prompt anwser"),
        ("answer.txt", OWN, "ends in .md"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, file, text, fault):
    write_pages(tmp_path, {file: text})
    with pytest.raises(ChatError, match=fault):
        load_prompts(PromptSettings(folder=tmp_path))


def test_serve_stops_at_once_for_a_faulty_prompt(tmp_path):
    write_pages(tmp_path, {"p/answer.md": "Hello.", "docshell.toml": '[prompts]\nfolder = "p"'})
    ran = cli(tmp_path, "serve", "--no-sync", "--port", "0")
    assert ran.returncode == 1
    assert ran.stderr.startswith("The prompt answer (file:answer.md) lacks the placeholder")


def test_only_the_text_of_a_commit_is_used(hub):
    chat = ChatPromptTemplate([("system", HUB)])
    mustache = 'It costs $5 {"a": 1}. {{ method }} {{{instructions}}} {{map}}'
    with_model = dumpd(chat | ChatOpenAI(base_url=hub.url, api_key="none"))
    for manifest in (
        dumpd(chat),
        dumpd(PromptTemplate.from_template(mustache, template_format="mustache")),
        json.loads(json.dumps(with_model).replace("ChatOpenAI", "NoSuchClass")),
    ):
        text = pulled(hub, manifest).substitute(method="M", instructions="I", map="P")
        assert text == 'It costs $5 {"a": 1}. M I P'


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ({"template": "{{ map }}", "template_format": "jinja2"}, "f-string or mustache"),
        ({"template": HUB + "{map.upper}"}, "no placeholder's name"),
        ({"template": HUB + "{"}, "cannot be used"),
        ({"template": "{method} {map}"}, "lacks the placeholder instructions"),
        ({"messages": [{}, {}]}, "several messages"),
        ({}, "one message of text"),
    ],
)
def test_a_faulty_commit_is_refused(hub, given, fault):
    with pytest.raises(ChatError, match=fault):
        pulled(hub, {"kwargs": given})


def test_a_prompt_that_cannot_be_pulled_is_not_passed_over(hub):
    with pytest.raises(ChatError, match=r"Cannot pull the prompt gone .*NotFound"):
        load_prompts(PromptSettings(hub={"answer": "gone"}))
