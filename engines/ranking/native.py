"""The compiled solver of (3.8): successive linear programming within move limits.

With z eliminated and both F and the concave cost linearised, a step is a continuous knapsack: bring every
feature home as far as its limit allows, then buy the missing output from the cheapest features first.
"""

from typing import Any, NamedTuple

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.compiled import exp, inlined, kernel
from interplay.engines.core.lanes import WIDTH, load, padded, store, total, zeros_for
from interplay.engines.ranking.inversion import PENALTY, Pairs
from interplay.engines.ranking.radial import DEGREE, RadialSurrogate

_MAX_STEPS = 60
_FIRST_LIMIT = 0.5
_SMALL_STEP = 5e-3
_SMALL_CURVATURE_ERROR = 5e-7

# What is known of each free feature, as rows of one array: a view of a row would cost as much as a pass
# over it. Moves are from the origin, in units of the feature's width.
_ORIGIN, _WIDTH, _SQUARED_SCALE, _LOWER, _UPPER, _MOVE, _SLOPE, _LIMIT, _LAST, _NEXT, _YIELD = range(11)
_TREND = _YIELD + 1
# And of each radial unit; the centres' free coordinates follow.
_WEIGHT, _AT_ORIGIN, _WORK, _CENTERS = range(4)


class _Problem(NamedTuple):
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
def _residual(problem: _Problem) -> float:
    """F less the target, at the present moves. Writes the slopes."""
    f, units, n_units = problem.features, problem.units, problem.units.shape[1]
    work = _WORK * n_units
    source = _AT_ORIGIN * n_units
    for i in range(problem.n_free):
        move = f[_MOVE, i] * f[_WIDTH, i]
        if move != 0:  # most features are at home
            pull, midway = 2 * f[_SQUARED_SCALE, i] * move, f[_ORIGIN, i] + move / 2
            for k in range(0, n_units, WIDTH):
                center = load(units, (_CENTERS + i) * n_units + k)
                store(units, work + k, load(units, source + k) + pull * (midway - center))
            source = work
    values, slopes = zeros_for(units), zeros_for(units)
    for k in range(0, n_units, WIDTH):
        if problem.squared_sigma > 0:
            inverse = 1 / np.sqrt(load(units, source + k) + problem.squared_sigma)
            value = load(units, k) * inverse
            slope = value * inverse * inverse
        else:
            value = load(units, k) * np.exp(0 - load(units, source + k))
            slope = 2 * value
        store(units, work + k, slope)
        values, slopes = values + value, slopes + slope
    residual, all_slopes = total(values) - problem.target, total(slopes)
    for i in range(problem.n_free):
        x, moment = f[_ORIGIN, i] + f[_MOVE, i] * f[_WIDTH, i], zeros_for(units)
        for k in range(0, n_units, WIDTH):
            moment = moment + load(units, work + k) * load(units, (_CENTERS + i) * n_units + k)
        f[_SLOPE, i] = f[_WIDTH, i] * f[_SQUARED_SCALE, i] * (total(moment) - x * all_slopes)
        if problem.has_trend:
            height, rise = _trend_at(f, i, x)
            residual += height
            f[_SLOPE, i] += f[_WIDTH, i] * rise
    return residual


@inlined
def _within_limit(f: Floats, i: int, move: float) -> float:
    low, high = max(f[_LOWER, i], f[_MOVE, i] - f[_LIMIT, i]), min(f[_UPPER, i], f[_MOVE, i] + f[_LIMIT, i])
    return min(max(move, low), high)


@inlined
def _knapsack(f: Floats, n_free: int, alpha: float, residual: float) -> float:
    """Write the minimum of the linearised problem as the next moves; return the residual that it predicts."""
    for i in range(n_free):
        f[_NEXT, i], f[_YIELD, i] = 0.0, abs(f[_SLOPE, i])
        if f[_MOVE, i] != 0:
            f[_NEXT, i] = _within_limit(f, i, 0.0)
            f[_YIELD, i] *= exp(alpha * abs(f[_MOVE, i]))
            residual += f[_SLOPE, i] * (f[_NEXT, i] - f[_MOVE, i])
    for _ in range(n_free):
        best, most = 0, 0.0
        for i in range(n_free):
            best, most = i if f[_YIELD, i] > most else best, max(most, f[_YIELD, i])
        # The penalty's slope C·|residual| pays for no more than this.
        wanted = abs(residual) - alpha / (PENALTY * most)
        if not wanted > 0:
            break
        unbounded = f[_NEXT, best] - np.copysign(wanted, residual) / f[_SLOPE, best]
        bounded = _within_limit(f, best, unbounded)
        residual += f[_SLOPE, best] * (bounded - f[_NEXT, best])
        f[_NEXT, best], f[_YIELD, best] = bounded, 0.0
        if bounded == unbounded:
            break
    return residual


@inlined
def _descend(problem: _Problem) -> float:
    """Move to a local minimum and return its objective. A move limit halves when its feature turns back."""
    f, n_free, residual = problem.features, problem.n_free, 0.0
    for _ in range(_MAX_STEPS):
        residual = _residual(problem)
        predicted, longest = _knapsack(f, n_free, problem.alpha, residual), 0.0
        for i in range(n_free):
            step = f[_NEXT, i] - f[_MOVE, i]
            turn = step * f[_LAST, i]
            f[_LIMIT, i] = min(f[_LIMIT, i] * (0.5 if turn < 0 else 1.2 if turn > 0 else 1.0), _FIRST_LIMIT)
            f[_MOVE, i], f[_LAST, i], longest = f[_NEXT, i], step, max(longest, abs(step))
        if longest < _SMALL_STEP and longest * abs(predicted - residual) < _SMALL_CURVATURE_ERROR:
            residual = predicted
            break
    cost = PENALTY / 2 * residual * residual
    for i in range(n_free):
        if f[_MOVE, i] != 0:
            cost += 1 - exp(-problem.alpha * abs(f[_MOVE, i]))
    return cost


@inlined
def _improve(problem: _Problem, point: Floats, held: int, bar: float) -> float:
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
def _multistart(problem: _Problem, points: Floats) -> None:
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
def _solve(surrogate: Any, squared_sigma: float, pairs: Any, alpha: float, points: Floats) -> None:
    """For each pair, lay out its free features, fold the held ones into F, and move its starts to minima."""
    (centers, scales, weights, trend), (origins, targets, lower, upper) = surrogate, pairs
    n_features, n_units = centers.shape
    f = np.empty((_TREND + DEGREE, n_features))
    units = np.zeros((_CENTERS + n_features, padded(n_units)))
    units[_AT_ORIGIN], free = 1e9, np.full(n_features, -1)  # the padding is far away
    for pair in range(targets.size):
        n_free, target = 0, targets[pair]
        for k in range(n_units):
            units[_WEIGHT, k], units[_AT_ORIGIN, k] = weights[k], 0.0
        for i in range(n_features):
            origin, width, scale = origins[pair, i], upper[pair, i] - lower[pair, i], scales[i] * scales[i]
            for k in range(n_units if scale else 0):
                units[_AT_ORIGIN, k] += scale * (origin - centers[i, k]) * (origin - centers[i, k])
            for power in range(trend.shape[1]):
                f[_TREND + power, n_free] = trend[i, power]
            if not width > 0:
                target -= _trend_at(f, n_free, origin)[0] if trend.size else 0.0
                continue
            f[_ORIGIN, n_free], f[_WIDTH, n_free], f[_SQUARED_SCALE, n_free] = origin, width, scale
            f[_LOWER, n_free] = (lower[pair, i] - origin) / width
            f[_UPPER, n_free] = (upper[pair, i] - origin) / width
            if free[n_free] != i:  # else they are there from the last pair
                for k in range(n_units):
                    units[_CENTERS + n_free, k] = centers[i, k]
            free[n_free] = i
            n_free += 1
        problem = _Problem(f, units, free, n_free, squared_sigma, trend.size > 0, alpha, target)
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
        _solve(
            tuple(model), float(surrogate.sigma or 0) ** 2, tuple(data), float(alpha), ends := _plain(starts)
        )
        return ends
