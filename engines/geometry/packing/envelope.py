"""Cholesky's method for a matrix that is zero to the left of a ragged edge.

Row i holds columns first[i] … i, and entry (i, j) is at offsets[i] + j. LAPACK's banded routine has no
room for one full row, and gives up on the vanishing pivots that end every interior-point run.
"""

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.compiled import inlined, kernel


@inlined
def _dot(a: Floats, a_start: int, b: Floats, b_start: int, length: int) -> float:
    total = 0.0
    for k in range(length):
        total += a[np.uint64(a_start + k)] * b[np.uint64(b_start + k)]
    return total


@kernel
def factorize(entries: Floats, first: Ints, offsets: Ints) -> None:
    """Overwrite the entries with L, its diagonal inverted. A direction lost to rounding is frozen."""
    for i in range(first.size):
        row = offsets[i]
        for j in range(first[i], i):
            start = max(first[i], first[j])
            known = _dot(entries, row + start, entries, offsets[j] + start, j - start)
            entries[row + j] = (entries[row + j] - known) * entries[offsets[j] + j]
        pivot = entries[row + i] - _dot(entries, row + first[i], entries, row + first[i], i - first[i])
        entries[row + i] = 1 / np.sqrt(pivot) if pivot > 1e-15 * entries[row + i] else 0.0


@kernel
def solve(entries: Floats, first: Ints, offsets: Ints, vector: Floats) -> None:
    """Overwrite the vector b with the solution of L Lᵀ z = b."""
    for i in range(first.size):
        known = _dot(entries, offsets[i] + first[i], vector, first[i], i - first[i])
        vector[i] = (vector[i] - known) * entries[offsets[i] + i]
    for i in range(first.size - 1, -1, -1):
        row = offsets[i]
        value = vector[i] = vector[i] * entries[row + i]
        for j in range(first[i], i):
            vector[np.uint64(j)] -= entries[np.uint64(row + j)] * value
