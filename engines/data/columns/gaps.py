"""Numbers that stand for no number, such as −999."""

import math

import numpy as np

from interplay.engines.core.arrays import Bools, Floats

_NINES = [10**digits - 1 for digits in range(2, 11)]
_CODES = [*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 777, 888, 997, 998, 7777, 8888, 9997, 9998]
CODES = frozenset([*_CODES, *(-code for code in _CODES), -9, -999.25, -32767, -32768])
NOWHERE = -math.inf, math.inf


def far_outside(ordered: Floats) -> tuple[float, float]:
    """Below and above what bounds one of the usual codes means a gap among these sorted values.

    A negative code must lie below the others by the span of their middle two thirds, unless none of them is
    negative. Prices and counts do end in nines, so a positive one must lie five times their range above.
    """
    others = ordered if CODES.isdisjoint(ordered[[0, -1]].tolist()) else ordered[~np.isin(ordered, [*CODES])]
    if len(others) < 5 or others[0] == others[-1]:
        return NOWHERE
    low, middle_low, middle_high, high = others[[0, len(others) // 6, -1 - len(others) // 6, -1]].tolist()
    return 0 if low >= 0 else low - (middle_high - middle_low), max(high + 5 * (high - low), 0)


def is_missing_code(values: Floats, bounds: tuple[float, float]) -> Bools:
    is_code = (values < bounds[0]) | (values > bounds[1])
    is_code[is_code] = np.isin(values[is_code], [*CODES])
    return is_code
