"""Rows in time: which column dates them, how many steps lie between them, and their earlier values."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.errors import InputError
from interplay.engines.core.settings import require, whole
from interplay.engines.data.cells import quoted
from interplay.engines.data.columns.dates import find_day_first, is_written_date, read_dates

_WEEK = 7 * 86_400
_REGULAR_SHARE = 0.3  # of the intervals, that the commonest must make up to be a series' step


def leading_date(columns: Iterable[tuple[Any, Any]]) -> Any:
    """Of these (name, values), the name of the dates by which the rows are sorted, or else of the first."""
    dated = {name: values.dropna() for name, values in columns if isinstance(values, pd.DatetimeIndex)}

    def is_sorted(name: Any) -> bool:
        return dated[name].is_monotonic_increasing or dated[name].is_monotonic_decreasing

    return max(dated, key=is_sorted, default=None)


def read_times(column: pd.Series) -> pd.Index:
    """The dates or numbers that put rows in order. Text such as 2024-Q1 counts by its sorted order."""
    if is_written_date(column):
        if (day_first := find_day_first(column)) is None:
            raise InputError(f"The day and month in {quoted([column.name])} cannot be told apart.")
        return read_dates(column, day_first)
    if column.dtype.kind in "biuf":
        return pd.Index(column.to_numpy(float, na_value=np.nan))
    if not isinstance(column.dtype, pd.CategoricalDtype):  # digits by their value: week 9 before week 10
        numbers = pd.to_numeric(column, errors="coerce")
        if numbers.count() == column.count():
            return read_times(numbers)
        column = column.astype("str").str.replace(r"\d+", lambda digits: digits[0].zfill(12), regex=True)
    codes = pd.factorize(column, sort=True)[0]
    return pd.Index(np.where(codes < 0, np.nan, codes))


def count_steps(times: pd.Index) -> Ints:
    """How many steps of the series each time lies after the first. Uneven times are one step apart."""
    codes, distinct = pd.factorize(times, sort=True)
    clock = _clock(distinct) if isinstance(distinct, pd.DatetimeIndex) else distinct.to_numpy(float)
    intervals = np.diff(clock).round(9)
    lengths, counts = np.unique(intervals, return_counts=True)
    if counts.max(initial=0) <= _REGULAR_SHARE * len(intervals):
        return codes
    return np.append(0, np.maximum(np.rint(intervals / lengths[counts.argmax()]), 1).cumsum()).astype(int)[
        codes
    ]


def _clock(dates: pd.DatetimeIndex) -> Floats:
    """Sorted, distinct dates in months if that tells them apart. Otherwise the times of the week that the
    series never has, such as an exchange's weekends, do not count."""
    if (months := 12 * dates.year + dates.month).is_unique:
        return months.to_numpy(float)
    dates = next((coarse for unit in ("D", "h", "min") if (coarse := dates.floor(unit)).is_unique), dates)
    seconds = (dates - dates[0]).total_seconds().to_numpy()
    weeks, within = np.divmod(seconds, _WEEK)
    slots, slot = np.unique(within, return_inverse=True)
    return weeks * len(slots) + slot if len(dates) >= 4 * len(slots) else seconds


def lags_of(values: Any, n_lags: int, steps: Ints, groups: Ints | None = None) -> tuple[pd.DataFrame, Ints]:
    """The rows that have a value and `n_lags` steps before them in their group, in time order: a table in
    which `lagK` is the value K steps earlier or else missing, and their positions."""
    require("lags", n_lags, whole())
    groups = np.zeros(len(steps), int) if groups is None else groups
    places = pd.Index(groups * (steps.max(initial=0) + n_lags + 1) + steps)
    if not places.is_unique:
        raise InputError(
            "Lags need one row for each time, but some rows share theirs. If the table holds several "
            "series, name the column that tells them apart as the group."
        )
    has_past = steps >= pd.Series(steps).groupby(groups).transform("min").to_numpy() + n_lags
    rows = np.flatnonzero(has_past & pd.notna(values))
    if not len(rows):
        raise InputError(f"A series of {len(values)} values is too short for {n_lags} lags.")
    rows, series = rows[places[rows].argsort()], pd.Series(values, places)
    lags = {f"lag{lag}": series.reindex(places[rows] - lag).array for lag in range(1, n_lags + 1)}
    return pd.DataFrame(lags), rows
