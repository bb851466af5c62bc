import json

import pytest
from typer.testing import CliRunner

from docshell.cli.commands.eval import app
from docshell.config.loading import load_config
from ingest.sync import Syncer
from store.errors import DocshellError
from tests.evals.langsmith_server import langsmith_server
from tests.support.embeddings import embedding_server
from tests.support.models import model_server
from tests.support.site import configure

PAGES = {
    "keys.md": "# Keys\n\nRotate signing keys monthly.\n",
    "guide/backups.md": "# Backups\n\nBackups run nightly at two.\n",
    "guide/ports.md": "# Ports\n\nThe server listens on port 8080.\n",
    "internal/pay.md": "# Pay\n\nSalaries arrive on Fridays.\n",
}


class Docs:
    """A synced site, and `docshell eval` on it in this process."""

    def __init__(self, folder, embedder, model):
        self.folder, self.embedder, self.model = folder, embedder, model
        self.config = folder / "docshell.toml"

    def write(self, questions):
        file = self.folder / "questions.jsonl"
        file.write_text("".join(json.dumps(one) + "\n" for one in questions))
        return file

    def eval(self, command, questions, *options):
        arguments = [command, self.write(questions), "--config", self.config, *options]
        result = CliRunner().invoke(app, list(map(str, arguments)), env={"TQDM_DISABLE": "1"})
        if result.exception and not isinstance(result.exception, DocshellError):
            raise result.exception
        return result

    def json(self, *arguments):
        result = self.eval(*arguments, "--json")
        assert result.exception is None
        return json.loads(result.stdout)


@pytest.fixture(scope="package")
def synced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with embedding_server() as embedder, model_server() as model:
        configure(folder, PAGES, embedder, f'[access]\n"/internal" = ["staff"]\n{model.toml}')
        config = load_config(folder / "docshell.toml")
        Syncer(config.data, lambda: config).run()
        yield Docs(folder, embedder, model)


@pytest.fixture
def docs(synced):
    script, guardrail = synced.model.script, synced.model.guardrail
    yield synced
    synced.model.script, synced.model.guardrail = script, guardrail
    synced.model.requests.clear()
    synced.embedder.before = lambda texts: None


@pytest.fixture
def langsmith(monkeypatch):
    """Its address is set and tracing is asked for, but there is no key yet."""
    with langsmith_server() as server:
        monkeypatch.setenv("LANGSMITH_ENDPOINT", server.url)
        monkeypatch.setenv("LANGSMITH_TRACING", "true")
        yield server
