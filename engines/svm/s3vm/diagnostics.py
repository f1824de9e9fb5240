"""Looking at a semi-supervised fit: its error, and its rows in a plane."""

from collections.abc import Callable

import numpy as np
from sklearn.base import clone
from sklearn.cluster import kmeans_plusplus
from sklearn.decomposition import PCA
from sklearn.neighbors import KDTree

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.svm.folds import LabeledKFold
from interplay.engines.svm.s3vm.base import BaseS3VM
from interplay.engines.svm.solvers.kernels import Rows, fit_kernel
from interplay.engines.svm.targets import UNLABELED

Model = Callable[[Rows], Floats]


def hidden_error(predicted: Ints, codes: Ints, truth: Ints) -> float | None:
    """The share of wrong classes among the unlabelled rows whose class is known, if there are any."""
    hidden = (codes == UNLABELED) & (truth != UNLABELED)
    return float(np.mean(predicted[hidden] != truth[hidden])) if hidden.any() else None


def estimate_error(estimator: BaseS3VM, X: Rows, codes: Ints, truth: Ints) -> float | None:
    """The error on hidden labels, else by cross-validation; None if the labels are too few for that too."""
    model = clone(estimator).set_params(unlabeled=UNLABELED)
    if hidden_error(truth, codes, truth) is not None:
        return hidden_error(model.fit(X, codes).transduction_, codes, truth)
    n_splits = min(5, np.bincount(codes[codes != UNLABELED]).min())
    if n_splits < 2:
        return None
    # The rows of a fold lose their labels but stay, as the rows to be classified do.
    folds = LabeledKFold(n_splits, unlabeled=UNLABELED).split(X, codes)
    tests = [np.isin(np.arange(len(codes)), test) for _, test in folds]
    wrong = [
        model.fit(X, np.where(test, UNLABELED, codes)).transduction_[test] != codes[test] for test in tests
    ]
    return float(np.concatenate(wrong).mean())


def typical_rows(X: Rows, n_rows: int) -> Ints:
    """Rows that lie far from each other and near many of the rest."""
    rows = fit_kernel(X).prepare(X)
    return kmeans_plusplus(rows, min(n_rows, X.shape[0]), random_state=0, n_local_trials=20)[1]


class Plane:
    """Rows laid out in a box around the origin: two columns as they are, more by principal components."""

    def __init__(self, X: Rows, half_size: tuple[float, float]) -> None:
        kernel = fit_kernel(X)
        rows = kernel.prepare(X)
        self.is_exact = X.shape[1] == 2
        self.explained = 1.0
        """The share of the variance that the plane shows."""
        if X.shape[1] > 2 and min(X.shape) > 2 and abs(rows).max() > 0:
            pca = PCA(2, random_state=0)
            rows, self.explained = pca.fit_transform(rows), float(pca.explained_variance_ratio_.sum())
        points = np.c_[rows[:, :2], np.zeros(X.shape[0])][:, :2]
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        unit = (np.ptp(points, axis=0) / half_size).max() / 2 or 1.0
        self.points = (points - middle) / unit
        self.origin, self.unit = middle.astype(float), np.full(2, float(unit))
        """A point of the box is `origin + point * unit` in the columns, or else in the components."""
        if (n_columns := X.shape[1]) <= 2:
            scale = 1.0 if kernel.scale is None else kernel.scale
            self.origin[:n_columns] = kernel.center + middle[:n_columns] * scale
            self.unit[:n_columns] *= scale

    def to_rows(self, points: Floats) -> Floats:
        """The rows that lie at these points of an exact plane."""
        return self.origin + points * self.unit

    def surface_on(self, grid: Floats) -> Callable[[Model, Floats], Floats]:
        """From a model and its values at the rows, to its values on the grid.

        In a projection a point stands for many rows, so it gets the mean of the rows drawn near it.
        """
        if self.is_exact:
            return lambda model, values: model(self.to_rows(grid))
        distances, near = KDTree(self.points).query(grid, k=min(24, len(self.points)))
        weights = np.exp(-3 * (distances / (distances[:, -1:] + 1e-12)) ** 2)
        weights /= weights.sum(axis=1, keepdims=True)
        return lambda model, values: np.einsum("gk,gk...->g...", weights, values[near])
