"""Explicit coordinates for a kernel's feature space, so that one linear method serves every kernel."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import lapack, solve_triangular
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms

from interplay.engines.core.arrays import Floats
from interplay.engines.svm.kernels import BLOCK_ROWS, Expansion, Kernel, Rows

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

    @property
    def mean_square(self) -> float:
        """The mean ‖φ(x)‖², held near the median so that one wild cell does not decide it."""
        squares = row_norms(self.matrix[:, :-1], squared=True)
        return float(min(squares.mean(), 10 * np.median(squares) or np.inf)) or 1.0

    def planes(self, weights: Floats) -> Expansion:
        """The functions w·φ(x) + b, from a column (w, b) for each."""
        w, bias = weights[:-1], weights[-1]
        if self.landmarks is None:
            return Expansion(self.kernel, w.T, np.eye(len(bias)), bias)
        return Expansion(
            self.kernel, self.landmarks, solve_triangular(self.factor, w, lower=True, trans="T"), bias
        )


def make_features(kernel: Kernel, rows: Rows) -> Features:
    """Features of prepared rows: exact up to `MAX_FEATURES` rows, beyond that spanned by a sample."""
    n_rows, n_columns = rows.shape
    if kernel.name == "linear" and n_columns <= min(n_rows, MAX_FEATURES):
        matrix = np.empty((n_rows, n_columns + 1))
        matrix[:, :-1], matrix[:, -1] = rows.toarray() if sparse.issparse(rows) else rows, 1
        return Features(kernel, matrix)
    rows = rows.astype(float)
    sample = rows[np.linspace(0, n_rows - 1, min(n_rows, MAX_FEATURES)).round().astype(int)]
    gram = kernel(sample, sample)
    gram[np.diag_indices_from(gram)] += 1e-100  # rows that are all alike still give one feature
    # Pivoting stops at the numerical rank, which in few dimensions is far below the number of rows.
    factor, pivots, rank, _ = lapack.dpstrf(gram, tol=1e-9 * gram.max(), lower=True)
    landmarks, factor = sample[pivots[:rank] - 1], np.tril(factor[:rank, :rank])
    matrix = np.ones((n_rows, rank + 1))
    for block in gen_batches(n_rows, BLOCK_ROWS):
        matrix[block, :-1] = solve_triangular(factor, kernel(rows[block], landmarks).T, lower=True).T
    return Features(kernel, matrix, landmarks, factor)
