"""These run the default model, which is downloaded once."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from store.embedding.condense import condense
from store.embedding.download import locate
from store.embedding.embedder import open_embedder
from store.embedding.local import LocalEmbedder
from store.embedding.settings import EmbeddingSettings
from store.errors import EmbeddingError
from tests.support.site import free_port

DEFAULT = EmbeddingSettings()
TEXTS = ["Restart the server after a crash.", "Bake the bread for an hour.", "Invoices are due."]


@pytest.fixture
def folder(tmp_path):
    source, onnx = locate(DEFAULT)
    (tmp_path / "model.onnx").symlink_to(onnx)
    (tmp_path / "tokenizer.json").symlink_to(source / "tokenizer.json")
    (tmp_path / "1_Pooling").mkdir()
    return tmp_path


def local(folder, **settings):
    return LocalEmbedder(EmbeddingSettings(model=str(folder), **settings))


def without_the_hub(**env):
    code = (
        "from store.embedding.embedder import EmbeddingSettings, open_embedder\n"
        "try: print(len(open_embedder(EmbeddingSettings()).query('a')))\n"
        "except Exception as error: print(repr(error))"
    )
    env = {**os.environ, "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", **env}
    return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)


def test_a_query_is_nearest_to_the_text_that_means_the_same():
    embedder = open_embedder(DEFAULT)
    vectors = embedder.documents(TEXTS)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    assert (vectors @ embedder.query("oven recipe")).argmax() == 1


def test_a_vector_does_not_depend_on_its_neighbours():
    embedder = open_embedder(DEFAULT)
    together = embedder.documents([*TEXTS, "word " * 50, "", "---"])
    assert np.array_equal(together[0], embedder.documents(TEXTS[:1])[0])


def test_text_beyond_the_window_is_embedded_too(folder):
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 16}')
    embedder, start = local(folder), "Restart the server after a crash. " * 3
    vectors = embedder.documents([start + TEXTS[2], start + TEXTS[1]])
    assert np.diff(vectors @ embedder.query("baking bread"))[0] > 0.1


@pytest.mark.parametrize(
    ("config", "pooling"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, "cls"),
        ({"pooling_mode": "lasttoken"}, "last"),
    ],
)
def test_a_model_is_pooled_its_own_way(folder, config, pooling):
    mean = local(folder).query("a cat")
    (folder / "1_Pooling/config.json").write_text(json.dumps(config))
    own = local(folder).query("a cat")
    assert np.array_equal(own, local(folder, pooling=pooling).query("a cat"))
    assert own @ mean < 0.95


def test_prefixes_are_put_before_the_text(folder):
    prefixed = local(folder, query_prefix="query: ", document_prefix="passage: ")
    bare = local(folder).documents(["query: a cat", "passage: a cat"])
    assert np.array_equal([prefixed.query("a cat"), prefixed.documents(["a cat"])[0]], bare)


@pytest.mark.parametrize(
    ("text", "share"),
    [("déjà vu", 1), ("梅雨とは何か", 0), ("서버 설정", 0), ("настройка", 0), ("設定 server", 0.5)],
)
def test_the_default_model_reads_latin_script_alone(text, share):
    assert open_embedder(DEFAULT).reads(text) == share


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.onnx", None, "needs tokenizer.json and onnx/model.onnx or model.onnx"),
        ("model.onnx", "version https://git-lfs", "Cannot run"),
        ("tokenizer.json", "{", "Cannot run"),
        ("1_Pooling/config.json", '{"pooling_mode_max_tokens": true}', "pools by max_tokens"),
    ],
)
def test_a_broken_folder_is_explained_in_one_line(folder, name, content, message):
    (folder / name).unlink(missing_ok=True)
    if content:
        (folder / name).write_text(content)
    with pytest.raises(EmbeddingError, match=message) as raised:
        local(folder).query("a")
    assert "\n" not in str(raised.value)


def test_a_missing_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(EmbeddingError, match="No embedding model at"):
        local(tmp_path / "gone").documents(["a"])


def test_a_downloaded_model_needs_no_network():
    locate(DEFAULT)
    assert without_the_hub().stdout == "384\n"


def test_a_model_that_cannot_be_downloaded_is_one_line(tmp_path):
    result = without_the_hub(HF_HUB_CACHE=str(tmp_path))
    assert result.stdout.startswith("EmbeddingError('Cannot download the embedding model Xenova/")
    assert result.stderr == ""


def test_condensing_keeps_every_word_and_each_phrase_once():
    text = "| a.b | It's `ok` |\n|---|---|\nlog line 1\nlog line 2 サーバー"
    assert condense(text) == "a b it's ok log line 1 2 サーバー"
