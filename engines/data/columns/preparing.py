"""From a user's table to what a learner takes, with an account of each change."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Ints
from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import fold, quoted
from interplay.engines.data.columns.encoder import TableEncoder, require_unique_names
from interplay.engines.data.columns.labels import is_unlabeled, read_labels
from interplay.engines.data.columns.marked import MarkedTable
from interplay.engines.data.columns.recognising import read_target, recognise
from interplay.engines.data.series import count_steps, lags_of, leading_date, read_times
from interplay.engines.data.table import frame_of
from interplay.engines.data.values.words import merge_spellings

Task = Literal["classify", "label", "rank"]

_TARGET_NAMES = {"label", "labels", "class", "target", "y", "outcome", "diagnosis", "price"}
_USUAL_LAGS = 14


@dataclass(frozen=True, eq=False)
class PreparedTable:
    features: Any
    """A data frame with no missing cell, or a CSR matrix if the table or its many categories are sparse."""
    feature_names: list[str]
    target: Any
    """To classify, labels as objects, with NaN where unlabelled. To rank, numbers or a `Categorical`."""
    target_name: str
    rows: Ints
    """The position in the table of each row of `features`."""
    notes: list[str]
    left_out: list[Hashable]
    """The columns that can make no feature."""
    ids: list[Hashable]
    """Those of them that `keep` brings back: what only looks like an id or free text."""
    encoder: TableEncoder
    """Makes the same features of a later table."""
    columns: pd.DataFrame
    """What the encoder was fitted to."""
    groups: Ints | None = None
    order: Any = None
    """With `groups`, what a ranker's `fit` takes under these names."""
    lags: int = 0
    has_target: bool = True
    """False for a table that has no column of labels yet."""


def find_column(frame: pd.DataFrame, name: Hashable) -> Any:
    """The column of that name, despite letter case and stray spaces; else the one of that number, from 1."""
    if name in frame.columns:
        return name
    matches = [column for column in frame.columns if fold(column) == fold(name)]
    if len(matches) > 1:
        raise InputError(f"{quoted([name])} could mean any of the columns {quoted(matches)}.")
    if matches:
        return matches[0]
    if str(name).isdecimal() and 1 <= int(str(name)) <= frame.shape[1]:
        return frame.columns[int(str(name)) - 1]
    raise InputError(f"There is no column {quoted([name])}. The columns are {quoted(frame.columns, 40)}.")


def guess_target(frame: pd.DataFrame, task: Task) -> Hashable:
    """The column that a user most likely wants to predict, for a page to propose."""

    def merit(position: int) -> tuple[bool, bool, bool, int]:
        column = frame.iloc[:100_000, position]
        named, few = fold(column.name) in _TARGET_NAMES, 2 <= column.nunique() <= 20
        if task == "rank":
            is_numeric = pd.api.types.is_numeric_dtype(column)
            return is_numeric or few, named, is_numeric, position
        few = few or (task == "label" and not column.count())
        return named, few and column.isna().mean() > 0.5, few, position

    positions = range(frame.shape[1])
    best = max({*positions[:50], *positions[-50:]}, key=merit)
    # A table may have no labels at all: a full column of categories is a feature, unless it is at an end.
    named, has_gaps, few, _ = merit(best)
    is_unlikely = task == "label" and not (named or has_gaps or (few and best in (0, positions[-1])))
    return None if is_unlikely else frame.columns[best]


def usual_lags(n_rows: int) -> int:
    return int(np.clip(n_rows // 5, 1, _USUAL_LAGS))


def prepare_table(
    frame: pd.DataFrame,
    target: Hashable,
    task: Task,
    ignore: Iterable[Hashable] = (),
    unlabeled: object = None,
    keep: Iterable[Hashable] = (),
    missing: Collection[object] | str | float = (),
    decimal: str | None = None,
    *,
    group: Hashable | None = None,
    order: Hashable | None = None,
    lags: int = 0,
) -> PreparedTable:
    """Split a table into features and the column to predict.

    To "classify", every row stays, and categories become one column each. To "rank", rows without a
    target go, and a column of categories or dates stays whole. To "label" is to classify as
    `TableClassifier` does: the encoder reads prose too, though it leaves it out of `features`, and the
    target may be empty or None.

    unlabeled: a label that, like an empty cell, means none; "" says that no label does.
    keep, missing, decimal: as for `TableEncoder`.
    group, order: to rank, the columns that tell which rows belong together, and which come later.
    lags: to rank, so many earlier values of the target are the features, with the columns in `keep`.
        They follow `order`, or else the table's dates or its rows. A lone column gets lags unasked.
    """
    require_unique_names(frame)
    name = None if target is None and task == "label" else find_column(frame, target)
    marks = np.atleast_1d(np.array(missing, object)).tolist()
    ignored, kept = ({find_column(frame, column) for column in names} for names in (ignore, keep))
    group, order = (None if column is None else find_column(frame, column) for column in (group, order))
    table = MarkedTable(frame, marks, decimal)
    if task == "rank":
        values, notes = read_target(table[name], table)
    elif task == "label" and (name is None or is_unlabeled(table[name].to_numpy(object), ()).all()):
        values, notes = np.full(len(frame), np.nan, object), ["No row has a label yet."]
    else:
        values, notes = read_labels(table[name], unlabeled)
    columns = frame.loc[:, ~frame.columns.isin([name, group, *ignored])]
    groups = None if group is None else pd.factorize(merge_spellings(table[group]))[0]
    times = None if order is None else read_times(table[order]).rename(order)
    if task == "rank" and frame.shape[1] == 1 and not lags:
        lags = usual_lags(len(frame))
    if lags:
        times = _dates_among(columns, table) if times is None else times
        columns, rows, lag_notes = _with_lags(columns, values, lags, times, groups, kept)
        kept, notes = set(columns), notes + lag_notes
    else:
        rows = np.flatnonzero(pd.notna(values)) if task == "rank" else np.arange(len(frame))
        columns = columns if len(rows) == len(frame) else columns.iloc[rows]
    encoder = TableEncoder(kept, marks, table.decimal, text=task == "label")
    read = encoder.fit_read(columns)
    encoder.decimal = decimal  # a later file may have its own
    if task != "rank" or encoder.sparse_columns_:
        features, names = encoder.encode(columns, read)
    else:
        features = frame_of({str(column): cells for column, cells in encoder.filled(read).items()})
        names = list(features.columns)
    return PreparedTable(
        features,
        names,
        values[rows],
        "label" if name is None else str(name),
        rows,
        notes + encoder.notes_,
        encoder.left_out_,
        encoder.can_be_kept_,
        encoder,
        columns,
        groups=None if groups is None else groups[rows],
        order=None if times is None else times[rows],
        lags=lags,
        has_target=name is not None,
    )


def _dates_among(columns: pd.DataFrame, table: MarkedTable) -> pd.Index:
    """The dates of the rows, or else their numbers."""
    found = {name: recognise(table[name], table, kept=False) for name in columns}
    name = leading_date((name, finding.values) for name, finding in found.items())
    return pd.RangeIndex(len(columns)) if name is None else found[name].values.rename(name)


def _with_lags(
    columns: pd.DataFrame, values: Any, n_lags: int, times: pd.Index, groups: Ints | None, kept: set[Hashable]
) -> tuple[pd.DataFrame, Ints, list[str]]:
    """The lags beside the kept columns, the positions of their rows, and notes."""
    timed = np.flatnonzero(times.notna())
    groups = None if groups is None else groups[timed]
    is_counted = isinstance(times, pd.RangeIndex) and groups is not None
    steps = (
        pd.Series(timed).groupby(groups).cumcount().to_numpy() if is_counted else count_steps(times[timed])
    )
    lagged, rows = lags_of(values[timed], n_lags, steps, groups)
    by = "the order of the rows" if times.name is None else quoted([times.name])
    notes = [
        f"lagK is the target K steps earlier, by {by}. {len(rows):,} rows have {n_lags} steps before them."
    ]
    if others := [name for name in columns if name not in kept and name != times.name]:
        notes.append(f"Not ranked beside the lags, unless kept: {quoted(others)}.")
    beside = columns.loc[:, columns.columns.isin(kept)].iloc[timed[rows]].reset_index(drop=True)
    return pd.concat([lagged, beside], axis=1), timed[rows], notes
