import pytest

from tests.support.embeddings import embedding_server
from tests.support.records import MemoryRecords
from tests.support.syncing import Project


@pytest.fixture
def embedder():
    with embedding_server() as server:
        yield server


@pytest.fixture
def project(tmp_path, embedder):
    return Project(tmp_path, embedder, MemoryRecords())


@pytest.fixture
def on_chroma(tmp_path, embedder):
    return Project(tmp_path, embedder)
