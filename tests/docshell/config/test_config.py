import os
import stat

import pytest

from docshell.config.loading import load_config, manual
from store.errors import DocshellError


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda text: (tmp_path / "docshell.toml").write_bytes(text.encode())


def locations(config):
    return [source.location for source in config.sources]


def test_without_a_source_the_manual_is_served(write):
    assert locations(load_config()) == [str(manual())]


def test_a_shared_store_never_gets_the_manual(write):
    load_config().remember()
    write('[store]\nurl = "http://localhost:1"')
    assert load_config().sources == ()


def test_each_source_has_its_own_store_and_the_last_that_worked_is_used(write):
    first, second = load_config(source="a"), load_config(source="b")
    assert first.data != second.data
    first.remember()
    assert load_config().data == first.data
    second.remember()
    assert load_config().data == second.data
    assert first.fresh().data == first.data


def test_a_trial_source_leaves_the_configured_site_alone(write, tmp_path):
    write('[[sources]]\nlocation = "docs"\n[store]\nurl = "http://localhost:1"')
    trial = load_config(source="other")
    trial.remember()
    assert trial.store.url is None
    assert locations(load_config()) == [str(tmp_path / "docs")]


def test_a_source_that_the_file_names_keeps_its_exclusions(write):
    write('[[sources]]\nlocation = "docs"\nexclude = ["secret.md"]')
    config = load_config(source="./docs/")
    assert config.sources[0].exclude == ("secret.md",)
    assert config.data == load_config().data


def test_paths_are_relative_to_the_file(write, tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/site.toml").write_text('[[sources]]\nlocation = "../docs"')
    config = load_config(tmp_path / "conf/site.toml")
    assert locations(config) == [str(tmp_path / "docs")]
    assert config.data.parent == tmp_path / "conf/.docshell"


def test_bom_and_crlf_read_as_a_clean_file(write):
    write('\ufeff[access]\r\n"/internal" = ["staff"]\r\n')
    assert load_config().access == {"/internal": ("staff",)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[embeding]", "Did you mean 'embedding'"),
        ('[[sources]]\nlocaton = "docs"', "Did you mean 'sources.location'"),
        ('[[models]]\nname = "a"\nbaseurl = "b"', "Did you mean 'models.base_url'"),
        ('[[sources]]\nlocation = ""', "Bad sources.location"),
        ("[Access]", "Did you mean 'access'"),
        ("port = 1", "Did you mean 'server.port'"),
        ('[sources]\nlocation = "docs"', "write it as [[sources]]"),
        ('[server]\norigins = ["example.com"]', "not an origin"),
        ('[auth]\njwks_url = "https://id.example.com"', "needs issuer and audience"),
        ("[server\n", "line 1"),
    ],
)
def test_a_mistake_is_one_line_with_its_fix(write, text, message):
    write(text)
    with pytest.raises(DocshellError) as error:
        load_config()
    assert message in str(error.value)
    assert "\n" not in str(error.value)


def test_the_environment_beats_dotenv_which_beats_the_file(write, tmp_path, monkeypatch):
    write("[server]\nport = 1\npoll = 1\nhost = 'file'")
    (tmp_path / ".env").write_text("DOCSHELL_SERVER_PORT=2\nDOCSHELL_SERVER_POLL=2\n")
    monkeypatch.setenv("DOCSHELL_SERVER__PORT", "3")
    monkeypatch.setenv("DOCSHELL_SERVER_ALLOWED_HOSTS", '["docs.example.com"]')
    server = load_config().server
    assert (server.host, server.poll, server.port) == ("file", 2, 3)
    assert server.allowed_hosts == ("docs.example.com",)
    assert "DOCSHELL_SERVER_POLL" not in os.environ


def test_a_worker_sees_a_new_rule_and_refuses_a_vanished_file(write, tmp_path):
    write("")
    config = load_config(source="docs")
    write('[access]\n"/a" = ["staff"]')
    assert config.fresh().access == {"/a": ("staff",)}
    (tmp_path / "docshell.toml").unlink()
    with pytest.raises(DocshellError, match="No config"):
        config.fresh()


def test_the_secret_is_private_and_ignored_by_git(write, tmp_path):
    assert load_config().secret == load_config().secret
    assert stat.S_IMODE((tmp_path / ".docshell/secret").stat().st_mode) == 0o600
    assert (tmp_path / ".docshell/.gitignore").read_text() == "*\n"


def test_a_remote_store_needs_a_given_secret(write):
    write('[store]\nurl = "http://localhost:1"')
    with pytest.raises(DocshellError, match="DOCSHELL_SECRET"):
        _ = load_config().secret
