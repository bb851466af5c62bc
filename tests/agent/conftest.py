from contextlib import ExitStack

import pytest

from tests.agent.harness import running
from tests.support.models import model_server, search_then_cite


@pytest.fixture
def model():
    with model_server() as server:
        yield server


@pytest.fixture
def spare():
    with model_server() as server:
        yield server


@pytest.fixture
def start(tmp_path, model):
    """Starts the app with these tables after the scripted model's own."""
    with ExitStack() as stack:
        yield lambda toml="", streamed=False: stack.enter_context(
            running(tmp_path, model.toml + toml, streamed)
        )


@pytest.fixture(params=[False, True], ids=["plain", "streamed"])
def streamed(request):
    return request.param


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    toml = "[guardrail]\ntimeout = 60\n[agent]\ncooldown = 0\n[chat]\nquestions_per_minute = 0\n"
    with (
        model_server() as model,
        running(tmp_path_factory.mktemp("site"), model.toml + toml) as site,
    ):
        site.model = model
        yield site


@pytest.fixture
def site(shared):
    """A module's one app, put back as it was."""
    shared.publish()
    shared.streamed = False
    shared.client.cookies.clear()
    shared.model.script = search_then_cite
    shared.model.guardrail = lambda request: '{"on_topic": true}'
    shared.model.requests.clear()
    shared.model.abandoned.clear()
    return shared


@pytest.fixture
def either(site, streamed):
    site.streamed = streamed
    return site
