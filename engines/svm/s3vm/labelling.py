"""The labelling problem (2.19): the signs of least hinge loss, of which a given number are positive."""

from typing import NamedTuple

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.compiled import kernel


class Cut(NamedTuple):
    """An iterate of the cutting plane: the line `value + slope·(λ − multiplier)` lies above L(λ)."""

    multiplier: float
    value: float
    slope: float
    """Σy − β, the violation of the balance constraint."""


def hinge(margins: Floats) -> Floats:
    return np.maximum(0.0, 1 - margins)


def _complete(priorities: Floats, threshold: float, n_positive: int) -> Floats:
    """+1 above the threshold, and for as many of the rows on it as the balance needs."""
    is_positive = priorities > threshold
    if n_missing := n_positive - np.count_nonzero(is_positive):
        is_positive[(priorities == threshold).nonzero()[0][:n_missing]] = True
    return 2.0 * is_positive - 1


def select(values: Floats, n_positive: int) -> Floats:
    """The optimum in linear time: +1 for the highest decision values."""
    threshold = np.partition(values, -n_positive)[-n_positive] if n_positive else np.inf
    return _complete(values, threshold, n_positive)


@kernel
def _maximize_dual(breakpoints: Floats, base: float, n_positive: int) -> list[tuple[float, float, float]]:
    """The iterates (λ, L(λ), slope). Under (2.22), a row is positive while λ is below its breakpoint."""
    cuts = [(0.0, 0.0, 0.0)][:0]
    multiplier, stride, left, right = 0.0, 1.0, -np.inf, np.inf
    while True:
        gain, surplus = 0.0, -n_positive
        for point in breakpoints:
            gain += max(point - multiplier, 0.0)
            surplus += point > multiplier
        cuts.append((multiplier, base - 2 * gain - 2 * n_positive * multiplier, 2.0 * surplus))
        if surplus == 0 or left == right:
            return cuts
        left, right = (multiplier, right) if surplus > 0 else (left, multiplier)
        if right - left == np.inf:  # subgradient steps, until there is a cut on each side (2.24)
            multiplier, stride = multiplier + (stride if surplus > 0 else -stride), 2 * stride
            continue
        total, count, lowest, highest = 0.0, 0, np.inf, -np.inf
        for point in breakpoints:
            if left < point <= right:
                total, count = total + point, count + 1
                lowest, highest = min(lowest, point), max(highest, point)
        # The two cuts cross (2.25) at the mean of the breakpoints between them.
        multiplier = max(total / count, lowest) if total / count < highest else lowest
        if lowest == highest:  # tied rows: no multiplier separates them, so the balance must
            multiplier = left = right = lowest


def cutting_plane(values: Floats, n_positive: int) -> tuple[Floats, tuple[Cut, ...]]:
    """The optimum by maximising the Lagrangean dual (2.20)–(2.25), and the iterates on the way."""
    if_negative = hinge(-np.asarray(values, dtype=float))
    breakpoints = (if_negative - hinge(values)) / 2
    cuts = tuple(map(Cut._make, _maximize_dual(breakpoints, if_negative.sum(), n_positive)))
    return _complete(breakpoints, cuts[-1].multiplier, n_positive), cuts


def dual_function(values: Floats, n_positive: int, multipliers: Floats) -> Floats:
    """L(λ) of (2.23) at each multiplier."""
    shifts = multipliers[:, None]
    losses = np.minimum(hinge(values) + shifts, hinge(-values) - shifts).sum(axis=1)
    return losses - multipliers * (2 * n_positive - len(values))


def balanced(values: Floats, counts: Ints) -> Floats:
    """The decision values less a multiplier for each class, which is set in turn to win it its count."""
    columns = values.T.copy()
    for _ in range(20):
        # Running maxima give each class its best rival, so that the time is linear in the classes.
        earlier = np.full(len(values), -np.inf)
        laters = np.maximum.accumulate(np.vstack([earlier, columns[:0:-1]]))[::-1]
        for column, later, count in zip(columns, laters, counts, strict=True):
            lead = np.sort(column - np.maximum(earlier, later))[::-1]
            column -= lead[max(count - 1, 0) : count + 1].mean()
            earlier = np.maximum(earlier, column)
    return columns.T


def assign(values: Floats, counts: Ints) -> Ints:
    """A class for each row of decision values, with `counts` rows in each. The surest rows choose first."""
    values, classes, room = balanced(values, counts), np.full(len(values), -1), np.array(counts)
    while len(waiting := np.flatnonzero(classes < 0)):
        choices = np.where(room > 0, values[waiting], -np.inf).argmax(axis=1)
        for column in np.unique(choices):
            rows = waiting[choices == column]
            admitted = rows[np.argsort(-values[rows, column], kind="stable")[: room[column]]]
            classes[admitted] = column
            room[column] -= len(admitted)
    return classes
