"""What turns text into vectors: a local model or an endpoint."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from store.embedding.settings import EmbeddingSettings


class Embedder(Protocol):
    """Thread-safe. Vectors are float32 and of unit length. Every failure is an EmbeddingError."""

    def documents(self, texts: Sequence[str]) -> np.ndarray: ...

    def query(self, text: str) -> np.ndarray: ...

    def reads(self, text: str) -> float:
        """The share of the text, from 0 to 1, that is in a script the model knows."""


@lru_cache(maxsize=4)
def open_embedder(settings: EmbeddingSettings) -> Embedder:
    """Cheap: the model loads on first use."""
    # Imported here, as a command's modules are: most syncs embed nothing, and need neither.
    if settings.base_url:
        from store.embedding.endpoint import EndpointEmbedder

        return EndpointEmbedder(settings)
    from store.embedding.local import LocalEmbedder

    return LocalEmbedder(settings)
