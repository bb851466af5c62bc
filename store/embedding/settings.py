"""The `[embedding]` table."""

import re
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from store.chunk import digest

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
URL = re.compile(r"https?://([^\s/]*@)?([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?([/?]\S*)?")

Pooling = Literal["mean", "cls", "last"]


class EmbeddingSettings(BaseModel, extra="forbid", frozen=True):
    model: str = Field(default=DEFAULT_MODEL, min_length=1)
    """A Hugging Face repository, a folder, or the endpoint's name for the model."""
    base_url: str | None = None
    """An OpenAI-compatible endpoint, in place of a local model."""
    api_key_env: str | None = None
    """The variable with the endpoint's key. No other key is ever sent."""
    query_prefix: str = ""
    """Put before each query. E5 and Ruri need one, which the model's card gives."""
    document_prefix: str = ""
    """Put before each passage."""
    file: str | None = None
    """A local model's ONNX file. Unset, `onnx/model.onnx` or else `model.onnx`. `tokenizer.json`
    must be at the top of the folder."""
    pooling: Pooling | None = None
    """Unset, the model's own, or else "mean". Set it if an export lacks `1_Pooling/config.json` and
    is not mean-pooled, as with BGE."""

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.base_url is None:
            if self.api_key_env:
                raise ValueError("api_key_env is for an endpoint: set base_url too")
        elif not URL.fullmatch(self.base_url):
            raise ValueError("base_url must look like http://localhost:11434/v1")
        elif self.file or self.pooling:
            raise ValueError("file and pooling are for a local model: remove them or base_url")
        return self

    @property
    def space(self) -> str:
        """Names the vector space: vectors of two spaces are never compared."""
        kind = "endpoint" if self.base_url else f"onnx {self.file} {self.pooling}"
        return digest(kind, self.model, self.query_prefix, self.document_prefix)[:16]
