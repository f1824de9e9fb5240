"""The labelling problem (2.19): the signs of least hinge loss, of which a given number are positive."""

from dataclasses import dataclass

import numpy as np

from interplay.engines.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Cut:
    """One iterate of the cutting plane: the line `value + slope·(λ − multiplier)` lies above the dual L(λ)."""

    multiplier: float
    value: float
    slope: float
    """Σy − β, the violation of the balance constraint."""


def hinge(margins: Floats) -> Floats:
    return np.maximum(0.0, 1 - margins)


def _complete(priorities: Floats, threshold: float, n_positive: int) -> Floats:
    """+1 above the threshold, and for as many of the rows on it as the balance needs."""
    signs = np.where(priorities > threshold, 1.0, -1.0)
    signs[np.flatnonzero(priorities == threshold)[: n_positive - np.count_nonzero(signs > 0)]] = 1.0
    return signs


def select(values: Floats, n_positive: int) -> Floats:
    """The optimum in linear time: +1 for the highest decision values."""
    threshold = np.partition(values, -n_positive)[-n_positive] if n_positive else np.inf
    return _complete(values, threshold, n_positive)


def _breakpoints(values: Floats) -> Floats:
    """For each row, the multiplier below which (2.22) makes it positive."""
    return (hinge(-values) - hinge(values)) / 2


def dual(values: Floats, n_positive: int, multiplier: float) -> Cut:
    """L(λ) of (2.23) and its subgradient, from the signs of (2.22)."""
    signs = np.where(_breakpoints(values) > multiplier, 1.0, -1.0)
    violation = signs.sum() - (2 * n_positive - len(values))
    return Cut(multiplier, float(hinge(signs * values).sum() + multiplier * violation), float(violation))


def cutting_plane(values: Floats, n_positive: int) -> tuple[Floats, tuple[Cut, ...]]:
    """The optimum by maximising the Lagrangean dual (2.20)–(2.25), and the iterates on the way."""
    breakpoints = _breakpoints(values)
    cuts = [dual(values, n_positive, 0.0)]
    while cuts[-1].slope * cuts[0].slope > 0:  # subgradient steps, until (2.24) holds
        stride = np.sign(cuts[0].slope) * 2.0 ** (len(cuts) - 1)
        cuts.append(dual(values, n_positive, cuts[-1].multiplier + stride))
    while cuts[-1].slope:
        left = next(cut for cut in reversed(cuts) if cut.slope > 0)
        right = next(cut for cut in reversed(cuts) if cut.slope < 0)
        between = breakpoints[(breakpoints > left.multiplier) & (breakpoints <= right.multiplier)]
        if between.min() == between.max():  # tied rows: no multiplier separates them, so the balance does
            cuts.append(dual(values, n_positive, float(between[0])))
            break
        # Where the two lines meet (2.25). As a mean of breakpoints, it is free of cancellation.
        crossing = np.clip(between.mean(), between.min(), np.nextafter(between.max(), -np.inf))
        cuts.append(dual(values, n_positive, float(crossing)))
    return _complete(breakpoints, cuts[-1].multiplier, n_positive), tuple(cuts)


def assign(values: Floats, counts: Ints) -> Ints:
    """A class for each row of one-against-rest decision values, with `counts` rows in each class.

    Each class's multiplier is set in turn to win it its count; the surest rows then choose first.
    """
    values = values.copy()
    for _ in range(20):
        for column, count in enumerate(counts):
            lead = np.sort(values[:, column] - np.delete(values, column, axis=1).max(axis=1))[::-1]
            values[:, column] -= lead[max(count - 1, 0) : count + 1].mean()
    classes, room = np.full(len(values), -1), np.array(counts)
    while len(waiting := np.flatnonzero(classes < 0)):
        choices = np.where(room > 0, values[waiting], -np.inf).argmax(axis=1)
        for column in np.unique(choices):
            rows = waiting[choices == column]
            admitted = rows[np.argsort(-values[rows, column], kind="stable")[: room[column]]]
            classes[admitted] = column
            room[column] -= len(admitted)
    return classes
