from pathlib import Path

import pytest

from benchmarks.shell_reference import missing, read_tree, reference
from fsserver.shell import limits
from fsserver.shell.run import run
from fsserver.snapshot.view import View
from tests.support.snapshots import make_snapshot


@pytest.fixture(autouse=True)
def _time_to_spare(monkeypatch):
    """On a slow machine, the time limit must not come before the result that a test expects."""
    monkeypatch.setattr(limits, "SECONDS", 200.0)


@pytest.fixture(scope="session")
def texts():
    return read_tree(Path(__file__).with_name("docs"))


@pytest.fixture(scope="session")
def real(texts):
    if absent := missing():
        pytest.skip(f"needs {', '.join(absent)}")
    with reference(texts) as tools:
        yield tools


@pytest.fixture(scope="session")
def sh(texts):
    view = View(make_snapshot(texts))
    return lambda command: run(view, command)
