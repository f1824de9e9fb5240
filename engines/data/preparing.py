"""From a user's table to what a learner takes, with an account of each change."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from interplay.engines.core.arrays import Ints
from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import fold, quoted
from interplay.engines.data.columns import as_text, coerce_numbers
from interplay.engines.data.labels import read_labels
from interplay.engines.data.words import merge_spellings

Task = Literal["classify", "rank"]

MAX_CATEGORIES = 50
_IDS = "Left out as ids"
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid)($|[\W_])|^(index|idx|row|no\.?|nr\.?|#|unnamed: 0)$)|[a-z]I[dD]$"
)
_TARGET_NAMES = {"label", "labels", "class", "target", "y", "outcome", "diagnosis", "price"}
_DATE = r"(?:[0-9]{4}-[0-9]{2}|[0-9]{1,4}[-/. ](?:[0-9]{1,2}|[A-Za-z]{3,9})[-/. ][0-9]{1,4})(?:[ T].*)?"


@dataclass(frozen=True, eq=False)
class PreparedTable:
    features: Any
    """A data frame with no missing cell, or a CSR matrix if the table was sparse."""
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
    """Those of them that `keep` brings back."""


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
) -> PreparedTable:
    """Split a table into features and the column to predict.

    To "classify", every row stays, and categories become one column each. To "rank", rows without a
    target go, and a categorical column stays whole. `unlabeled` is a label that, like an empty cell, means
    none; "" says that no label does. `keep` names columns that are features though they look like ids.
    """
    if not frame.columns.is_unique:
        raise InputError(f"Several columns are named {quoted(frame.columns[frame.columns.duplicated()])}.")
    name = find_column(frame, target)
    ignored, kept = ({find_column(frame, column) for column in names} for names in (ignore, keep))
    column = frame[name].sparse.to_dense() if isinstance(frame[name].dtype, pd.SparseDtype) else frame[name]
    values, notes = read_labels(column, unlabeled) if task == "classify" else _read_target(column)
    rows = np.arange(len(frame)) if task == "classify" else np.flatnonzero(~np.isnan(values))
    is_feature = ~frame.columns.isin([name, *ignored])
    is_sparse = is_feature & [isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes]
    plain = frame.loc[:, is_feature & ~is_sparse].iloc[rows].reset_index(drop=True)
    features, noted = _read_features(plain, kept, spread=task == "classify" or is_sparse.any())
    names = list(features.columns)
    if is_sparse.any():
        matrix = sparse.csr_matrix(frame.loc[:, is_sparse].sparse.to_coo(), dtype=float)[rows]
        features = sparse.hstack([matrix, features.to_numpy(float)], "csr")
        names = [*frame.columns[is_sparse], *names]
    notes += [f"{heading}: {quoted(columns)}." for heading, columns in noted.items() if heading]
    if not names:
        raise InputError(" ".join(["No column is left to learn from.", *notes]))
    left_out = [column for heading in noted if heading.startswith("Left out") for column in noted[heading]]
    ids = noted.get(_IDS, [])
    return PreparedTable(features, list(map(str, names)), values[rows], str(name), rows, notes, left_out, ids)


def _read_target(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    numbers = coerce_numbers(column)
    if numbers is None or numbers.isna().all():
        found = quoted(column.dropna().unique()[:3]) or "nothing"
        raise InputError(f"The target {quoted([column.name])} must hold numbers, but it holds {found}.")
    n_missing = numbers.isna().sum()
    note = f"Left out, with no number in {quoted([column.name])}: {n_missing:,} of {len(column):,} rows."
    return numbers.to_numpy(), [note] if n_missing else []


def _is_id(column: pd.Series, numbers: pd.Series | None) -> bool:
    if numbers is not None and (numbers % 1 > 0).any():
        return False
    if _ID_NAME.search(str(column.name)):
        return column.nunique() > min(MAX_CATEGORIES, len(column) // 2)
    if numbers is None or len(numbers) < 20 or not numbers.is_unique:
        return False
    is_row_number = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    is_padded = not pd.api.types.is_numeric_dtype(column) and as_text(column).str.match("0[0-9]").any()
    return is_row_number or is_padded or (column.name == "column 1" and numbers.median() >= 10_000)


def _read_feature(column: pd.Series, kept: bool) -> tuple[pd.Series | None, str]:
    """The feature that a column makes, if any, and the heading of the note that names it."""
    if column.isna().all():
        return None, "Left out as empty"
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    numbers = None if is_categorical or column.dtype.kind in "mM" else coerce_numbers(column)
    if not kept and _is_id(column, numbers):
        return None, _IDS
    if numbers is not None and numbers.count():
        heading = "Missing cells became the column's median" if numbers.hasnans else ""
        if len(unread := column[numbers.isna()].dropna()):
            heading = f"Cells that hold no finite number, such as {quoted(unread[:1])}, became the median"
        return numbers.fillna(numbers.median()), heading
    if column.dtype.kind in "mM" or as_text(column.dropna()[:1000]).str.fullmatch(_DATE).mean() > 0.8:
        return None, "Left out as dates"
    most = min(MAX_CATEGORIES, max(5, len(column) // 2))
    if as_text(column).nunique() > 4 * most or len((words := merge_spellings(column)).categories) > most:
        return None, "Left out as free text, with too many different values to be categories"
    if len(words.unique()) == 1:
        return None, "Left out as the same in every row"
    if words.isna().any():
        words = words.add_categories("?").fillna("?")
        return pd.Series(words), "Read as categories, with “?” for missing cells"
    return pd.Series(words), "Read as categories"


def _read_features(
    frame: pd.DataFrame, kept: set[Hashable], spread: bool
) -> tuple[pd.DataFrame, dict[str, list[Hashable]]]:
    """The features, and the columns under each note's heading. `spread` gives each category a column."""
    # Most columns of numbers need no thought, which matters when there are thousands.
    numbers = frame.iloc[:, 1:].select_dtypes("number", exclude="timedelta")
    values = numbers.to_numpy(float, na_value=np.nan)
    is_ready = np.isfinite(values).all(axis=0) & (values[-1] - values[0] != len(values) - 1)
    ready = {
        name: values[:, j] for j, name in enumerate(numbers) if is_ready[j] and not _ID_NAME.search(str(name))
    }
    features, noted = {}, defaultdict(list)
    for name in frame:
        feature, heading = (ready[name], "") if name in ready else _read_feature(frame[name], name in kept)
        noted[heading].append(name)
        if feature is None:
            continue
        if spread and isinstance(feature.dtype, pd.CategoricalDtype):
            features.update(pd.get_dummies(feature, prefix=str(name), prefix_sep=" = ", dtype=float).items())
        else:
            features[str(name)] = feature
    return pd.DataFrame(features, index=frame.index), noted
