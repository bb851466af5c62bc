"""Similarity as seen from the middle of the view.

All of a site's vectors lean the same way, toward its subject, and so do its queries. Measuring
angles from their mean keeps what sets a chunk apart, and stops bland pages matching everything.
"""

from dataclasses import dataclass

import numpy as np

from fsserver.snapshot.index.search_index import SearchIndex
from fsserver.snapshot.layout import Layout

SAMPLE = 2048
"""Chunks, evenly spread over the view, whose mean stands for that of all."""
PRIOR = 10
"""Zero vectors counted into the mean. The true mean of a few chunks would cancel their meaning."""


@dataclass(frozen=True, eq=False)
class Similarity:
    search_index: SearchIndex
    layout: Layout
    mean: np.ndarray
    distances: np.ndarray
    """Each place's distance from the mean."""
    page_distances: np.ndarray
    """The length of the sum of each page's vectors, each taken from the mean."""

    @classmethod
    def of(cls, search_index: SearchIndex, layout: Layout, visible: np.ndarray) -> "Similarity":
        index, sizes = search_index.chunks, layout.sizes
        rows = index.rows[visible[index.pages]]
        sample = rows[:: len(rows) // SAMPLE + 1]
        mean = (index.vectors(sample).sum(axis=0) / (len(sample) + PRIOR)).astype(np.float32)
        leans, square = index.products(mean), mean @ mean
        pages = (
            search_index.norms**2 - 2 * sizes * layout.per_page(np.add, leans) + sizes**2 * square
        )
        lengths = (
            np.sqrt(np.maximum(squares, 1e-4)) for squares in (1 - 2 * leans + square, pages)
        )
        return cls(search_index, layout, mean, *lengths)

    def similarities(self, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each place and of each page with a query, as cosines."""
        query = vector - self.mean
        query /= max(float(np.linalg.norm(query)), 1e-6)
        products = self.search_index.chunks.products(query)
        products -= query @ self.mean
        pages = self.layout.per_page(np.add, products)
        return products / self.distances, pages / self.page_distances
