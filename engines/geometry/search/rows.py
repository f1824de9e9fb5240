"""Rows of numbers, as users give them."""

from os import PathLike
from typing import Any

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError


def checked_rows(given: Any, name: str, columns: tuple[str, ...]) -> Floats:
    """A copy as floats, with one column for each of `columns`."""
    try:
        rows = np.array(given, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        is_path = isinstance(given, str | PathLike)
        hint = "read a file first, with read_structure or read_table" if is_path else error
        raise InputError(f"{name} must be rows of numbers ({hint}).") from error
    if rows.ndim != 2 or rows.shape[1] != len(columns):
        raise InputError(
            f"{name} must be N × {len(columns)} ({', '.join(columns)}), not of shape {rows.shape}."
        )
    return rows
