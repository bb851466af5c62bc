"""The tree: every page of one revision."""

from collections.abc import Mapping
from dataclasses import dataclass

from store.embedding.settings import EmbeddingSettings
from store.page import Page


@dataclass(frozen=True)
class Tree:
    pages: Mapping[str, Page]
    embedding: EmbeddingSettings
    """The model that embedded its chunks, and so must embed its queries."""
