"""The kinds of column. Each holds, as plain data, what a first table taught, and reads later ones alike."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import MISSING, MISSING_NUMBER, fold, quoted, tidy
from interplay.engines.data.columns.dates import date_parts, find_day_first, read_dates
from interplay.engines.data.columns.gaps import is_missing_code
from interplay.engines.data.columns.marked import MarkedTable
from interplay.engines.data.values.numbers import read_loose
from interplay.engines.data.values.text import as_text

GAP = "?"
"""The category of a missing cell."""


@dataclass(frozen=True)
class NumberColumn:
    name: Hashable
    median: float
    code_bounds: tuple[float, float]
    """Outside these, codes such as −999 are gaps."""
    unit: str = ""
    decimal: str | None = None

    def read(self, column: pd.Series, table: MarkedTable) -> Floats:
        loose = None
        if column.dtype.kind == "O":
            truths = as_text(column).str.lower().map({"false": 0.0, "true": 1.0})
            column = column.astype(object).where(truths.isna(), truths) if truths.count() else column
            if (loose := read_loose(column)) is None:
                _refuse_digits(column, "numbers")
                return np.full(len(column), np.nan)
            if loose.unit and self.unit and loose.unit != self.unit:
                raise InputError(f"Column {quoted([self.name])} is in {loose.unit}, but was in {self.unit}.")
        values = table.numbers(column, loose, self.decimal)
        return np.where(is_missing_code(values, self.code_bounds), np.nan, values)

    def fill(self, values: Floats) -> Floats:
        return np.where(is_gap, self.median, values) if (is_gap := np.isnan(values)).any() else values

    def parts(self, values: Floats) -> dict[str, Any]:
        return {str(self.name): values}


@dataclass(frozen=True)
class CategoryColumn:
    name: Hashable
    categories: tuple[Any, ...]

    def read(self, column: pd.Series, _table: MarkedTable) -> pd.Categorical:
        """A word that the first table did not have is in no category."""
        codes, written = pd.factorize(column)
        exact = {_spelled(word): code for code, word in enumerate(self.categories)}
        alike = {fold(word).removesuffix("."): code for word, code in exact.items()}
        gap = exact.get(GAP, -1)
        found = [
            exact.get(word, gap if word in MISSING else alike.get(fold(word).removesuffix("."), -1))
            for word in map(_spelled, written)
        ]
        return pd.Categorical.from_codes(np.array([*found, gap])[codes], self.categories)

    def fill(self, values: pd.Categorical) -> pd.Categorical:
        return values

    def parts(self, values: pd.Categorical) -> dict[str, Any]:
        return {str(self.name): values}


@dataclass(frozen=True)
class DateColumn:
    name: Hashable
    median: str
    day_first: bool
    part_names: tuple[str, ...]
    """Those of trend, season, weekday and hour that the first table's dates could tell."""

    def read(self, column: pd.Series, _table: MarkedTable) -> pd.DatetimeIndex:
        dates = read_dates(column, bool(find_day_first(column, self.day_first)))
        if dates.isna().all():
            _refuse_digits(column, "dates")
        return dates

    def fill(self, values: pd.DatetimeIndex) -> pd.DatetimeIndex:
        return values.fillna(pd.Timestamp(self.median).as_unit(values.unit))

    def parts(self, values: pd.DatetimeIndex) -> dict[str, Any]:
        parts = date_parts(values)
        return {f"{self.name}: {part}": parts[part] for part in self.part_names}


@dataclass(frozen=True)
class TextColumn:
    name: Hashable
    words: tuple[str, ...]
    idf: tuple[float, ...]
    """Each word's inverse document frequency."""


Column: TypeAlias = NumberColumn | CategoryColumn | DateColumn


def _spelled(word: object) -> str:
    """Alike for the code 7, whether a file gives it as text, as a whole number or, beside gaps, as 7.0."""
    return str(int(word)) if isinstance(word, float) and word.is_integer() else tidy(word)


def _refuse_digits(column: pd.Series, expected: str) -> None:
    """Of a column in which nothing could be read. One word throughout may be a way to write a gap."""
    words = [word for word in as_text(column).unique() if word not in MISSING_NUMBER]
    if len(words) > 1 or any(map(str.isdigit, "".join(words))):
        raise InputError(
            f"Column {quoted([column.name])} should hold {expected}, but holds {quoted(words, 3)}."
        )
