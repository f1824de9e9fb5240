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
from interplay.engines.data.columns.labels import read_labels
from interplay.engines.data.columns.marked import MarkedTable
from interplay.engines.data.columns.recognising import read_target
from interplay.engines.data.table import frame_of

Task = Literal["classify", "rank"]

_TARGET_NAMES = {"label", "labels", "class", "target", "y", "outcome", "diagnosis", "price"}


@dataclass(frozen=True, eq=False)
class PreparedTable:
    features: Any
    """A data frame with no missing cell, or a CSR matrix if the table or its many categories are sparse."""
    feature_names: list[str]
    target: np.ndarray
    """Labels as objects, with NaN where unlabelled; or numbers to predict."""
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
        named = fold(column.name) in _TARGET_NAMES
        if task == "rank":
            return pd.api.types.is_numeric_dtype(column), named, True, position
        few = 2 <= column.nunique() <= 20
        return named, few and column.isna().mean() > 0.5, few, position

    positions = range(frame.shape[1])
    return frame.columns[max({*positions[:50], *positions[-50:]}, key=merit)]


def prepare_table(
    frame: pd.DataFrame,
    target: Hashable,
    task: Task,
    ignore: Iterable[Hashable] = (),
    unlabeled: object = None,
    keep: Iterable[Hashable] = (),
    missing: Collection[object] | str | float = (),
    decimal: str | None = None,
) -> PreparedTable:
    """Split a table into features and the column to predict.

    To "classify", every row stays, and categories become one column each. To "rank", rows without a
    target go, and a column of categories or dates stays whole.

    unlabeled: a label that, like an empty cell, means none; "" says that no label does.
    keep, missing, decimal: as for `TableEncoder`.
    """
    require_unique_names(frame)
    name, marks = find_column(frame, target), np.atleast_1d(np.array(missing, object)).tolist()
    ignored, kept = ({find_column(frame, column) for column in names} for names in (ignore, keep))
    table = MarkedTable(frame, marks, decimal)
    values, notes = (
        read_labels(table[name], unlabeled) if task == "classify" else read_target(table[name], table)
    )
    rows = np.arange(len(frame)) if task == "classify" else np.flatnonzero(~np.isnan(values))
    columns = frame.loc[:, ~frame.columns.isin([name, *ignored])]
    columns = columns if len(rows) == len(frame) else columns.iloc[rows]
    encoder = TableEncoder(kept, marks, table.decimal)
    read = encoder.fit_read(columns)
    if task == "classify" or encoder.sparse_columns_:
        features, names = encoder.encode(columns, read)
    else:
        features = frame_of({str(column): cells for column, cells in encoder.filled(read).items()})
        names = list(features.columns)
    notes += encoder.notes_
    return PreparedTable(
        features,
        names,
        values[rows],
        str(name),
        rows,
        notes,
        encoder.left_out_,
        encoder.can_be_kept_,
        encoder,
    )
