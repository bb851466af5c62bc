import threading
from contextlib import suppress

import numpy as np
import pytest
from pydantic import ValidationError

from store.embedding import endpoint
from store.embedding.endpoint import EndpointEmbedder
from store.embedding.settings import EmbeddingSettings
from store.errors import EmbeddingError
from tests.support.embeddings import embed, embedding_server
from tests.support.site import eventually, free_port

TEXTS = [f"text {n}" for n in range(300)]


@pytest.fixture
def server():
    with embedding_server() as server:
        yield server


def embedder(server, **settings):
    return EndpointEmbedder(server.settings.model_copy(update=settings))


def test_vectors_come_back_in_order_and_at_unit_length(server):
    server.after = lambda vectors: [vector * 7 for vector in vectors]
    vectors = embedder(server).documents(TEXTS)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, [embed(text) for text in TEXTS], atol=1e-6)


def test_lists_of_numbers_in_any_order_are_understood(server):
    data = [{"index": 1, "embedding": [0, 2]}, {"index": 0, "embedding": [3.0, 0]}]
    server.answer = lambda body: (200, {"data": data})
    assert embedder(server).documents(["a", "b"]).tolist() == [[1, 0], [0, 1]]


def test_queries_and_documents_get_their_own_prefixes(server):
    prefixed = embedder(server, query_prefix="query: ", document_prefix="passage: ")
    prefixed.documents(["a"])
    prefixed.query("b")
    assert server.inputs == ["passage: a", "query: b"]


def test_only_the_named_key_is_sent(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-this-endpoint")
    monkeypatch.setenv("OUR_KEY", "secret")
    embedder(server).query("a")
    embedder(server, api_key_env="OUR_KEY").query("a")
    assert server.keys == [None, "Bearer secret"]
    with pytest.raises(EmbeddingError, match="Set NO_SUCH_KEY"):
        embedder(server, api_key_env="NO_SUCH_KEY").query("a")


def test_rate_limits_and_passing_faults_are_retried(server):
    server.failures = [503, 429, 429, 429, 429]
    assert embedder(server).documents(["a"]).shape == (1, 384)


@pytest.mark.parametrize(("status", "requests"), [(500, 4), (401, 1), (404, 1), (400, 1)])
def test_a_lasting_failure_is_one_line_with_its_status(server, status, requests):
    server.status = status
    with pytest.raises(EmbeddingError, match=rf"^[^\n]*{status}[^\n]*$"):
        embedder(server).documents(["a"])
    assert len(server.keys) == requests


@pytest.mark.parametrize("status", [400, 413, 422, 500])
def test_a_batch_that_is_too_large_is_halved_and_the_size_remembered(server, status):
    server.before = lambda texts: status if len(texts) > 10 else None
    fitted = embedder(server)
    np.testing.assert_allclose(fitted.documents(TEXTS[:40])[37], embed(TEXTS[37]), atol=1e-6)
    server.keys.clear()
    fitted.documents(TEXTS[:40])
    assert len(server.keys) == 4


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda vectors: vectors[1:], "1 vectors for 2 texts"),
        (lambda vectors: [vectors[0], vectors[1][:5]], "unequal"),
        (lambda vectors: [vectors[0], vectors[1] * 0], "zeros"),
        (lambda vectors: [vectors[0], vectors[1] * np.nan], "not finite"),
        (lambda vectors: [[], []], "empty"),
    ],
)
def test_bad_vectors_are_refused(server, spoil, message):
    server.after = spoil
    with pytest.raises(EmbeddingError, match=message):
        embedder(server).documents(["a", "b"])


@pytest.mark.parametrize("reply", [[], {}, {"data": [{"embedding": [["x"]]}]}, {"data": [1]}])
def test_a_reply_of_another_shape_is_refused(server, reply):
    server.answer = lambda body: (200, reply)
    with pytest.raises(EmbeddingError, match="did not answer with embeddings"):
        embedder(server).query("a")


def test_an_endpoint_that_hangs_is_left_alone_for_a_while(server, monkeypatch):
    monkeypatch.setattr(endpoint, "QUERY_SECONDS", 0.2)
    release = threading.Event()
    server.before = lambda texts: release.wait(30) and None
    hanging = embedder(server)
    with pytest.raises(EmbeddingError, match="Timeout"):
        hanging.query("a")
    with pytest.raises(EmbeddingError, match="a moment ago"):
        hanging.query("a")
    release.set()


def test_a_model_that_is_slow_to_load_is_waited_for_and_then_used(server, monkeypatch):
    monkeypatch.setattr(endpoint, "QUERY_SECONDS", 0.2)
    monkeypatch.setattr(endpoint, "REST_SECONDS", 999)
    loaded = threading.Event()
    server.before = lambda texts: loaded.wait(30) and None
    slow = embedder(server)
    with pytest.raises(EmbeddingError, match="loading"):
        slow.query("a")
    monkeypatch.setattr(endpoint, "QUERY_SECONDS", 30)
    loaded.set()

    def answers():
        with suppress(EmbeddingError):
            return slow.query("a").any()

    # Only the reply to the first request can end the rest, so that was never hung up on.
    eventually(answers)


def test_errors_show_no_credentials():
    url = f"http://user:hunter2@127.0.0.1:{free_port()}/v1?key=hunter2"
    with pytest.raises(EmbeddingError, match="cannot be reached") as raised:
        EndpointEmbedder(EmbeddingSettings(model="m", base_url=url)).query("a")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "settings",
    [
        {"base_url": "localhost:11434", "model": "m"},
        {"base_url": "http://localhost:port/v1", "model": "m"},
        {"base_url": "http://localhost/v1", "model": "m", "pooling": "cls"},
        {"api_key_env": "KEY"},
    ],
)
def test_settings_that_cannot_work_are_refused(settings):
    with pytest.raises(ValidationError):
        EmbeddingSettings(**settings)
