"""The thesis's radial network and SVR as surrogates, and how well any surrogate predicts unseen rows.

Each is a function of rows in random order, scaled to [0, 1], and their standardised target.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from scipy.special import stdtr
from sklearn.model_selection import KFold
from sklearn.svm import SVR

from interplay.engines.core.arrays import Floats
from interplay.engines.ranking.inversion import Surrogate
from interplay.engines.ranking.radial import RadialSurrogate, radial_basis
from interplay.engines.ranking.screening import screen

Trainer = Callable[[Floats, Floats], Surrogate]

_HIDDEN_UNITS = (5, 10, 20, 40)
_MAX_EPOCHS = 400
_PATIENCE = 60
_SIGNIFICANCE = 0.002
_ENOUGH_HELD_OUT = 400


def _validation_error(surrogate: RadialSurrogate, X: Floats, y: Floats) -> float:
    return float(np.mean((surrogate.predict(X[:, surrogate.columns]) - y) ** 2))


def _train_network(untrained: RadialSurrogate, X: Floats, y: Floats, n_held: int) -> RadialSurrogate:
    """Least squares on the weights and centres by L-BFGS, stopped early on the last `n_held` rows."""
    points, targets, n_units = X[:-n_held, untrained.columns], y[:-n_held], len(untrained.centers)
    best, lowest, n_worse = untrained, np.inf, 0

    def unpack(parameters: Floats) -> RadialSurrogate:
        centers = parameters[n_units + 1 :].reshape(n_units, -1)
        return replace(untrained, bias=parameters[0], weights=parameters[1 : n_units + 1], centers=centers)

    def error(parameters: Floats) -> tuple[float, Floats]:
        network = unpack(parameters)
        units = radial_basis(points, network.centers, network.sigma)
        residuals = network.bias + units @ network.weights - targets
        pulls = units * units * units * np.outer(residuals, network.weights)
        by_center = pulls.T @ points - pulls.sum(axis=0)[:, None] * network.centers
        return residuals @ residuals / 2, np.r_[residuals.sum(), residuals @ units, by_center.ravel()]

    def stop_early(intermediate_result: OptimizeResult) -> None:
        nonlocal best, lowest, n_worse
        network = unpack(intermediate_result.x.copy())
        n_worse += 1
        if (held_out := _validation_error(network, X[-n_held:], y[-n_held:])) < lowest:
            best, lowest, n_worse = network, held_out, 0
        if n_worse > _PATIENCE:
            raise StopIteration

    start = np.r_[untrained.bias, untrained.weights, untrained.centers.ravel()]
    minimize(error, start, jac=True, method="L-BFGS-B", callback=stop_early, options={"maxiter": _MAX_EPOCHS})
    return best


def fit_rbfn(X: Floats, y: Floats, sigma: float) -> RadialSurrogate:
    """The inverse-multiquadric network (3.13), its number of units chosen on a fifth of the rows."""
    columns, n_held = screen(X, y), max(2, len(y) // 5)
    networks = []
    for n_units in _HIDDEN_UNITS:
        centers = X[:n_units, columns]
        untrained = RadialSurrogate(
            columns, centers, np.ones(len(columns)), np.zeros(len(centers)), 0.0, sigma
        )
        networks.append(_train_network(untrained, X, y, n_held))
    return min(networks, key=lambda network: _validation_error(network, X[-n_held:], y[-n_held:]))


def fit_svr(X: Floats, y: Floats) -> RadialSurrogate:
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
        return float(1 - np.mean((self.actual - self.predicted) ** 2) / (self.actual.var() or 1))

    @property
    def has_signal(self) -> bool:
        """Whether the predictions follow the target more closely than chance would allow."""
        if min(np.ptp(self.actual), np.ptp(self.predicted)) < 1e-12:
            return False
        correlation, freedom = np.corrcoef(self.actual, self.predicted)[0, 1], len(self.actual) - 2
        t = correlation * np.sqrt(freedom / max(1 - correlation**2, 1e-12))
        return bool(stdtr(freedom, -t) < _SIGNIFICANCE)


def iter_held_out(train: Trainer, X: Floats, y: Floats) -> Iterator[HeldOutFit]:
    """Predict one fifth of the rows after another, until there is no doubt whether the data hold a signal."""
    predicted = np.empty(len(y))
    for training, held in KFold(5).split(X):
        surrogate = train(X[training], y[training])
        predicted[held] = surrogate.predict(X[np.ix_(held, surrogate.columns)])
        fit = HeldOutFit(y[: held[-1] + 1], predicted[: held[-1] + 1].copy())
        yield fit
        if len(fit.actual) >= (50 if fit.has_signal else _ENOUGH_HELD_OUT):
            return
