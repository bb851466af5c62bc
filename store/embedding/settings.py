"""The `[embedding]` table."""

from pydantic import BaseModel

from store.chunk import digest


class EmbeddingSettings(BaseModel, extra="forbid", frozen=True):
    model: str = "Xenova/all-MiniLM-L6-v2"
    base_url: str | None = None
    api_key_env: str | None = None
    query_prefix: str = ""
    document_prefix: str = ""

    @property
    def space(self) -> str:
        """Names the vector space: vectors of two spaces are never compared."""
        kind = "endpoint" if self.base_url else "onnx"
        return digest(kind, self.model, self.query_prefix, self.document_prefix)[:16]
