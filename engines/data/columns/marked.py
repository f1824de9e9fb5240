"""A table whose columns share a decimal mark and the marks of a missing cell."""

from collections.abc import Collection, Hashable
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from interplay.engines.core.arrays import Floats
from interplay.engines.data.cells import tidy
from interplay.engines.data.values.numbers import Numbers, find_decimal, read_loose
from interplay.engines.data.values.text import as_text

_DITTO = ('"', "''", "〃", "”", "„")


class MarkedTable:
    def __init__(self, frame: pd.DataFrame, missing: Collection[object], decimal: str | None = None) -> None:
        self._frame, self._given_decimal = frame.copy(deep=False), decimal
        self._told, self._frame.attrs = frame.attrs, {}  # pandas would copy them for each column
        self._marks = [tidy(mark) for mark in missing]
        spelled = [mark.replace("−", "-").replace(",", ".") for mark in self._marks]
        self._marked_numbers = list(pd.Series(pd.to_numeric(spelled, errors="coerce")).dropna())
        self.guesses_codes = "" not in self._marks

    @cached_property
    def decimal(self) -> str | None:
        """As the user says, or the file's reader, or else the numbers among the text."""
        words = (self[name][:1000] for name, dtype in self._frame.dtypes.items() if dtype.kind == "O")
        return self._given_decimal or self._told.get("decimal") or find_decimal(map(read_loose, words))

    def __getitem__(self, name: Hashable) -> pd.Series:
        """The column, with gaps for the cells that are named missing, and with ditto marks written out."""
        column = self._frame[name]
        column = column.sparse.to_dense() if isinstance(column.dtype, pd.SparseDtype) else column
        if any(self._marks) and column.dtype.kind in "iufO":
            is_marked = column.isin(self._marked_numbers)
            column = column.mask(is_marked | (column.dtype.kind == "O" and as_text(column).isin(self._marks)))
        if column.dtype.kind == "O" and (is_ditto := column.isin(_DITTO)).any():
            column = column.where(~is_ditto, column.mask(is_ditto).ffill())
        return column

    def numbers(self, column: pd.Series, loose: Numbers | None, usual_decimal: str | None = None) -> Floats:
        """Finite floats and NaN, from numbers or durations, or from what `read_loose` made of a column."""
        if loose:
            values = loose.values(self.decimal or usual_decimal, self._told.get("separator", ","))
        else:
            numbers = column if is_numeric_dtype(column) else column.dt.total_seconds()
            values = numbers.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values) & ~np.isin(values, self._marked_numbers), values, np.nan)
