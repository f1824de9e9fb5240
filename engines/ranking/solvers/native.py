"""The compiled solver of (3.8): successive linear programming within move limits.

With z eliminated and both F and the concave cost linearised, a step is a continuous knapsack: bring every
feature home as far as its limit allows, then buy the missing output from the cheapest features first.
"""

from typing import Any, NamedTuple

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.compiled import inlined, kernel
from interplay.engines.core.lanes import WIDTH, at, multiply_add, padded, put, total, zeros_for
from interplay.engines.ranking.inversion import PENALTY, Pairs
from interplay.engines.ranking.surrogates.radial import DEGREE, RadialSurrogate

_MAX_STEPS = 60
_FIRST_LIMIT = 0.5
_SHORT_STEP = 0.1  # after a shorter one, the slopes of the features at home are as good as before
_SMALL_STEP = 5e-3
_SMALL_CURVATURE_ERROR = 5e-7

# What is known of each free feature, as rows of one array: a view of a row would cost as much as a pass
# over it. Moves are from the origin, in units of the feature's width.
_ORIGIN, _WIDTH, _SQUARED_SCALE, _LOWER, _UPPER, _MOVE, _SLOPE, _LIMIT, _LAST = range(9)
_LOW, _HIGH, _NEXT, _YIELD, _TREND = range(9, 14)
# And of each radial unit; the centres' free coordinates follow.
_WEIGHT, _AT_ORIGIN, _WORK, _CENTERS = range(4)


class _Workspace(NamedTuple):
    features: Floats
    units: Floats
    free: Ints
    n_free: int
    squared_sigma: float  # 0 for Gaussians
    has_trend: bool
    alpha: float
    target: float


@inlined
def _trend_at(features: Floats, i: int, x: float) -> tuple[float, float]:
    value, slope = 0.0, 0.0
    for power in range(DEGREE, 0, -1):
        coefficient = features[_TREND + power - 1, i]
        value, slope = (value + coefficient) * x, slope * x + power * coefficient
    return value, slope


@inlined
def _residual(problem: _Workspace, everywhere: bool) -> float:
    """F less the target, at the present moves. Writes the slopes of the features that have moved, or all."""
    f, units, n_units = problem.features, problem.units, problem.units.shape[1]
    distances = _AT_ORIGIN
    for i in range(problem.n_free):
        move = f[_MOVE, i] * f[_WIDTH, i]
        if move != 0:  # most features are at home
            pull, midway = 2 * f[_SQUARED_SCALE, i] * move, f[_ORIGIN, i] + move / 2
            for k in range(0, n_units, WIDTH):
                put(units, _WORK, k, at(units, distances, k) + pull * (midway - at(units, _CENTERS + i, k)))
            distances = _WORK
    values, slopes = zeros_for(units), zeros_for(units)
    for k in range(0, n_units, WIDTH):
        if problem.squared_sigma > 0:
            inverse = 1 / np.sqrt(at(units, distances, k) + problem.squared_sigma)
            value = at(units, _WEIGHT, k) * inverse
            slope = value * inverse * inverse
        else:
            value = at(units, _WEIGHT, k) * np.exp(0 - at(units, distances, k))
            slope = 2 * value
        put(units, _WORK, k, slope)
        values, slopes = values + value, slopes + slope
    residual, all_slopes = total(values) - problem.target, total(slopes)
    for i in range(problem.n_free):
        if f[_MOVE, i] == 0 and not everywhere:
            continue
        x, moment = f[_ORIGIN, i] + f[_MOVE, i] * f[_WIDTH, i], zeros_for(units)
        for k in range(0, n_units, WIDTH):
            moment = multiply_add(at(units, _WORK, k), at(units, _CENTERS + i, k), moment)
        f[_SLOPE, i] = f[_WIDTH, i] * f[_SQUARED_SCALE, i] * (total(moment) - x * all_slopes)
        if problem.has_trend:
            height, rise = _trend_at(f, i, x)
            residual += height - _trend_at(f, i, f[_ORIGIN, i])[0]
            f[_SLOPE, i] += f[_WIDTH, i] * rise
    return residual


@inlined
def _go_home(f: Floats, n_free: int, alpha: float) -> float:
    """Write each feature's reach, its move nearest home, and its yield; return what those moves add to F."""
    change = zeros_for(f)
    for i in range(0, n_free, WIDTH):
        move, slope, limit = at(f, _MOVE, i), at(f, _SLOPE, i), at(f, _LIMIT, i)
        low, high = np.maximum(at(f, _LOWER, i), move - limit), np.minimum(at(f, _UPPER, i), move + limit)
        home = np.minimum(np.maximum(low, 0), high)
        put(f, _LOW, i, low)
        put(f, _HIGH, i, high)
        put(f, _NEXT, i, home)
        put(f, _YIELD, i, np.maximum(slope, 0 - slope) * np.exp(alpha * np.maximum(move, 0 - move)))
        change = change + slope * (home - move)
    return total(change)


@inlined
def _buy(f: Floats, n_free: int, alpha: float, residual: float) -> float:
    """Close the residual with the next moves, the highest yield first, and return what is left of it."""
    wants_more = True
    while wants_more:
        best, most = 0, 0.0
        for i in range(n_free):
            best, most = i if f[_YIELD, i] > most else best, max(most, f[_YIELD, i])
        # The penalty's slope C·|residual| pays for no more than this.
        wanted = abs(residual) - alpha / (PENALTY * most)
        wants_more = wanted > 0
        if wants_more:
            unbounded = f[_NEXT, best] - np.copysign(wanted, residual) / f[_SLOPE, best]
            bounded = min(max(unbounded, f[_LOW, best]), f[_HIGH, best])
            residual += f[_SLOPE, best] * (bounded - f[_NEXT, best])
            f[_NEXT, best], f[_YIELD, best], wants_more = bounded, 0.0, bounded != unbounded
    return residual


@inlined
def _step(f: Floats, n_free: int) -> float:
    """Make the next moves, and return the step's length. A limit halves when its feature turns back."""
    squares = zeros_for(f)
    for i in range(0, n_free, WIDTH):
        step = at(f, _NEXT, i) - at(f, _MOVE, i)
        # 0.5, 1 or 1.2 by the sign of the product, since lanes have no comparisons.
        growth = np.minimum(np.maximum(1 + step * at(f, _LAST, i) * 1e200, 0.5), 1.2)
        put(f, _LIMIT, i, np.minimum(at(f, _LIMIT, i) * growth, _FIRST_LIMIT))
        put(f, _MOVE, i, at(f, _NEXT, i))
        put(f, _LAST, i, step)
        squares = squares + step * step
    return np.sqrt(total(squares))


@inlined
def _descend(problem: _Workspace) -> float:
    """Move to a local minimum and return its objective."""
    f, n_free, alpha, residual, length = problem.features, problem.n_free, problem.alpha, 0.0, np.inf
    for _ in range(_MAX_STEPS):
        residual = _residual(problem, length > _SHORT_STEP)
        predicted = _buy(f, n_free, alpha, residual + _go_home(f, n_free, alpha))
        length = _step(f, n_free)
        if length < _SMALL_STEP and length * abs(predicted - residual) < _SMALL_CURVATURE_ERROR:
            residual = predicted
            break
    costs = zeros_for(f)
    for i in range(0, n_free, WIDTH):
        move = at(f, _MOVE, i)
        costs = costs + (1 - np.exp(alpha * np.minimum(move, 0 - move)))
    return total(costs) + PENALTY / 2 * residual * residual


@inlined
def _improve(problem: _Workspace, point: Floats, held: int, bar: float) -> float:
    """Descend from the point, with the feature `held` kept at home; replace it if the cost is below `bar`."""
    f, free = problem.features, problem.free
    for i in range(problem.n_free):
        f[_MOVE, i] = 0.0 if i == held else (point[free[i]] - f[_ORIGIN, i]) / f[_WIDTH, i]
        f[_LIMIT, i], f[_LAST, i] = 0.0 if i == held else _FIRST_LIMIT, 0.0
    cost = _descend(problem)
    if cost < bar:
        for i in range(problem.n_free):
            point[free[i]] = f[_ORIGIN, i] + f[_MOVE, i] * f[_WIDTH, i]
    return cost


@inlined
def _multistart(problem: _Workspace, points: Floats) -> None:
    """Replace each start by the minimum that it leads to. Then hold each changed feature of the best one at
    home in turn: the knapsack takes a second feature once the first meets its limit, and may never let go."""
    lowest, best = np.inf, 0
    for start in range(len(points)):
        cost = _improve(problem, points[start], -1, np.inf)
        if cost < lowest:
            lowest, best = cost, start
    for i in range(problem.n_free):
        if points[best, problem.free[i]] != problem.features[_ORIGIN, i]:
            lowest = min(lowest, _improve(problem, points[best], i, lowest))


@kernel
def _solve(surrogate: Any, pairs: Any, squared_sigma: float, alpha: float, points: Floats) -> None:
    """For each pair, lay out its free features, fold the held ones into F, and move its starts to minima."""
    (centers, scales, weights, trend), (origins, targets, lower, upper) = surrogate, pairs
    n_features, n_units = centers.shape
    f, free = np.zeros((_TREND + DEGREE, padded(n_features))), np.empty(n_features, np.int64)
    units = np.zeros((_CENTERS + n_features, padded(n_units)))
    for pair in range(targets.size):
        n_free, target = 0, targets[pair]
        for k in range(padded(n_units)):  # the padding weighs nothing, and is far away
            units[_WEIGHT, k], units[_AT_ORIGIN, k] = (weights[k], 0.0) if k < n_units else (0.0, 1e9)
        for i in range(n_features):
            origin, width, scale = origins[pair, i], upper[pair, i] - lower[pair, i], scales[i] * scales[i]
            for k in range(n_units if scale else 0):
                units[_AT_ORIGIN, k] += scale * (origin - centers[i, k]) * (origin - centers[i, k])
            for power in range(trend.shape[1]):
                f[_TREND + power, n_free] = trend[i, power]
            if trend.size:
                target -= _trend_at(f, n_free, origin)[0]
            if not width > 0:
                continue
            f[_ORIGIN, n_free], f[_WIDTH, n_free], f[_SQUARED_SCALE, n_free] = origin, width, scale
            f[_LOWER, n_free] = (lower[pair, i] - origin) / width
            f[_UPPER, n_free] = (upper[pair, i] - origin) / width
            for k in range(n_units):
                units[_CENTERS + n_free, k] = centers[i, k]
            free[n_free] = i
            n_free += 1
        for i in range(n_free, padded(n_free)):
            f[_LOWER, i] = f[_UPPER, i] = f[_MOVE, i] = f[_SLOPE, i] = 0.0
        problem = _Workspace(f, units, free, n_free, squared_sigma, trend.size > 0, alpha, target)
        _multistart(problem, points[pair])


def _plain(array: Floats) -> Floats:
    """A copy in the one layout that the kernel is compiled for."""
    return np.array(array, dtype=float, order="C")


class NativeSolver:
    def block_size(self, surrogate: RadialSurrogate) -> int:
        return int(np.clip(250_000 // max(surrogate.centers.size, 1), 1, 250))

    def solve(self, surrogate: RadialSurrogate, pairs: Pairs, starts: Floats, alpha: float) -> Floats:
        trend = np.empty((0, 0)) if surrogate.trend is None else surrogate.trend
        model = map(_plain, (surrogate.centers.T, surrogate.scales, surrogate.weights, trend))
        data = map(_plain, (pairs.origins, pairs.targets - surrogate.bias, pairs.lower, pairs.upper))
        ends, squared_sigma = _plain(starts), float(surrogate.sigma or 0) ** 2
        _solve(tuple(model), tuple(data), squared_sigma, float(alpha), ends)
        return ends
