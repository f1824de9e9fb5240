"""What a column is to a learner: numbers, categories, or nothing that it can use."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import MISSING, quoted, tidy
from interplay.engines.data.columns import identifiers
from interplay.engines.data.columns.gaps import CODES, find_missing_codes
from interplay.engines.data.limits import stop_if_abandoned
from interplay.engines.data.values.numbers import find_decimal, has_one_length, read_loose
from interplay.engines.data.values.text import as_arrow_text, as_text
from interplay.engines.data.values.words import merge_spellings

_DITTO = ('"', "''", "〃", "”", "„")
_FEW = 20


@dataclass(frozen=True, eq=False)
class Feature:
    values: Floats | pd.Categorical | None
    """Without gaps; None if the column is left out."""
    notes: Sequence[str] = ()
    """What was done with the column, as headings under which to name it."""
    can_be_kept: bool = False


def _unless_kept(kind: str) -> Feature:
    return Feature(None, [f"Left out as {kind}"], can_be_kept=True)


class ColumnReader:
    """Reads the columns of one table, which share a decimal mark and the marks of a missing cell."""

    def __init__(self, frame: pd.DataFrame, decimal: str | None, missing: Collection[object]) -> None:
        self._frame, self._marks = frame.copy(deep=False), [tidy(mark) for mark in missing]
        told, self._frame.attrs = frame.attrs, {}  # pandas would copy them for each column
        self._separator = told.get("separator", ",")
        self._decimal = decimal or told.get("decimal")
        if not self._decimal:
            words = (self.cells(name)[:1000] for name, dtype in frame.dtypes.items() if dtype.kind == "O")
            self._decimal = find_decimal(map(read_loose, words))

    def cells(self, name: Hashable) -> pd.Series:
        """The column, with gaps for the cells that are named missing, and with ditto marks written out."""
        column = self._frame[name]
        column = column.sparse.to_dense() if isinstance(column.dtype, pd.SparseDtype) else column
        if any(self._marks) and column.dtype.kind in "iufO":
            is_marked = column.isin(self._marked_numbers())
            column = column.mask(is_marked | (column.dtype.kind == "O" and as_text(column).isin(self._marks)))
        if column.dtype.kind == "O" and (is_ditto := column.isin(_DITTO)).any():
            column = column.where(~is_ditto, column.mask(is_ditto).ffill())
        return column

    def target(self, name: Hashable) -> tuple[Floats, list[str]]:
        """Numbers to predict, NaN where there are none, and notes."""
        column = self.cells(name)
        values, notes = self._numbers(column) or (np.array([np.nan]), [])
        if np.isnan(values).all():
            found = quoted(column.dropna().unique()[:3]) or "nothing"
            raise InputError(f"The target {quoted([name])} must hold numbers, but it holds {found}.")
        notes = [f"{note}: {quoted([name])}." for note in notes]
        if n_missing := np.isnan(values).sum():
            notes.append(
                f"Left out, with no number in {quoted([name])}: {n_missing:,} of {len(column):,} rows."
            )
        return values, notes

    def features(
        self, names: Sequence[Hashable], rows: np.ndarray, kept: Collection[Hashable]
    ) -> dict[Hashable, Feature]:
        """Of these rows. For the `kept` columns, the guess of an id, a date or free text is overruled."""
        features, taken = {}, slice(None) if len(rows) == len(self._frame) else rows
        for name in names:
            stop_if_abandoned()
            column = self.cells(name)
            is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
            if is_plain and _needs_no_thought(name, values := column.to_numpy()[taken]):
                features[name] = Feature(values)
            else:
                features[name] = self._feature(column.iloc[taken], name in kept)
        return features

    def _feature(self, column: pd.Series, kept: bool) -> Feature:
        if column.isna().all():
            return Feature(None, ["Left out as empty"])
        if not is_numeric_dtype(column) and identifiers.is_written_date(column):
            return Feature(None, ["Left out as dates"])
        if _is_categories_of_digits(column) or (read := self._numbers(column, or_words=True)) is None:
            return _categories(column, kept)
        values, notes = read
        if not len(known := values[~np.isnan(values)]):
            return Feature(None, ["Left out as empty"])
        if not kept and identifiers.is_counted_date(column.name, known):
            return _unless_kept("dates")
        if not kept and (identifiers.is_code(column) or identifiers.is_id(column, known)):
            return _unless_kept("ids")
        if len(known) < len(values):
            notes.append("Missing cells became the column's median")
        return Feature(np.where(np.isnan(values), np.median(known), values), notes)

    def _numbers(self, column: pd.Series, or_words: bool = False) -> tuple[Floats, list[str]] | None:
        """Finite floats and NaN, and notes. With `or_words`, a few values such as 1, 2 and 3+ give None."""
        notes = []
        if is_numeric_dtype(column):
            values = column.to_numpy(float, na_value=np.nan)
        else:
            loose = None if column.dtype.kind in "mM" else read_loose(column)
            if loose is None or (
                or_words and loose.misfits and column.nunique() <= min(_FEW, _most_words(column))
            ):
                return None
            values = loose.values(self._decimal, self._separator)
            notes += [f"Read as numbers in {loose.unit}"] * bool(loose.unit)
            if len(bounds := column[as_text(column).str.match("[<>≤≥]")]):
                notes.append(f"Bounds such as {quoted(bounds[:1])} were read as their number")
        if len(unread := column[~np.isfinite(values)].dropna()):
            notes.append(f"Cells that hold no finite number, such as {quoted(unread[:1])}, count as missing")
        codes = [] if "" in self._marks else find_missing_codes(values)
        notes += [
            f"The code {code:.12g} lies far from the other values, and counts as missing" for code in codes
        ]
        is_gap = ~np.isfinite(values) | np.isin(values, [*codes, *self._marked_numbers()])
        return np.where(is_gap, np.nan, values), notes

    def _marked_numbers(self) -> list[float]:
        marks = [mark.replace("−", "-").replace(",", ".") for mark in self._marks]
        return [number for number in pd.to_numeric(marks, errors="coerce") if not np.isnan(number)]


def _needs_no_thought(name: Hashable, values: Floats) -> bool:
    """Whether these numbers have no gap or code and are no ids. A table may have thousands of such."""
    low, high = float(values.min()), float(values.max())
    if not np.isfinite(high - low) or low in CODES or high in CODES or identifiers.has_telling_name(name):
        return False
    return high - low < len(values) - 1 or bool((values[:_FEW] % 1).any())


def _most_words(column: pd.Series) -> float:
    """Categories come twice on average, except in a tiny table."""
    return column.count() * max(0.5, 5 / len(column))


def _is_categories_of_digits(column: pd.Series) -> bool:
    """Declared as categories, or codes that repeat."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    is_stored_as_text = column.dtype == "str" and has_one_length(as_arrow_text(column))
    return (is_stored_as_text or identifiers.is_code(column)) and column.nunique() <= _most_words(column)


def _categories(column: pd.Series, kept: bool) -> Feature:
    if not kept and identifiers.is_named_id(column):
        return _unless_kept("ids")
    most = len(column) if kept else _most_words(column)
    written = column.astype("str").dropna().unique()
    if len(written) > 1.5 * most or len((words := merge_spellings(column)).categories) > most:
        return _unless_kept("free text, with too many different values to be categories")
    if len(words.unique()) == 1:
        return Feature(None, ["Left out as the same in every row"])
    note = "Read as categories"
    if len(words.categories) < len({*map(tidy, written)} - MISSING):
        note += ", despite letter case and full stops"
    if words.isna().any():
        words = words.set_categories([*dict.fromkeys([*words.categories, "?"])]).fillna("?")
        note += ", with “?” for missing cells"
    return Feature(words, [note])
