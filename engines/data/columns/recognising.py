"""What kind a column is: numbers, categories, dates, or nothing that a learner can use."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import MISSING, quoted, tidy
from interplay.engines.data.columns import dates, identifiers, prose
from interplay.engines.data.columns.gaps import CODES, NOWHERE, far_outside, is_missing_code
from interplay.engines.data.columns.kinds import (
    GAP,
    CategoryColumn,
    Column,
    DateColumn,
    NumberColumn,
    TextColumn,
)
from interplay.engines.data.columns.marked import MarkedTable
from interplay.engines.data.values.numbers import Numbers, has_one_length, read_loose
from interplay.engines.data.values.text import as_arrow_text, as_text
from interplay.engines.data.values.words import merge_spellings

_FEW = 20
_FREE_TEXT = "free text, with too many different values to be categories"
_FILLED = "Missing cells became the column's median"


@dataclass(frozen=True, eq=False)
class Finding:
    kind: Column | None
    """None if the column is left out."""
    values: Any = None
    """As `kind` reads them."""
    notes: Sequence[str] = ()
    """What was done with the column, as headings under which to name it."""
    can_be_kept: bool = False


def recognise(column: pd.Series, table: MarkedTable, kept: bool) -> Finding:
    """For a `kept` column, the guess of an id, a day number or free text is overruled."""
    is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
    if is_plain and len(column) and _needs_no_thought(column.name, values := column.to_numpy()):
        return Finding(_number_kind(column.name, values, table), values)
    if column.isna().all():
        return _left_out("empty")
    if dates.is_written_date(column):
        return _dates(column)
    if _is_categories_of_digits(column):
        return _categories(column, kept)
    loose = read_loose(column) if column.dtype.kind == "O" else None
    is_few_words = loose and loose.misfits and column.nunique() <= min(_FEW, _most_words(column))  # 1, 2, 3+
    if column.dtype.kind == "O" and (loose is None or is_few_words):
        return _categories(column, kept)
    found = _numbers(column, table, loose)
    if found.kind is None or kept:
        return found
    known = found.values[~np.isnan(found.values)]
    if dates.is_counted_date(column.name, known):
        return _dates(pd.Series(found.values, name=column.name))
    if identifiers.is_code(column) or identifiers.is_id(column, known):
        return _left_out("ids", can_be_kept=True)
    return Finding(found.kind, found.values, [*found.notes, *[_FILLED] * (len(known) < len(column))])


def recognise_text(column: pd.Series, found: Finding, is_wanted: bool) -> TextColumn | None:
    """Of a column that `recognise` found to be words: prose, or a few words a cell if it `is_wanted`."""
    is_words = isinstance(found.kind, CategoryColumn) or found.notes == _left_out(_FREE_TEXT).notes
    if not is_words or not prose.is_prose(column, is_wanted):
        return None
    kind = TextColumn(column.name, *prose.learn_words(column))
    return kind if kind.words else None


def read_target(column: pd.Series, table: MarkedTable) -> tuple[Any, list[str]]:
    """Numbers to predict, or classes as a `Categorical`, missing where there are none; and notes."""
    column = column.astype("category") if column.dtype.kind == "b" else column
    found, name = recognise(column, table, kept=True), quoted([column.name])
    if isinstance(found.kind, NumberColumn):
        values, what = found.values.astype(float), "number"
        notes = [f"{note}: {name}." for note in found.notes if note != _FILLED]
    elif isinstance(found.kind, CategoryColumn) and len(found.kind.categories) <= _most_words(column):
        values, what = found.values.set_categories([c for c in found.kind.categories if c != GAP]), "class"
        notes = [f"The classes of {name} are {quoted(values.categories)}."]
    else:
        held = quoted(column.dropna().unique()[:3]) or "nothing"
        raise InputError(f"The target {name} must hold numbers, or classes that repeat, but it holds {held}.")
    if n_missing := pd.isna(values).sum():
        notes.append(f"Left out, with no {what} in {name}: {n_missing:,} of {len(column):,} rows.")
    return values, notes


def _left_out(kind: str, can_be_kept: bool = False) -> Finding:
    return Finding(None, notes=[f"Left out as {kind}"], can_be_kept=can_be_kept)


def _needs_no_thought(name: Hashable, values: Floats) -> bool:
    """Whether these numbers have no gap or code and are no ids. A table may have thousands of such."""
    low, high = float(values.min()), float(values.max())
    if not np.isfinite(high - low) or low in CODES or high in CODES or identifiers.has_telling_name(name):
        return False
    return high - low < len(values) - 1 or bool((values[:_FEW] % 1).any())


def _number_kind(name: Hashable, known: Floats, table: MarkedTable) -> NumberColumn:
    ordered, n = np.sort(known), len(known)  # several times quicker than np.median
    median = float(ordered[(n - 1) // 2]) / 2 + float(ordered[n // 2]) / 2
    return NumberColumn(name, median, far_outside(ordered) if table.guesses_codes else NOWHERE)


def _numbers(column: pd.Series, table: MarkedTable, loose: Numbers | None) -> Finding:
    values = table.numbers(column, loose)
    notes = (
        [f"Read as numbers in {loose.unit}" if loose.unit else "Read as numbers, from text"] if loose else []
    )
    if loose and len(bounds := column[as_text(column).str.match("[<>≤≥]")]):
        notes.append(f"Bounds such as {quoted(bounds[:1])} were read as their number")
    if len(unread := column[np.isnan(values)].dropna()):
        notes.append(f"Cells that hold no finite number, such as {quoted(unread[:1])}, count as missing")
    if np.isnan(values).all():
        return _left_out("empty")
    is_code = is_missing_code(values, _number_kind(column.name, values[~np.isnan(values)], table).code_bounds)
    for code in np.unique(values[is_code]):
        notes.append(f"The code {code:.12g} lies far from the other values, and counts as missing")
    values[is_code] = np.nan
    kind = _number_kind(column.name, values[~np.isnan(values)], table)
    return Finding(replace(kind, unit=loose.unit, decimal=table.decimal) if loose else kind, values, notes)


def _dates(column: pd.Series) -> Finding:
    if (day_first := dates.find_day_first(column)) is None:
        return _left_out("dates whose day and month cannot be told apart (write them as 2024-01-31)")
    values = dates.read_dates(column, day_first)
    if (known := values.dropna()).nunique() < 2 or len(known) < 0.8 * column.count():
        return _left_out("dates that are all the same, or that no calendar has")
    kind = DateColumn(
        column.name, known.sort_values()[len(known) // 2].isoformat(), day_first, dates.telling_parts(known)
    )
    note = f"Read as dates, for their {', '.join(kind.part_names)}"
    return Finding(kind, values, [note, *[_FILLED] * (len(known) < len(values))])


def _most_words(column: pd.Series) -> float:
    """Categories come twice on average, except in a tiny table."""
    return column.count() * max(0.5, 5 / len(column))


def _is_categories_of_digits(column: pd.Series) -> bool:
    """Declared as categories, or codes that repeat."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    is_stored_as_text = column.dtype == "str" and has_one_length(as_arrow_text(column))
    return (is_stored_as_text or identifiers.is_code(column)) and column.nunique() <= _most_words(column)


def _categories(column: pd.Series, kept: bool) -> Finding:
    if not kept and identifiers.is_named_id(column):
        return _left_out("ids", can_be_kept=True)
    most, written = len(column) if kept else _most_words(column), column.astype("str").dropna().unique()
    if len(written) > 1.5 * most or len((words := merge_spellings(column)).categories) > most:
        return _left_out(_FREE_TEXT, can_be_kept=True)
    if len(words.unique()) == 1:
        return _left_out("the same in every row")
    note = "Read as categories"
    if len(words.categories) < len({*map(tidy, written)} - MISSING):
        note += ", despite letter case and full stops"
    if words.isna().any():
        words = words.set_categories([*dict.fromkeys([*words.categories, GAP])]).fillna(GAP)
        note += f", with “{GAP}” for missing cells"
    return Finding(CategoryColumn(column.name, tuple(words.categories.tolist())), words, [note])
