"""The values that each cell of a row may take. A changed row is a vector of positions on these dials."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import quoted

_N_STEPS, _FEW_VALUES, _MOST_CATEGORIES = 150, 12, 300
# In standard deviations: what a change of category counts, and the least move that is more than a wiggle.
_CATEGORY_COST, _LEAST_MOVE = 4.0, 0.02


@dataclass(frozen=True, eq=False)
class Dial:
    name: Hashable
    values: np.ndarray
    """Numbers in order, or categories as objects. A fixed column has only its own."""
    own: int
    costs: Floats
    """The distance of each value from the row's own."""

    @property
    def is_ordered(self) -> bool:
        return self.values.dtype != object

    def positions(self, most: int) -> Ints:
        """An even sample of the other positions, with both ends and the nearest ones; or every category."""
        others = np.delete(np.arange(len(self.values)), self.own)
        if not self.is_ordered or len(others) <= most:
            return others
        sample = others[np.linspace(0, len(others) - 1, most).round().astype(int)]
        return np.union1d(sample, others[np.abs(others - self.own) == 1])

    def nearest(self, cells: pd.Series) -> Ints:
        """The position that is closest to each of these cells."""
        if not self.is_ordered:
            found = pd.Index(self.values).get_indexer(cells)
            return np.where(found < 0, self.own, found)
        numbers = cells.to_numpy(float, na_value=np.nan)
        found = np.searchsorted((self.values[1:] + self.values[:-1]) / 2, numbers)
        return np.where(np.isnan(numbers), self.own, found)


def make_dials(
    X: pd.DataFrame, row: pd.DataFrame, fixed: Collection[Hashable], bounds: Mapping[Hashable, Any]
) -> list[Dial]:
    """Of the columns of numbers and categories. Dates, free text and a missing number stay as they are."""
    dials = []
    for name, column in X.items():
        own, allowed = row[name].iloc[0], () if name in fixed else bounds.get(name)
        if column.dtype.kind in "iuf" and pd.notna(own):
            dials.append(_number_dial(column, float(own), allowed))
        elif column.dtype.kind in "bO" and column.nunique() <= max(len(column) / 2, _FEW_VALUES):
            dials.append(_category_dial(column, own, allowed))
    return dials


def _number_dial(column: pd.Series, own: float, allowed: Any) -> Dial:
    """Within what the table holds, and with as many decimals as it has."""
    seen = column.to_numpy(float, na_value=np.nan)
    seen = seen[np.isfinite(seen)] if np.isfinite(seen).any() else np.array([own])
    low, high = _interval(column.name, allowed, own)
    values, spread = np.unique(seen), seen.std() or 1.0
    if len(values) > _FEW_VALUES:
        sample = values[:: 1 + len(values) // 200]
        decimals = next((n for n in range(7) if np.allclose(sample.round(n), sample, 1e-7, 0)), 300)
        decimals = min(decimals, max(0, 3 - int(np.floor(np.log10(spread)))))
        first, last = np.clip([low, high], values[0], values[-1])
        steps = np.r_[np.linspace(first, last, _N_STEPS), values[:: 1 + len(values) // _N_STEPS]].round(
            decimals
        )
        values = steps[
            (values[0] <= steps) & (steps <= values[-1]) & (abs(steps - own) >= _LEAST_MOVE * spread)
        ]
    values = np.union1d(values[(low <= values) & (values <= high)], own)
    return Dial(column.name, values, int(np.searchsorted(values, own)), np.abs(values - own) / spread)


def _interval(name: Hashable, allowed: Any, own: float) -> tuple[float, float]:
    named = {None: (None, None), (): (own, own), "up": (own, None), "down": (None, own)}
    try:
        low, high = (
            named[allowed] if allowed is None or isinstance(allowed, str) or not len(allowed) else allowed
        )
        low, high = -np.inf if low is None else float(low), np.inf if high is None else float(high)
    except (KeyError, TypeError, ValueError):
        low = high = np.nan
    if not low <= high:
        raise InputError(
            f'The bounds of {quoted([name])} must be (low, high), "up" or "down", not {allowed!r}.'
        )
    if not low <= own <= high:
        raise InputError(f"The row's {quoted([name])} is {own:g}, outside its bounds {allowed!r}.")
    return low, high


def _category_dial(column: pd.Series, own: object, allowed: Any) -> Dial:
    counts = column.value_counts()
    seen = [value for value in counts.index[counts > 0][:_MOST_CATEGORIES] if value != "?"]
    if allowed is not None:
        if isinstance(allowed, str) or not set(allowed) <= {*counts.index, own}:
            raise InputError(
                f"The bounds of {quoted([column.name])} must be a list of some of {quoted(seen)}."
            )
        seen = list(allowed)
    values = np.array([own, *(value for value in seen if pd.isna(own) or value != own)], object)
    return Dial(column.name, values, 0, np.r_[0, np.full(len(values) - 1, _CATEGORY_COST)])


def changed_rows(row: pd.DataFrame, dials: list[Dial], positions: Ints) -> pd.DataFrame:
    """The row with its dials at each of these positions. The other cells are the row's own, to the bit."""
    columns = {name: column.array.repeat(len(positions)) for name, column in row.items()}
    for dial, turned in zip(dials, positions.T, strict=True):
        if (is_turned := turned != dial.own).any():
            values = dial.values.copy()
            values[dial.own] = values[dial.own - 1]  # a gap may not fit the column's type
            columns[dial.name][is_turned] = pd.array(values).astype(row[dial.name].dtype)[turned[is_turned]]
    return pd.DataFrame(columns, copy=False)
