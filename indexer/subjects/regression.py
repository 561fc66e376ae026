"""Ridge regression from the concepts that a document mentions to its subjects.

Unlike a vote, it sees that many similar examples say the same thing once.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from features.kernels import Column, Floats

# Its time and memory grow with the square of this.
MOST_EXAMPLES = 1000
PENALTY = 0.7


def mention_vectors(cells: Column, scores: Floats, shape: tuple[int, int]) -> Any:
    """A unit vector for each document, from the scores of the concepts that it mentions."""
    document, concept = np.divmod(cells[scores > 0], shape[1])
    shares = scores[scores > 0] / np.bincount(document, scores[scores > 0])[document]
    return csr_array((np.sqrt(shares).astype(np.float32), (document, concept)), shape)


@dataclass(frozen=True, eq=False)
class Regression:
    """In its dual form, in which a document is a weighted sum of the first examples."""

    vectors: Any
    inverse: Floats

    @classmethod
    def of(cls, vectors: Any) -> Self:
        vectors = vectors[:MOST_EXAMPLES]
        products = (vectors @ vectors.T).toarray() + PENALTY * np.eye(vectors.shape[0])
        return cls(vectors, np.linalg.inv(products).astype(np.float32))

    def weights(self, vectors: Any, own_rows: Column | None) -> Column:
        """Each example's weight for each document. One that is an example is left out of them."""
        # A sparse product gives a document the same sums in any batch, which BLAS does not.
        weights: Column = (vectors @ self.vectors.T).sorted_indices() @ self.inverse
        if own_rows is not None:
            document = np.flatnonzero(own_rows < len(self.inverse))
            own = own_rows[document]
            weights[document] = -self.inverse[own] / self.inverse[own, own, None]
            weights[document, own] = 0
        return weights
