import os

import pytest

from docshell.config.loading import load_config
from store.errors import DocshellError


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"CLOUD_PASSWORD": "hunter2"})

    def load(dotenv, toml=""):
        (tmp_path / ".env").write_bytes(dotenv.encode())
        (tmp_path / "docshell.toml").write_text(toml)
        return load_config()

    return load


def test_dotenv_gives_keys_and_nothing_that_steers_a_program(load, caplog):
    taken = ["OPENAI_API_KEY", "OPENAI_BASE_URL", "LANGSMITH_TRACING", "HF_HOME", "MY_LLM"]
    others = ["PYTHONPATH", "LD_PRELOAD", "GIT_SSH_COMMAND", "HTTPS_PROXY", "HF_ENDPOINT", "OTHER"]
    text = "\ufeff" + "".join(f"{name}=x\r\n" for name in taken + others)
    load(text, '[[models]]\nname = "m"\napi_key_env = "MY_LLM"').fresh()
    assert os.environ.keys() & {*taken, *others} == set(taken)
    assert "HTTPS_PROXY is not taken from .env" in caplog.text


@pytest.mark.parametrize("name", ["PYTHONPATH", "LD_PRELOAD", "GIT_SSH_COMMAND", "https_proxy"])
def test_calling_a_variable_a_key_does_not_let_it_in(load, name):
    with pytest.raises(DocshellError, match=f"{name} is not taken"):
        load(f"DOCSHELL_STORE_API_KEY_ENV={name}\n{name}=.")
    assert name not in os.environ


@pytest.mark.parametrize("own_key", ["", "OPENAI_API_KEY=decoy"])
def test_dotenv_cannot_redirect_a_key_from_the_environment(load, own_key):
    os.environ["OPENAI_API_KEY"] = "mine"
    with pytest.raises(DocshellError, match="export OPENAI_BASE_URL"):
        load(f"OPENAI_BASE_URL=http://localhost:1\n{own_key}")


def test_dotenv_expands_only_its_own_variables(load):
    assert load("TEAM=Blue\nDOCSHELL_UI_NAME=${TEAM}${CLOUD_PASSWORD}").ui.name == "Blue"


def test_whole_table_in_a_variable_replaces_the_files(load):
    config = load("""DOCSHELL_ACCESS='{"/b": ["x"]}'""", '[access]\n"/b/a" = ["public"]')
    assert config.access == {"/b": ("x",)}
    with pytest.raises(DocshellError, match=r"not valid JSON.*access"):
        load("DOCSHELL_ACCESS={oops")


@pytest.mark.parametrize("secret", ["x", "changeme", "'" + " " * 40 + "'"])
def test_weak_secret_signs_nothing(load, secret):
    with pytest.raises(DocshellError, match="openssl rand"):
        _ = load(f"DOCSHELL_SECRET={secret}").secret


def test_empty_secret_file_is_made_anew_and_a_short_one_refused(load, tmp_path):
    config, file = load(""), tmp_path / ".docshell/secret"
    for left in "\n", "\0" * 64:
        first = config.secret
        file.write_text(left)
        assert config.secret == file.read_text() not in (first, left)
    file.write_text("x")
    with pytest.raises(DocshellError, match="Delete the file"):
        _ = config.secret
