"""The SVM in bounded memory: dual coordinate descent on explicit features."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.compiled import kernel
from interplay.engines.svm.solvers.gram import Solution
from interplay.engines.svm.solvers.kernels import Expansion, Kernel, Rows, blocks_of
from interplay.engines.svm.solvers.nystrom import FeatureMap

_MAX_LANDMARKS = 768
_FEATURE_BYTES = 1 << 27
_MAX_PASSES = 10


@kernel
def _descend(
    entries: Floats, columns: Ints, offsets: Ints, order: Ints, signs: Floats, costs: Floats,
    coef: Floats, weights: Floats, tolerance: float,
) -> None:  # fmt: skip
    """Dual coordinate descent (Hsieh et al.) on CSR rows, which are dense if `columns` is empty.

    The last weight is the bias. Rows that rest on a bound sit out until the others have converged.
    Where classes overlap the weights keep jittering, so those of the second half of the work are averaged.
    """
    n_active, n_visits, budget = order.size, 0, _MAX_PASSES * order.size
    lag = np.zeros(weights.size)  # the weights minus their average
    while n_visits < budget:
        is_full_pass, violation, position = n_active == order.size, 0.0, 0
        while position < n_active and n_visits < budget:
            i, n_visits = order[position], n_visits + 1
            row, row_columns = entries[offsets[i] : offsets[i + 1]], columns[offsets[i] : offsets[i + 1]]
            value, curvature = weights[-1], 1.0
            for t in range(row.size):
                value += row[t] * (weights[row_columns[t]] if columns.size else weights[t])
                curvature += row[t] * row[t]
            gap, alpha = 1 - signs[i] * value, signs[i] * coef[i]
            step = signs[i] * min(max(alpha + gap / curvature, 0.0), costs[i]) - coef[i]
            if step == 0 and abs(gap) > 0.2:
                n_active -= 1
                order[position], order[n_active] = order[n_active], i
                continue
            position, violation = position + 1, max(violation, abs(step) * curvature)
            late_step = step * max(2 * n_visits / budget - 1, 0.0)
            coef[i], weights[-1], lag[-1] = coef[i] + step, weights[-1] + step, lag[-1] + late_step
            for t in range(row.size if step else 0):
                column = row_columns[t] if columns.size else t
                weights[column] += step * row[t]
                lag[column] += late_step * row[t]
        if violation < tolerance:
            if is_full_pass:
                return
            n_active = order.size
    for t in range(weights.size):
        weights[t] -= lag[t]


def most_rows(X: Rows, kernel: Kernel) -> int:
    """So many rows' features take a fixed amount of memory, and twice that of the table besides."""
    if kernel.name == "linear" and kernel.center is None:
        return X.shape[0]
    n_features = X.shape[1] if kernel.name == "linear" else _MAX_LANDMARKS
    return (_FEATURE_BYTES + 2 * X.size * X.dtype.itemsize) // (4 * n_features)


def _feature_map(guide: Expansion) -> FeatureMap:
    """The rows of a fit to a sample become the landmarks, the support vectors first."""
    if guide.kernel.name == "linear":
        return FeatureMap(guide.kernel)
    by_importance = np.argsort(-np.abs(guide.coef).sum(axis=1), kind="stable")
    landmarks = guide.rows[by_importance[:_MAX_LANDMARKS]]
    eigenvalues, eigenvectors = np.linalg.eigh(guide.kernel.gram(landmarks).astype(float))
    kept = eigenvalues > 1e-6 * eigenvalues[-1]
    whitening = eigenvectors[:, kept] / np.sqrt(eigenvalues[kept])
    return FeatureMap(guide.kernel, landmarks, whitening.astype(np.float32))


class FeatureSolver:
    """A linear SVM on the rows themselves, or for the RBF kernel on their Nyström features."""

    def __init__(self, guide: Expansion, rng: np.random.RandomState) -> None:
        self.kernel, self.rng, self.map = guide.kernel, rng, _feature_map(guide)
        self.model = self.map.planes

    def fill(self, X: Rows) -> Iterator[slice]:
        """Compute the features of X, yielding each block of rows that is ready."""
        first = self.map(self.kernel.prepare(X[:1]))
        is_sparse = sparse.issparse(first)
        self.features = self.kernel.prepare(X) if is_sparse else np.empty((X.shape[0], first.size), "f4")
        for block in blocks_of(X):
            if not is_sparse:
                self.features[block] = self.map(self.kernel.prepare(X[block]))
            yield block

    def train(self, signs: Floats, costs: Floats, start: Floats | None, tolerance: float) -> Solution:
        features: Rows = self.features
        coef = np.zeros(len(signs)) if start is None else signs * np.clip(signs * start, 0, costs)
        weights = np.append(coef.astype(np.float32) @ features, coef.sum())
        if sparse.issparse(features):
            layout = features.data, features.indices.astype(np.int32, copy=False), features.indptr.astype(int)
        else:
            layout = features.ravel(), np.empty(0, np.int32), np.arange(len(signs) + 1) * features.shape[1]
        _descend(*layout, self.rng.permutation(np.flatnonzero(costs)), signs, costs, coef, weights, tolerance)
        w, bias = weights[:-1], weights[-1]
        return Solution(coef, bias, features @ w.astype(np.float32) + bias, w)
