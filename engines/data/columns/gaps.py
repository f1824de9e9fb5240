"""Numbers that stand for no number, such as −999."""

import numpy as np

from interplay.engines.core.arrays import Floats

_NINES = [10**digits - 1 for digits in range(2, 11)]
_CODES = [*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 777, 888, 997, 998, 7777, 8888, 9997, 9998]
CODES = frozenset([*_CODES, *(-code for code in _CODES), -9, -999.25, -32767, -32768])


def find_missing_codes(values: Floats) -> list[float]:
    """The usual codes that lie far outside the column's other values.

    A negative code must lie two standard deviations below them, or be the only kind of negative value.
    Prices and counts do end in nines, so a positive one must lie five times their range above them.
    """
    is_code = np.isin(values, [*CODES])
    others = values[~is_code & np.isfinite(values)]
    if not is_code.any() or len(others) < 5 or not np.ptp(others):
        return []
    below = 0 if others.min() >= 0 else others.min() - 2 * others.std()
    above = others.max() + 5 * np.ptp(others)
    return [code for code in np.unique(values[is_code]).tolist() if code < below or code > max(above, 0)]
