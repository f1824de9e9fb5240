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
_FIRST_RIDGE = 0.03
_N_BINS = 20
_WAVE = 0.02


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
    log_evidence: float

    def relies_on(self, X: Floats, y: Floats) -> Ints:
        """The columns whose shuffling moves F by more than the noise could explain."""
        points = X[:256, self.columns]
        before, effects = self.predict(points), np.empty(len(self.columns))
        for i in range(len(effects)):
            moved = points.copy()
            moved[:, i] = np.roll(points[:, i], 1)
            effects[i] = np.mean((self.predict(moved) - before) ** 2) / 2
        return self.columns[effects * len(y) > 10 * np.mean((before - y[:256]) ** 2)]

    def refit(self, X: Floats, y: Floats, columns: Ints, gains: Floats) -> "GaussianProcess":
        """The process on other columns, starting from what this one has learnt.

        A column that it has not used starts at a scale in keeping with its gain in `Remainder.gains`.
        """
        if np.array_equal(columns, self.columns):
            return self
        scales = np.zeros(X.shape[1])
        scales[self.columns] = self.scales
        guesses = np.clip(2 * np.sqrt(np.maximum(gains, 0) / len(y)), _SWITCHED_OFF / 10, _NEW_SCALE)
        scales = np.where(scales < _SWITCHED_OFF, np.maximum(scales, guesses), scales)
        return _maximize(X, y, columns, scales[columns], self.ridge, _WARM_STEPS)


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
    value, parameters, weights = min(tried, key=lambda attempt: attempt[0])
    return GaussianProcess(
        columns, points[:n_centers], parameters[:-1], weights, bias, ridge=parameters[-1], log_evidence=-value
    )


def _binned_shares(points: Floats, values: Floats) -> Floats:
    """For each column, the share of the values' variance that lies between its bins, beyond chance."""
    centered, shares = values - values.mean(), []
    for bins in np.minimum(points.T * _N_BINS, _N_BINS - 1).astype(int):
        between = (np.bincount(bins, centered) ** 2 / np.maximum(np.bincount(bins), 1)).sum()
        shares.append(between / (centered @ centered + 1e-30) - 2.5 * _N_BINS / len(values))
    return np.array(shares)


def fit_gaussian_process(X: Floats, y: Floats) -> GaussianProcess:
    columns = screen(X, y)
    scales = np.full(len(columns), 4 / np.sqrt(len(columns)))
    smooth = _maximize(X, y, columns, scales, _FIRST_RIDGE, _COLD_STEPS)
    # A smooth start takes a fast wave for noise, and no gradient leads from there to the wave.
    residuals = y - smooth.predict(X[:, columns])
    wavy = _binned_shares(X[:, columns], residuals) * residuals.var() > _WAVE
    if not wavy.any():
        return smooth
    rough = _maximize(X, y, columns, np.where(wavy, _SCALES[1] / 2, scales / 3), _FIRST_RIDGE, _COLD_STEPS)
    return max(smooth, rough, key=lambda process: process.log_evidence)
