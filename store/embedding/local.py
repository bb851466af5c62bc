"""Embeddings from an ONNX model that runs in this process."""

import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from store.embedding.condense import condense
from store.embedding.download import locate
from store.embedding.model import OnnxModel
from store.embedding.settings import DEFAULT_MODEL, EmbeddingSettings
from store.embedding.vectors import unit_rows
from store.errors import EmbeddingError

MAX_THREADS = 16
REST_SECONDS = 30.0
"""After the model fails to load, queries fail at once for this long."""


class LocalEmbedder:
    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._model: OnnxModel | None = None
        self._failure = 0.0, ""

    def documents(self, texts: Sequence[str]) -> np.ndarray:
        if not texts:
            return unit_rows([], self._settings.model)
        if self._settings.model == DEFAULT_MODEL:
            texts = [condense(text) for text in texts]
        texts = [self._settings.document_prefix + text for text in texts]
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        with (
            self._loaded(insist=True) as model,
            ThreadPoolExecutor(min(cores, MAX_THREADS), "embed", _yield_to_requests) as pool,
        ):
            return unit_rows(list(pool.map(model.embed, texts)), self._settings.model)

    def query(self, text: str) -> np.ndarray:
        with self._loaded() as model:
            vector = model.embed(self._settings.query_prefix + text)
        return unit_rows([vector], self._settings.model)[0]

    def reads(self, text: str) -> float:
        with self._loaded() as model:
            return model.reads(text)

    @contextmanager
    def _loaded(self, *, insist: bool = False) -> Iterator[OnnxModel]:
        with self._lock:
            if self._model is None:
                until, reason = self._failure
                if time.monotonic() < until and not insist:
                    raise EmbeddingError(reason)
                try:
                    with self._explained():
                        self._model = OnnxModel(*locate(self._settings), self._settings.pooling)
                except EmbeddingError as error:
                    self._failure = time.monotonic() + REST_SECONDS, str(error)
                    raise
        with self._explained():
            yield self._model

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except EmbeddingError:
            raise
        except Exception as error:  # onnxruntime and tokenizers have no base class of their own.
            reason = " ".join(str(error).split())[:200]
            raise EmbeddingError(
                f"Cannot run the embedding model {self._settings.model}: {reason}. "
                "Check that it is an ONNX export of a text encoder."
            ) from error


def _yield_to_requests() -> None:
    if sys.platform == "linux":  # Elsewhere this would slow the whole process.
        os.nice(5)
