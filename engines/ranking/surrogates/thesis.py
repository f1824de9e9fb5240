"""The thesis's radial network, and support vector regression, as surrogates."""

from operator import itemgetter

import numpy as np
from scipy.optimize import minimize
from sklearn.svm import SVR

from interplay.engines.core.arrays import Floats
from interplay.engines.ranking.columns import Cube
from interplay.engines.ranking.surrogates.radial import RadialSurrogate, radial_basis
from interplay.engines.ranking.surrogates.screening import screen

_HIDDEN_UNITS = (20, 40, 80)
_MAX_EPOCHS = 200
_PATIENCE = 40
_SPREAD = 3.0  # a centre that starts on a row would memorise it
_RIDGE = 1e-3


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
        weights = np.linalg.solve(design.T @ design + _RIDGE * np.eye(len(centers)), design.T @ targets)
        bias = targets.mean(axis=0) - means @ weights
        residuals, held_out = np.split(bias + units @ weights - y, [n_training])
        tried.append((np.mean(held_out**2), centers, weights, bias))
        pulls = (
            units[:n_training]
            * units[:n_training] ** 2
            * np.inner(residuals.reshape(n_training, -1), weights.reshape(len(weights), -1))
        )
        gradient = pulls.T @ points - pulls.sum(axis=0)[:, None] * centers
        return ((residuals**2).sum() + _RIDGE * (weights**2).sum()) / 2, gradient.ravel()

    def stop_early(_centers: Floats) -> None:
        if len(tried) - np.argmin([attempt[0] for attempt in tried]) > _PATIENCE:
            raise StopIteration

    start = 0.5 + _SPREAD * (X[:n_units] - 0.5)
    limit = {"maxfun": _MAX_EPOCHS}
    minimize(error, start.ravel(), jac=True, method="L-BFGS-B", callback=stop_early, options=limit)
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
    points, outputs = X[:, columns], y.reshape(len(y), -1)
    weights, biases = np.zeros(outputs.shape), np.zeros(outputs.shape[1])
    for k, output in enumerate(outputs.T):
        svr = SVR(C=10, gamma=gamma).fit(points, output)
        weights[svr.support_, k], biases[k] = svr.dual_coef_[0], svr.intercept_[0]
    support, scales = weights.any(axis=1), np.full(len(columns), np.sqrt(gamma))
    machine = RadialSurrogate(columns, points[support], scales, weights[support], biases)
    return machine if y.ndim > 1 else machine.of_class(0)
