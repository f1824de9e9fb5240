"""Numbers that stand for no number, such as −999."""

import math

import numpy as np

from interplay.engines.core.arrays import Bools, Floats

_NINES = [10**digits - 1 for digits in range(2, 11)]
_CODES = [*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 777, 888, 997, 998, 7777, 8888, 9997, 9998]
CODES = frozenset([*_CODES, *(-code for code in _CODES), -9, -999.25, -32767, -32768])
NOWHERE = -math.inf, math.inf


@np.errstate(over="ignore")
def far_outside(values: Floats) -> tuple[float, float]:
    """Below and above what bounds one of the usual codes means a gap in a column of these values.

    A negative code must lie two standard deviations below the others, or be the only kind of negative value.
    Prices and counts do end in nines, so a positive one must lie five times their range above them.
    """
    others = values[~np.isnan(values)]
    if len(others) and not CODES.isdisjoint((others.min(), others.max())):
        others = others[~np.isin(others, [*CODES])]
    if len(others) < 5 or not (span := float(others.max()) - float(others.min())):
        return NOWHERE
    below = 0 if others.min() >= 0 else others.min() - 2 * others.std()
    return float(below), max(float(others.max()) + 5 * span, 0)


def is_missing_code(values: Floats, bounds: tuple[float, float]) -> Bools:
    is_code = (values < bounds[0]) | (values > bounds[1])
    is_code[is_code] = np.isin(values[is_code], [*CODES])
    return is_code
