import pytest

from tests.support.embeddings import embedding_server
from tests.support.records import MemoryRecords
from tests.support.syncing import Project


@pytest.fixture(scope="package")
def endpoint():
    with embedding_server() as server:
        yield server


@pytest.fixture
def embedder(endpoint):
    """One server for all, because each new address costs a new client. Its knobs are reset."""
    knobs = dict(vars(endpoint))
    endpoint.inputs, endpoint.failures = [], []
    yield endpoint
    vars(endpoint).update(knobs)


@pytest.fixture
def project(tmp_path, embedder):
    return Project(tmp_path, embedder, MemoryRecords())


@pytest.fixture
def on_chroma(tmp_path, embedder):
    return Project(tmp_path, embedder)
