"""A user's centres, as they come."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.geometry.search.rows import checked_rows

MAX_DISCS = 10_000


def read_centers(coordinates: ArrayLike) -> Floats:
    """N × 2 numbers, from an array, a packing, or the x and y columns of a table."""
    coordinates = getattr(coordinates, "centers", coordinates)
    if hasattr(coordinates, "columns"):
        coordinates = _coordinate_columns(coordinates)
    points = checked_rows(coordinates, "The centres", ("x", "y"))
    if not 1 <= len(points) <= MAX_DISCS:
        raise InputError(f"There must be 1 to {MAX_DISCS:,} centres, not {len(points):,}.")
    if not np.isfinite(points).all():
        row = np.flatnonzero(~np.isfinite(points).all(axis=1))[0] + 1
        raise InputError(f"The centre in row {row} is missing or infinite.")
    return points


def _coordinate_columns(table: Any) -> Any:
    """Those named x and y; else the only two, not counting a running number before them."""
    names = [str(name).strip().casefold() for name in table.columns]
    if "x" in names and "y" in names:
        return table.iloc[:, [names.index("x"), names.index("y")]]
    numbers = table.select_dtypes("number")
    if numbers.shape[1] == 3 and (np.diff(numbers.iloc[:, 0]) == 1).all():
        return numbers.iloc[:, 1:]
    if numbers.shape[1] != 2:
        raise InputError(
            f"The table has {numbers.shape[1]} columns of numbers. Keep two, or name them x and y."
        )
    return numbers
