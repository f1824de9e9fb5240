"""The features on which the lecture's SVMs lay their planes."""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from interplay.engines.core.arrays import Floats
from interplay.engines.svm.solvers.kernels import Kernel, Rows, blocks_of
from interplay.engines.svm.solvers.nystrom import FeatureMap

MAX_FEATURES = 1500


def is_explicit(kernel: Kernel, rows: Rows) -> bool:
    """Whether the columns themselves serve as features."""
    return kernel.name == "linear" and rows.shape[1] <= min(rows.shape[0], MAX_FEATURES)


def make_features(kernel: Kernel, rows: Rows) -> tuple[FeatureMap, Floats]:
    """φ, and [φ(x) 1] for each prepared row. Beyond `MAX_FEATURES` rows, a sample spans the features."""
    n_rows, n_columns = rows.shape
    if is_explicit(kernel, rows):
        matrix = np.empty((n_rows, n_columns + 1))
        matrix[:, :-1], matrix[:, -1] = rows.toarray() if sparse.issparse(rows) else rows, 1
        return FeatureMap(kernel), matrix
    rows = rows.astype(float)
    sample = rows[np.linspace(0, n_rows - 1, min(n_rows, MAX_FEATURES)).round().astype(int)]
    gram = kernel.gram(sample)
    gram[np.diag_indices_from(gram)] += 1e-100  # rows that are all alike still give one feature
    # Pivoting stops at the numerical rank, which in few dimensions is far below the number of rows.
    factor, pivots, rank, _ = lapack.dpstrf(gram, tol=1e-9 * gram.max(), lower=True)
    whitening = lapack.dtrtri(np.tril(factor[:rank, :rank]), lower=True)[0].T
    phi, matrix = FeatureMap(kernel, sample[pivots[:rank] - 1], whitening), np.ones((n_rows, rank + 1))
    for block in blocks_of(rows):
        matrix[block, :-1] = phi(rows[block])
    return phi, matrix
