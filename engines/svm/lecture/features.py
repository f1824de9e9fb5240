"""Explicit coordinates for a kernel's feature space, so that one linear method serves every kernel."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import lapack, solve_triangular

from interplay.engines.core.arrays import Floats
from interplay.engines.svm.solvers.kernels import Expansion, Kernel, Rows, blocks_of

MAX_FEATURES = 1500


@dataclass(frozen=True, eq=False)
class Features:
    kernel: Kernel
    matrix: Floats
    """[φ(x) 1] for each row."""
    landmarks: Rows | None = None
    """The rows whose kernel columns span the features; None where φ(x) is x."""
    factor: Floats | None = None
    """The Cholesky factor of their Gram matrix."""

    def planes(self, weights: Floats) -> Expansion:
        """The functions w·φ(x) + b, from a column (w, b) for each."""
        w, bias = weights[:-1], weights[-1]
        if self.landmarks is None:
            return Expansion(self.kernel, w.T, np.eye(len(bias)), bias)
        return Expansion(
            self.kernel, self.landmarks, solve_triangular(self.factor, w, lower=True, trans="T"), bias
        )


def is_explicit(kernel: Kernel, rows: Rows) -> bool:
    """Whether the columns themselves serve as features."""
    return kernel.name == "linear" and rows.shape[1] <= min(rows.shape[0], MAX_FEATURES)


def make_features(kernel: Kernel, rows: Rows) -> Features:
    """Features of prepared rows: exact up to `MAX_FEATURES` rows, beyond that spanned by a sample."""
    n_rows, n_columns = rows.shape
    if is_explicit(kernel, rows):
        matrix = np.empty((n_rows, n_columns + 1))
        matrix[:, :-1], matrix[:, -1] = rows.toarray() if sparse.issparse(rows) else rows, 1
        return Features(kernel, matrix)
    rows = rows.astype(float)
    sample = rows[np.linspace(0, n_rows - 1, min(n_rows, MAX_FEATURES)).round().astype(int)]
    gram = kernel.gram(sample)
    gram[np.diag_indices_from(gram)] += 1e-100  # rows that are all alike still give one feature
    # Pivoting stops at the numerical rank, which in few dimensions is far below the number of rows.
    factor, pivots, rank, _ = lapack.dpstrf(gram, tol=1e-9 * gram.max(), lower=True)
    landmarks, factor = sample[pivots[:rank] - 1], np.tril(factor[:rank, :rank])
    matrix = np.ones((n_rows, rank + 1))
    for block in blocks_of(rows):
        matrix[block, :-1] = solve_triangular(factor, kernel(rows[block], landmarks).T, lower=True).T
    return Features(kernel, matrix, landmarks, factor)
