"""The compiled solver of (3.8): successive linear programming within move limits.

With z eliminated and both F and the concave cost linearised, a step is a continuous knapsack: bring every
feature home as far as its limit allows, then buy the missing output from the cheapest features first.
"""

from typing import NamedTuple

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.compiled import exp, kernel
from interplay.engines.ranking.inversion import PENALTY, Pairs
from interplay.engines.ranking.radial import RadialSurrogate

_MAX_STEPS = 60
_FIRST_LIMIT = 0.5
_SMALL_STEP = 5e-3
_SMALL_CURVATURE_ERROR = 5e-7


class _Slice(NamedTuple):
    """F along the free features of one pair, in units of their widths, with the origin at 0."""

    centers: Floats  # one row a feature
    squared_scales: Floats
    held: Floats  # what the other features add to each squared distance
    weights: Floats
    squared_sigma: float  # 0 for Gaussians


@kernel
def _evaluate(surface: _Slice, x: Floats, gradient: Floats, work: Floats) -> float:
    """F(x) without its bias; writes the gradient."""
    centers, squared_scales, held, weights, squared_sigma = surface
    for k in range(work.size):
        work[k] = held[k]
    for i in range(x.size):
        scale, position = squared_scales[i], x[i]
        for k in range(work.size):
            work[k] += scale * (position - centers[i, k]) * (position - centers[i, k])
    value = 0.0
    if squared_sigma > 0:
        for k in range(work.size):
            inverse = 1 / np.sqrt(work[k] + squared_sigma)
            value += weights[k] * inverse
            work[k] = -weights[k] * inverse * inverse * inverse
    else:
        for k in range(work.size):
            term = weights[k] * exp(-work[k])
            value += term
            work[k] = -2 * term
    for i in range(x.size):
        slope, position = 0.0, x[i]
        for k in range(work.size):
            slope += work[k] * (position - centers[i, k])
        gradient[i] = squared_scales[i] * slope
    return value


@kernel
def _knapsack(
    x: Floats, gradient: Floats, residual: float, low: Floats, high: Floats, alpha: float,
    yields: Floats, proposal: Floats,
) -> float:  # fmt: skip
    """Write the minimum of the linearised problem within [low, high]; return the residual it predicts."""
    for i in range(x.size):
        proposal[i] = min(max(0.0, low[i]), high[i])
        residual += gradient[i] * (proposal[i] - x[i])
        yields[i] = abs(gradient[i]) * exp(alpha * abs(x[i])) / alpha
    for _ in range(x.size):
        best = 0
        for i in range(x.size):
            if yields[i] > yields[best]:
                best = i
        # The penalty's slope C·|residual| pays for no more than this.
        wanted = abs(residual) - 1 / (PENALTY * yields[best])
        if not wanted > 0:
            break
        unbounded = proposal[best] - np.copysign(wanted, residual) / gradient[best]
        bounded = min(max(unbounded, low[best]), high[best])
        residual += gradient[best] * (bounded - proposal[best])
        proposal[best], yields[best] = bounded, 0.0
        if bounded == unbounded:
            break
    return residual


@kernel
def _descend(
    surface: _Slice, target: float, lower: Floats, upper: Floats, alpha: float, x: Floats,
    vectors: Floats, work: Floats,
) -> float:  # fmt: skip
    """Move x to a local minimum and return its objective. A move limit halves when its feature turns back."""
    gradient, limits, last, low = vectors[0], vectors[1], vectors[2], vectors[3]
    high, yields, proposal = vectors[4], vectors[5], vectors[6]
    for i in range(x.size):
        limits[i], last[i] = _FIRST_LIMIT, 0.0
    for _ in range(_MAX_STEPS):
        residual = _evaluate(surface, x, gradient, work) - target
        for i in range(x.size):
            low[i], high[i] = max(lower[i], x[i] - limits[i]), min(upper[i], x[i] + limits[i])
        predicted = _knapsack(x, gradient, residual, low, high, alpha, yields, proposal)
        longest = 0.0
        for i in range(x.size):
            step = proposal[i] - x[i]
            if step * last[i] < 0:
                limits[i] *= 0.5
            elif step * last[i] > 0:
                limits[i] = min(1.2 * limits[i], _FIRST_LIMIT)
            x[i], last[i], longest = proposal[i], step, max(longest, abs(step))
        if longest < _SMALL_STEP and longest * abs(predicted - residual) < _SMALL_CURVATURE_ERROR:
            residual = predicted
            break
    cost = PENALTY / 2 * residual * residual
    for i in range(x.size):
        cost += 1 - exp(-alpha * abs(x[i]))
    return cost


@kernel
def _prune(
    surface: _Slice, target: float, lower: Floats, upper: Floats, alpha: float, best: Floats, lowest: float,
    trial: Floats, vectors: Floats, work: Floats,
) -> None:  # fmt: skip
    """Hold each changed feature at home in turn, and keep a cheaper minimum.

    The knapsack takes a second feature as soon as the first meets its move limit, and may never let it go.
    """
    for held in range(best.size):
        if best[held] == 0:
            continue
        for i in range(best.size):
            trial[i] = best[i]
        low, high = lower[held], upper[held]
        trial[held] = lower[held] = upper[held] = 0.0
        cost = _descend(surface, target, lower, upper, alpha, trial, vectors, work)
        lower[held], upper[held] = low, high
        if cost < lowest:
            lowest = cost
            for i in range(best.size):
                best[i] = trial[i]


@kernel
def _solve(
    centers: Floats, scales: Floats, weights: Floats, squared_sigma: float, origins: Floats,
    targets: Floats, lower: Floats, upper: Floats, alpha: float, points: Floats,
) -> None:  # fmt: skip
    """Replace each start in `points` by the minimum that it leads to, and prune the best of each pair."""
    n_features, n_units = centers.shape
    shifted, held, work = np.empty((n_features, n_units)), np.empty(n_units), np.empty(n_units)
    free = np.empty(n_features, np.int64)
    for pair in range(targets.size):
        origin, n_free = origins[pair], 0
        for k in range(n_units):
            held[k] = 0.0
        for i in range(n_features):
            if upper[pair, i] > lower[pair, i]:
                free[n_free] = i
                n_free += 1
            else:
                for k in range(n_units):
                    distance = scales[i] * (origin[i] - centers[i, k])
                    held[k] += distance * distance
        vectors = np.empty((13, n_free))
        widths, squared_scales, low, high, x = vectors[7], vectors[8], vectors[9], vectors[10], vectors[11]
        for slot in range(n_free):
            i = free[slot]
            width = upper[pair, i] - lower[pair, i]
            widths[slot], squared_scales[slot] = width, scales[i] * width * scales[i] * width
            low[slot], high[slot] = (lower[pair, i] - origin[i]) / width, (upper[pair, i] - origin[i]) / width
            for k in range(n_units):
                shifted[slot, k] = (centers[i, k] - origin[i]) / width
        surface = _Slice(shifted, squared_scales, held, weights, squared_sigma)
        best, lowest, winner = vectors[12], np.inf, 0
        for start in range(points.shape[1]):
            for slot in range(n_free):
                x[slot] = (points[pair, start, free[slot]] - origin[free[slot]]) / widths[slot]
            cost = _descend(surface, targets[pair], low, high, alpha, x, vectors, work)
            for slot in range(n_free):
                points[pair, start, free[slot]] = origin[free[slot]] + x[slot] * widths[slot]
            if cost < lowest:
                lowest, winner = cost, start
                for slot in range(n_free):
                    best[slot] = x[slot]
        _prune(surface, targets[pair], low, high, alpha, best, lowest, x, vectors, work)
        for slot in range(n_free):
            points[pair, winner, free[slot]] = origin[free[slot]] + best[slot] * widths[slot]


def _plain(array: Floats) -> Floats:
    """A copy in the one layout that the kernels are compiled for."""
    return np.array(array, dtype=float, order="C")


class NativeSolver:
    def block_size(self, surrogate: RadialSurrogate) -> int:
        return int(np.clip(120_000 // max(surrogate.centers.size, 1), 1, 125))

    def solve(self, surrogate: RadialSurrogate, pairs: Pairs, starts: Floats, alpha: float) -> Floats:
        centers, scales, weights = map(_plain, (surrogate.centers.T, surrogate.scales, surrogate.weights))
        origins, lower, upper, ends = map(_plain, (pairs.origins, pairs.lower, pairs.upper, starts))
        squared_sigma, targets = float(surrogate.sigma or 0) ** 2, _plain(pairs.targets - surrogate.bias)
        _solve(centers, scales, weights, squared_sigma, origins, targets, lower, upper, float(alpha), ends)
        return ends
