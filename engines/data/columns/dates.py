"""Dates, however they are written or counted, and what a learner can use of them."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Floats
from interplay.engines.data.columns.identifiers import DATE_NAME, name_words
from interplay.engines.data.values.text import as_text

_WRITTEN = re.compile(
    r"(?:[0-9]{4}-[0-9]{2}|[0-9]{1,4}[-/. ](?:[0-9]{1,2}|[A-Za-z]{3,9})[-/. ][0-9]{1,4}"
    r"|[A-Za-z]{3,9}\.? [0-9]{1,2},? [0-9]{4})(?:[ T].*)?"
)
# From about 1930 to 2090: as a spreadsheet counts days, as 20240131, and in Unix seconds and milliseconds.
_COUNTS = {"D": (1e4, 7e4), "digits": (1.93e7, 2.09e7), "s": (3e8, 4e9), "ms": (3e11, 4e12)}
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAY = pd.Timedelta(days=1)


def is_written_date(column: pd.Series) -> bool:
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return True
    return column.dtype.kind == "O" and as_text(column.dropna()[:1000]).str.fullmatch(_WRITTEN).mean() > 0.8


def is_counted_date(name: Hashable, values: Floats) -> bool:
    count, words = _count_of(values), name_words(name)
    return bool(count and DATE_NAME.search(words)) and (count, words) != ("D", "time")  # which is a duration


def find_day_first(column: pd.Series, usual: bool | None = None) -> bool | None:
    """Whether 01/02/2024 is in February. If the cells do not tell, it is as `usual`."""
    cells = (
        pd.Series(column.dropna().unique()).astype("str")
        if column.dtype.kind == "O"
        else pd.Series(dtype="str")
    )
    parts = cells.str.extract(r"^\s*([0-9]{1,2})([-/. ])([0-9]{1,2})\2").dropna()
    if parts.empty:
        return bool(usual)
    first, second = parts[0].astype(int), parts[2].astype(int)
    if (first.max() > 12) != (second.max() > 12):
        return bool(first.max() > 12)
    if usual is None and (
        (parts[1] == ".").all() or (first == 1).all() != (second == 1).all()
    ):  # as months are dated
        return bool((parts[1] == ".").all() or (first == 1).all())
    return usual


def read_dates(column: pd.Series, day_first: bool) -> pd.DatetimeIndex:
    """By the clock of their own place, with NaT where a cell is no date."""
    if isinstance(column.dtype, pd.PeriodDtype):
        return pd.DatetimeIndex(column.dt.to_timestamp())
    if column.dtype.kind == "M":
        return pd.DatetimeIndex(column).tz_localize(None)
    if column.dtype.kind in "iuf":
        if (count := _count_of(values := column.to_numpy(float, na_value=np.nan))) == "digits":
            return pd.to_datetime(
                pd.Index(values).astype("Int64").astype("str"), format="%Y%m%d", errors="coerce"
            )
        origin = "1899-12-30" if count == "D" else "unix"
        return pd.to_datetime(values if count else values * np.nan, unit=count or "s", origin=origin)
    codes, cells = pd.factorize(
        as_text(column).str.replace(r"(:[0-9.]+) ?(Z|UTC|[-+][0-9:]+)$", r"\1", regex=True)
    )
    dates = pd.to_datetime(cells, format="ISO8601", errors="coerce")
    others = cells.where(dates.isna() & cells.str.fullmatch(_WRITTEN))
    dates = dates.where(
        others.isna(), pd.to_datetime(others, format="mixed", dayfirst=day_first, errors="coerce")
    )
    return dates[codes]


def date_parts(dates: pd.DatetimeIndex) -> dict[str, Any]:
    """The trend in days since 1970, the season as the day of the year, the weekday, and the hour."""
    return {
        "trend": ((dates - pd.Timestamp(0)) / _DAY).to_numpy(float),
        "season": dates.day_of_year.to_numpy(float),
        "weekday": pd.Categorical.from_codes(dates.day_of_week, _WEEKDAYS),
        "hour": (24 * (dates - dates.normalize()) / _DAY).to_numpy(float),
    }


def as_written(part: str, value: Any) -> Any:
    """A date's trend as a date again, and any other part of a table as it is."""
    return (
        pd.Timestamp(value, unit="D").date()
        if part.endswith(": trend") and isinstance(value, float)
        else value
    )


def telling_parts(dates: pd.DatetimeIndex) -> tuple[str, ...]:
    """The parts whose cycle comes round in these dates. Else they would only repeat the trend."""
    distinct, days = dates.unique(), (dates.max() - dates.min()) / _DAY
    is_telling = {
        "trend": True,
        "season": days > 400 and distinct.month.nunique() > 1,
        "weekday": days > 13
        and distinct.day_of_week.nunique() > 1
        and 28 * len(distinct.normalize().unique()) > days,
        "hour": days > 1 and distinct.hour.nunique() > 1,
    }
    return tuple(part for part, tells in is_telling.items() if tells)


def _count_of(values: Floats) -> str | None:
    known = values[~np.isnan(values)]
    return next(
        (name for name, (low, high) in _COUNTS.items() if ((low < known) & (known < high)).all()), None
    )
