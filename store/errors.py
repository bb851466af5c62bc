"""Failures that a user can act on."""


class DocshellError(Exception):
    """Its message is one line that names the cause and the fix."""


class StoreError(DocshellError):
    """The store cannot be reached, read or written."""


class EmbeddingError(DocshellError):
    """The embedding model is unavailable, or returned vectors that cannot be used."""
