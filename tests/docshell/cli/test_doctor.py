import pytest
import typer

from docshell.cli.commands.doctor import doctor
from tests.support.embeddings import embedding_server
from tests.support.providers.server import Raw, provider_server


@pytest.fixture
def server():
    with provider_server() as server:
        yield server


@pytest.fixture
def embeddings():
    with embedding_server() as server:
        yield server


@pytest.fixture
def examine(tmp_path, server, embeddings, capsys):
    def run(more=""):
        (file := tmp_path / "docshell.toml").write_text(
            f'[embedding]\nmodel = "stand-in"\nbase_url = "{embeddings.base_url}"\n'
            f'[[models]]\nname = "local"\nbase_url = "{server.url}/v1"\n{more}'
        )
        with pytest.raises(typer.Exit) as ended:
            doctor(file)
        return ended.value.exit_code, capsys.readouterr().out

    return run


def test_it_says_what_works(examine, server):
    server.pages["/v1/models"] = {"data": [{"id": "local", "max_model_len": 32768}]}
    status, out = examine()
    assert status == 0 and "384 dimensions" in out and "docshell sync" in out
    assert "tool round trip works; first token in" in out and "window 32,768" in out
    assert [request.body["messages"][-1]["role"] for request in server.requests] == ["user", "tool"]


def test_each_failure_names_its_fix(examine, server, embeddings, monkeypatch):
    monkeypatch.setenv("MY_KEY", "wrong-key")
    server.instead = lambda request: Raw({"error": "No such key: wrong-key"}, 401)
    embeddings.status = 404
    status, out = examine('api_key_env = "MY_KEY"')
    assert status == 1 and "FAIL  Embedder" in out
    assert "set MY_KEY to a valid key" in out and "No such key" in out and "wrong-key" not in out


def test_a_model_without_tools_is_a_note(examine, server):
    refusal = Raw({"error": "local does not support tools"}, 400)
    server.instead = lambda request: refusal if "tools" in request.body else None
    status, out = examine()
    assert status == 0 and "refuses tools" in out and "Set context_window" in out


def test_a_mistake_in_the_config_is_named(examine):
    status, out = examine('provider = "claude"')
    assert status == 1 and "FAIL  Config" in out and "anthropic" in out
