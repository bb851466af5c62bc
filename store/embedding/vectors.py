"""The check that every vector passes before it is stored or compared."""

from collections.abc import Sequence

import numpy as np

from store.errors import EmbeddingError


def unit_rows(vectors: Sequence[np.ndarray], model: str) -> np.ndarray:
    """The vectors as a float32 matrix with rows of unit length."""
    if not vectors:
        return np.empty((0, 0), np.float32)
    if len({vector.shape for vector in vectors}) > 1 or vectors[0].ndim != 1:
        raise EmbeddingError(f"{model} returned vectors of unequal lengths. Check the model.")
    matrix = np.array(vectors, np.float64)
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise EmbeddingError(
            f"{model} returned a vector that is empty, all zeros or not finite. Check the model."
        )
    return (matrix / lengths).astype(np.float32)
