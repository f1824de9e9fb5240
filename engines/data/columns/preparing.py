"""From a user's table to what a learner takes, with an account of each change."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from interplay.engines.core.arrays import Ints
from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import fold, quoted
from interplay.engines.data.columns.features import ColumnReader
from interplay.engines.data.columns.labels import read_labels
from interplay.engines.data.limits import require_size
from interplay.engines.data.table import frame_of

Task = Literal["classify", "rank"]

_TARGET_NAMES = {"label", "labels", "class", "target", "y", "outcome", "diagnosis", "price"}
_MOST_DENSE_ZEROS = 5_000_000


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
    """Those of them that `keep` brings back: what only looks like an id, a date or free text."""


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
    target go, and a categorical column stays whole.

    unlabeled: a label that, like an empty cell, means none; "" says that no label does.
    keep: columns that are features though they look like ids, day numbers or free text.
    missing: more marks of a missing cell. With "" among them, codes such as −999 are numbers unless named.
    decimal: for numbers in text, where neither the cells nor the file that they were read from tell it.
    """
    if not frame.columns.is_unique:
        raise InputError(f"Several columns are named {quoted(frame.columns[frame.columns.duplicated()])}.")
    name = find_column(frame, target)
    ignored, kept = ({find_column(frame, column) for column in names} for names in (ignore, keep))
    reader = ColumnReader(frame, decimal, np.atleast_1d(np.array(missing, object)).tolist())
    values, notes = read_labels(reader.cells(name), unlabeled) if task == "classify" else reader.target(name)
    rows = np.arange(len(frame)) if task == "classify" else np.flatnonzero(~np.isnan(values))
    is_feature = ~frame.columns.isin([name, *ignored])
    is_sparse = is_feature & [isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes]
    read = reader.features(frame.columns[is_feature & ~is_sparse], rows, kept)
    noted = defaultdict(list)
    for column, feature in read.items():
        for heading in feature.notes:
            noted[heading].append(column)
    notes += [f"{heading}: {quoted(columns)}." for heading, columns in noted.items()]
    used = {str(column): feature.values for column, feature in read.items() if feature.values is not None}
    if not used and not is_sparse.any():
        raise InputError(" ".join(["No column is left to learn from.", *notes]))
    names = _spread_names(used) if task == "classify" or is_sparse.any() else list(used)
    is_dense = len(names) <= 2 * len(used) or len(rows) * (len(names) - len(used)) <= _MOST_DENSE_ZEROS
    require_size(len(rows), len(names), is_dense, "With a column for each category, the table")
    if is_sparse.any():
        matrix = sparse.csr_matrix(frame.loc[:, is_sparse].sparse.to_coo(), dtype=float)[rows]
        features = sparse.hstack([matrix, _spread_sparse(used, len(rows))], "csr")
        names = [*map(str, frame.columns[is_sparse]), *names]
    elif is_dense:
        columns = _spread(used) if task == "classify" else used.values()
        features = frame_of(dict(enumerate(columns))).set_axis(names, axis=1)
    else:
        features = _spread_sparse(used, len(rows))
    left_out = [column for column, feature in read.items() if feature.values is None]
    ids = [column for column in left_out if read[column].can_be_kept]
    return PreparedTable(features, names, values[rows], str(name), rows, notes, left_out, ids)


def _spread_names(columns: dict[str, Any]) -> list[str]:
    names: list[str] = []
    for name, values in columns.items():
        names += [f"{name} = {word}" for word in values.categories] if _has_words(values) else [name]
    return names


def _spread(columns: dict[str, Any]) -> Iterator[np.ndarray]:
    """Each category becomes a column of 0 and 1."""
    for values in columns.values():
        if _has_words(values):
            yield from ((values.codes == code).view(np.int8) for code in range(len(values.categories)))
        else:
            yield values


def _spread_sparse(columns: dict[str, Any], n_rows: int) -> sparse.csr_matrix:
    """The same without the zeros: each column puts one value in each row."""
    places, entries = np.zeros((n_rows, len(columns)), np.int32), np.ones((n_rows, len(columns)))
    width = 0
    for j, values in enumerate(columns.values()):
        if _has_words(values):
            places[:, j] = values.codes
        else:
            entries[:, j] = values
        places[:, j] += width
        width += len(values.categories) if _has_words(values) else 1
    starts = np.arange(n_rows + 1) * len(columns)
    return sparse.csr_matrix((entries.ravel(), places.ravel(), starts), (n_rows, width))


def _has_words(values: Any) -> bool:
    return isinstance(values, pd.Categorical)
