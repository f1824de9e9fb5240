"""The default surrogate: a sparse Gaussian process with one length scale per feature.

The first rows serve as centres. The scales and the noise maximise the evidence, by its exact gradient.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dger
from scipy.linalg.lapack import dpotrf, dtrtri

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.ranking.radial import RadialSurrogate, radial_basis
from interplay.engines.ranking.screening import screen

_N_CENTERS = 64
_JITTER = 1e-7
_SPARSITY = 1.0
_SCALES = (1e-4, 12.0)
_RIDGES = (1e-6, 1e3)
_NEW_SCALE = 1.25
_SWITCHED_OFF = 0.02
_COLD_STEPS = 20
_WARM_STEPS = 6
_STEP = 0.3


def _inverse_root(matrix: Floats, shift: float) -> Floats:
    """The triangular R for which RᵀR is the inverse of matrix + shift·I."""
    factor = dpotrf(matrix + shift * np.eye(len(matrix)), lower=True)[0]
    return dtrtri(factor, lower=True)[0]


def evidence(parameters: Floats, X: Floats, y: Floats, n_centers: int) -> tuple[float, Floats, Floats]:
    """The negative log evidence at (scales…, ridge), its gradient by their logarithms, and the weights."""
    scales, ridge = parameters[:-1], parameters[-1]
    n_rows, centers = len(y), X[:n_centers]
    features = radial_basis(X * scales, centers * scales)
    whiten = _inverse_root(features[:n_centers], _JITTER)
    white = features @ whiten.T
    root = _inverse_root(white.T @ white, ridge)
    projected = root @ (y @ white)
    coefficients = projected @ root
    noise = (y @ y - projected @ projected) / n_rows + 1e-14
    value = (n_rows * np.log(noise) - n_centers * np.log(ridge)) / 2 - np.log(root.diagonal()).sum()

    weights = coefficients @ whiten
    covariance = root.T @ root
    by_prior = ridge * (covariance + np.outer(coefficients, coefficients / noise)) - np.eye(n_centers)
    slopes = white @ (covariance @ whiten)
    slopes = dger(1 / noise, weights, white @ coefficients - y, a=slopes.T, overwrite_a=True).T
    slopes[:n_centers] += whiten.T @ by_prior @ whiten / 2
    slopes *= features
    by_square = slopes.sum(axis=1) @ X**2 + slopes.sum(axis=0) @ centers**2
    by_square -= 2 * np.einsum("ij,ij->j", X, slopes @ centers)
    gradient = np.append(scales * (_SPARSITY - 2 * scales * by_square), by_prior.trace() / 2)
    return value + _SPARSITY * scales.sum(), gradient, weights


@dataclass(frozen=True, eq=False, kw_only=True)
class GaussianProcess(RadialSurrogate):
    ridge: float
    """The variance of the noise over that of the signal."""

    def relies_on(self, X: Floats, y: Floats) -> Ints:
        """The columns whose shuffling moves F by more than the noise could explain."""
        points = X[:256, self.columns]
        before, effects = self.predict(points), np.empty(len(self.columns))
        for i in range(len(effects)):
            moved = points.copy()
            moved[:, i] = np.roll(points[:, i], 1)
            effects[i] = np.mean((self.predict(moved) - before) ** 2) / 2
        return self.columns[effects * len(y) > 10 * np.mean((before - y[:256]) ** 2)]

    def refit(self, X: Floats, y: Floats, columns: Ints) -> "GaussianProcess":
        """The same process on other columns, starting from what this one has learnt."""
        if np.array_equal(columns, self.columns):
            return self
        known = dict(zip(self.columns, self.scales, strict=True))
        scales = np.array([known.get(column, _NEW_SCALE) for column in columns])
        return _maximize(
            X, y, columns, np.where(scales < _SWITCHED_OFF, _NEW_SCALE, scales), self.ridge, _WARM_STEPS
        )


def _maximize(
    X: Floats, y: Floats, columns: Ints, scales: Floats, ridge: float, n_steps: int
) -> GaussianProcess:
    """Rprop on the logarithms: it follows the gradient's signs, so strong and weak features move alike."""
    points, n_centers, bias = X[:, columns], min(_N_CENTERS, len(y)), y.mean()
    parameters = np.append(scales, ridge)
    lowest, highest = np.array([_SCALES] * len(columns) + [_RIDGES]).T
    reach = np.append(np.ones(len(columns)), 3.0)
    steps, last, tried = _STEP * reach, np.zeros(len(parameters)), []
    for _ in range(n_steps):
        value, gradient, weights = evidence(parameters, points, y - bias, n_centers)
        tried.append((value, parameters, weights))
        turn = np.sign(gradient) * last
        steps = np.minimum(steps * np.choose(turn.astype(int) + 1, [0.5, 1.0, 1.2]), reach)
        last = np.sign(gradient) * (turn >= 0)
        parameters = np.clip(parameters * np.exp(-steps * last), lowest, highest)
    _, parameters, weights = min(tried, key=lambda attempt: attempt[0])
    return GaussianProcess(columns, points[:n_centers], parameters[:-1], weights, bias, ridge=parameters[-1])


def fit_gaussian_process(X: Floats, y: Floats) -> GaussianProcess:
    columns = screen(X, y)
    return _maximize(X, y, columns, np.full(len(columns), 4 / np.sqrt(len(columns))), 0.03, _COLD_STEPS)
