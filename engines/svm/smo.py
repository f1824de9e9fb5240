"""The SVM dual on a Gram matrix, by sequential minimal optimisation with second-order pair selection."""

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.compiled import inlined, kernel

_INDEX_BITS = (1 << 20) - 1
_LOWEST = -(1 << 63)


@inlined
def _key(value: float, index: int) -> int:
    """An integer that sorts like `value` and ends in `index`: unlike an argmax, their maximum vectorises."""
    bits = np.float64(value).view(np.int64)
    return ((bits ^ ((bits >> 63) & ~_LOWEST)) & ~_INDEX_BITS) | index  # type: ignore[return-value]


@kernel
def _make_feasible(low: Floats, high: Floats, coef: Floats) -> None:
    """Clip to the box, then shrink the heavier class until the coefficients sum to 0."""
    positive = negative = 0.0
    for i in range(coef.size):
        coef[i] = min(max(coef[i], low[i]), high[i])
        positive += max(coef[i], 0.0)
        negative -= min(coef[i], 0.0)
    excess = positive - negative
    for i in range(coef.size):
        if coef[i] * excess > 0:
            taken = coef[i] if abs(coef[i]) < abs(excess) else excess
            coef[i] -= taken
            excess -= taken


@kernel
def _smo(
    gram: Floats, signs: Floats, costs: Floats, coef: Floats, tolerance: float, max_iterations: int
) -> tuple[Floats, float, float]:
    n = signs.size
    low, high, diagonal, residual = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    for t in range(n):
        low[t], high[t] = min(signs[t] * costs[t], 0.0), max(signs[t] * costs[t], 0.0)
        diagonal[t], residual[t] = gram[t, t], signs[t]
    _make_feasible(low, high, coef)
    for i in range(n):
        if coef[i] != 0:
            row, weight = gram[i], coef[i]
            for t in range(n):
                residual[t] -= weight * row[t]
    i = j = 0
    step = top = bottom = 0.0
    for iteration in range(max_iterations + 1):
        row_i, row_j = gram[i], gram[j]
        rising = falling = _LOWEST
        for t in range(n):
            value = residual[t] - step * (np.float64(row_i[t]) - row_j[t])
            residual[t] = value
            rising = max(rising, _key(value, t) if coef[t] < high[t] else _LOWEST)
            falling = max(falling, _key(-value, t) if coef[t] > low[t] else _LOWEST)
        i = rising & _INDEX_BITS
        top, bottom = residual[i], residual[falling & _INDEX_BITS]
        if top - bottom < tolerance or iteration == max_iterations:
            break
        row_i, best, diagonal_i = gram[i], _LOWEST, diagonal[i]
        for t in range(n):
            gap = top - residual[t]
            gain = gap * abs(gap) / (abs(diagonal_i + diagonal[t] - 2 * row_i[t]) + 1e-12)
            best = max(best, _key(gain, t) if coef[t] > low[t] else _LOWEST)
        j = best & _INDEX_BITS
        curvature = abs(diagonal_i + diagonal[j] - 2 * row_i[j]) + 1e-12
        room_i, room_j = high[i] - coef[i], coef[j] - low[j]
        step = min((top - residual[j]) / curvature, room_i, room_j)
        coef[i] = high[i] if step == room_i else coef[i] + step
        coef[j] = low[j] if step == room_j else coef[j] - step
    bias = (top + bottom) / 2
    for t in range(n):
        residual[t] = signs[t] - residual[t] + bias
    return residual, bias, max(top - bottom, 0.0)


def solve_dual(
    gram: Floats, signs: Floats, costs: Floats, start: Floats | None = None,
    tolerance: float = 1e-3, max_iterations: int = 200_000,
) -> tuple[Floats, float, Floats, float]:  # fmt: skip
    """Maximise Σαᵢ − ½ΣΣ αᵢαⱼyᵢyⱼKᵢⱼ subject to 0 ≤ αᵢ ≤ costsᵢ and Σαᵢyᵢ = 0.

    `signs` is y, and each sign needs a row of positive cost. `start` need not be feasible. Returns the
    coefficients αᵢyᵢ, the bias, the decision values of the rows, and the largest violation of the KKT
    conditions, which is below `tolerance` unless the iterations ran out.
    """
    coef = np.zeros(len(signs)) if start is None else np.array(start, dtype=float)
    signs, costs = np.array(signs, dtype=float), np.array(costs, dtype=float)
    values, bias, violation = _smo(gram, signs, costs, coef, tolerance, max_iterations)
    return coef, bias, values, violation
