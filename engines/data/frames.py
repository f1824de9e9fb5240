"""What the estimators need to know of a data frame's labels and types."""

import warnings
from contextlib import suppress
from datetime import date, timedelta
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Floats


def is_numbered(labels: pd.Index) -> bool:
    """Whether the labels are only pandas' count from 0."""
    return labels.equals(pd.RangeIndex(len(labels)))


def with_text_names(X: Any) -> Any:
    """scikit-learn takes names that are not text, such as years, for none, and then goes by position."""
    if not isinstance(X, pd.DataFrame) or X.columns.inferred_type == "string" or is_numbered(X.columns):
        return X
    return X.set_axis([str(name) for name in X.columns], axis=1)


def warn_if_misaligned(X: Any, y: Any) -> None:
    """Rows are paired by position, as in scikit-learn, which is wrong if only one of the two was shuffled."""
    if not isinstance(X, pd.DataFrame) or not isinstance(y, pd.Series | pd.DataFrame):
        return
    if not X.index.equals(y.index) and X.index.isin(y.index).all():
        warnings.warn(
            "X and y have the same index in different orders, and their rows are paired by position. "
            "Give y.loc[X.index] to pair them by index, or y.to_numpy() if the positions are right.",
            stacklevel=2,
        )


def as_numbers(column: pd.Series) -> Floats | None:
    """The values of a column of numbers or times, whatever its dtype; None for one of categories."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(float)
    if isinstance(column.array, pd.arrays.DatetimeArray | pd.arrays.TimedeltaArray | pd.arrays.PeriodArray):
        return column.astype("int64").to_numpy(float)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return None
    cells = column.to_numpy(object)
    if all(isinstance(cell, Number) for cell in cells):
        return cells.astype(float)
    for kind, convert in ((date, pd.to_datetime), (timedelta, pd.to_timedelta)):
        if all(isinstance(cell, kind) for cell in cells):
            return as_numbers(pd.Series(convert(cells)))
    with suppress(TypeError, ValueError):
        numbers = cells.astype(float)
        # As text, whole numbers that repeat are codes, such as postcodes.
        if np.isfinite(numbers).all() and ((numbers % 1).any() or 2 * len(set(numbers)) > len(numbers)):
            return numbers
    return None
