"""The thesis's radial network and SVR as surrogates, and how well any surrogate predicts unseen rows.

Each is a function of rows in random order, scaled to [0, 1], and their standardised target.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import stdtr
from sklearn.model_selection import KFold
from sklearn.svm import SVR

from interplay.engines.core.arrays import Floats
from interplay.engines.ranking.columns import Cube, standardize
from interplay.engines.ranking.inversion import Surrogate
from interplay.engines.ranking.radial import RadialSurrogate, radial_basis
from interplay.engines.ranking.screening import screen

Trainer = Callable[[Any, Floats], Surrogate]

_HIDDEN_UNITS = (20, 40, 80)
_MAX_EPOCHS = 200
_PATIENCE = 40
_SPREAD = 3.0  # a centre that starts on a row would memorise it
_RIDGE = 1e-3
_SIGNIFICANCE = 0.002
_ENOUGH_HELD_OUT = 400


def _train_network(X: Floats, y: Floats, n_units: int, sigma: float) -> tuple[float, Floats, Floats, float]:
    """The lowest error met on the last fifth of the rows, with its centres, weights and bias.

    L-BFGS moves the centres; the weights are solved for at each step, which takes far fewer steps.
    """
    n_training = len(y) - max(2, len(y) // 5)
    points, targets = X[:n_training], y[:n_training]
    tried = []

    def error(flat: Floats) -> tuple[float, Floats]:
        centers = flat.reshape(-1, X.shape[1]).copy()
        units = radial_basis(X, centers, sigma)
        means = units[:n_training].mean(axis=0)
        design = units[:n_training] - means
        weights = np.linalg.solve(design.T @ design + _RIDGE * np.eye(len(centers)), targets @ design)
        bias = targets.mean() - means @ weights
        residuals, held_out = np.split(bias + units @ weights - y, [n_training])
        tried.append((np.mean(held_out**2), centers, weights, bias))
        pulls = units[:n_training] * units[:n_training] ** 2 * np.outer(residuals, weights)
        gradient = pulls.T @ points - pulls.sum(axis=0)[:, None] * centers
        return (residuals @ residuals + _RIDGE * weights @ weights) / 2, gradient.ravel()

    def stop_early(_centers: Floats) -> None:
        if len(tried) - np.argmin([attempt[0] for attempt in tried]) > _PATIENCE:
            raise StopIteration

    start = 0.5 + _SPREAD * (X[:n_units] - 0.5)
    minimize(
        error,
        start.ravel(),
        jac=True,
        method="L-BFGS-B",
        callback=stop_early,
        options={"maxfun": _MAX_EPOCHS},
    )
    return min(tried, key=itemgetter(0))


def fit_rbfn(X: Cube, y: Floats, sigma: float) -> RadialSurrogate:
    """The inverse-multiquadric network (3.13), stopped early and sized on a fifth of the rows."""
    columns = screen(X, y)
    networks = (_train_network(X[:, columns], y, n_units, sigma) for n_units in _HIDDEN_UNITS)
    _, centers, weights, bias = min(networks, key=itemgetter(0))
    return RadialSurrogate(columns, centers, np.ones(len(columns)), weights, bias, sigma)


def fit_svr(X: Cube, y: Floats) -> RadialSurrogate:
    """Support vector regression with one Gaussian width for all features."""
    columns = screen(X, y)
    gamma = 0.5 / (X[:, columns].var(axis=0).sum() or 1)
    svr = SVR(C=10, gamma=gamma).fit(X[:, columns], y)
    scales = np.full(len(columns), np.sqrt(gamma))
    return RadialSurrogate(columns, svr.support_vectors_, scales, svr.dual_coef_[0], svr.intercept_[0])


@dataclass(frozen=True, eq=False)
class HeldOutFit:
    """A surrogate's predictions for rows that took no part in its training."""

    actual: Floats
    predicted: Floats

    @property
    def r2(self) -> float:
        return float(1 - np.mean(((self.actual - self.predicted) / standardize(self.actual)[2]) ** 2))

    @property
    def has_signal(self) -> bool:
        """Whether the predictions beat the mean, and follow the target more closely than chance would."""
        if self.r2 <= 0 or min(np.ptp(self.actual), np.ptp(self.predicted)) == 0:
            return False
        correlation = np.mean(standardize(self.actual)[0] * standardize(self.predicted)[0])
        freedom = len(self.actual) - 2
        t = correlation * np.sqrt(freedom / max(1 - correlation**2, 1e-12))
        return bool(stdtr(freedom, -t) < _SIGNIFICANCE)


def iter_held_out(train: Trainer, X: Cube, y: Floats) -> Iterator[tuple[HeldOutFit, Surrogate]]:
    """Predict one fifth of the rows after another, until there is no doubt whether the data hold a signal."""
    predicted = np.empty(len(y))
    for training, held in KFold(5).split(y):
        surrogate = train(X[training], y[training])
        points = X[:, surrogate.columns]
        # Inversions stay within the data's box, so the test does too: one wild guess beyond would decide it.
        box = points[training].min(axis=0), points[training].max(axis=0)
        predicted[held] = surrogate.predict(points[held].clip(*box))
        fit = HeldOutFit(y[: held[-1] + 1], predicted[: held[-1] + 1].copy())
        yield fit, surrogate
        # The closer the fit, the fewer rows it takes to measure it.
        if len(fit.actual) >= (np.clip(200 * (1 - fit.r2), 20, 100) if fit.has_signal else _ENOUGH_HELD_OUT):
            return
