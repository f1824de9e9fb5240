"""A user's table as numbers and categories without gaps. A column is one such part, or several."""

import warnings
from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_object_dtype
from scipy.sparse import issparse
from sklearn.utils import check_array

from interplay.engines.core.arrays import Ints
from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import quoted
from interplay.engines.data.columns.encoder import TableEncoder, Values
from interplay.engines.data.columns.kinds import CategoryColumn
from interplay.engines.data.series import leading_date

_TELLING_GAPS = 10


def _is_sparse(dtype: Any) -> bool:
    return isinstance(dtype, pd.SparseDtype) and dtype.kind in "biuf" and dtype.fill_value == 0


def check_features(X: Any) -> Any:
    """X as a data frame, an array or CSR, having refused infinite cells by column."""
    if not isinstance(X, pd.DataFrame):
        X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)
        if X.dtype.kind in "biuf" and not np.isinf(X.data if issparse(X) else X).any():
            return X
        X = pd.DataFrame(X.toarray() if issparse(X) else X).infer_objects()
    if X.shape[1] == 0:
        raise InputError("The table has no feature columns.")
    if all(map(_is_sparse, X.dtypes)) and not np.isinf((matrix := X.sparse.to_coo()).data).any():
        return matrix.tocsr()
    is_float, infinite = np.array([dtype.kind == "f" for dtype in X.dtypes]), np.zeros(X.shape[1], bool)
    infinite[is_float] = np.isinf(X.iloc[:, is_float].to_numpy(float, na_value=0)).any(axis=0)
    for i in np.flatnonzero(list(map(is_object_dtype, X.dtypes))):
        infinite[i] = X.iloc[:, i].isin([np.inf, -np.inf]).any()
    if len(columns := X.columns[infinite]):
        named = ", ".join(repr(str(name)) for name in columns[:5]) + ", …" * (len(columns) > 5)
        raise InputError(f"Infinite values (inf) in column {named}: fill them in or drop those rows.")
    return X


def take_rows(X: Any, rows: Ints) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X.iloc[rows]
    return pd.DataFrame(X[rows].toarray() if issparse(X) else X[rows])


def _for_encoder(column: pd.Series) -> pd.Series:
    """Whole numbers that someone keeps as text, and that repeat, are codes."""
    if isinstance(column.dtype, pd.SparseDtype):
        return column.sparse.to_dense()
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    try:
        distinct = column.dropna().astype(object).unique()
    except TypeError as error:
        raise TypeError(f"Each cell of the argument must be a string or a number: {error}.") from error
    are_digits = all(isinstance(cell, str) and cell.isdecimal() for cell in distinct)
    if are_digits and 2 * len(distinct) <= len(column):
        return column.astype("category")
    return (column.astype(object) if isinstance(column.dtype, pd.ArrowDtype) else column).infer_objects()


@dataclass(frozen=True, eq=False)
class PartReader:
    """The first parts are the table's own columns, a date as its trend. After them come the dates' cycles,
    and for each column with many gaps, whether the cell is missing."""

    columns: Sequence[str]
    names: Sequence[str]
    owners: Ints
    """The column of each part."""
    encoder: TableEncoder | None = None
    """None for a table of numbers without gaps."""
    date: Hashable | None = None
    """The column that dates the rows."""

    @classmethod
    def of_numbers(cls, columns: Sequence[str]) -> Self:
        return cls(columns, columns, np.arange(len(columns)))

    @classmethod
    def fit_read(cls, table: pd.DataFrame, columns: Sequence[str], extras: bool) -> tuple[Self, list[Any]]:
        """The reader, and this table's parts. Without `extras`, each column is one part."""
        if all(dtype.kind in "biuf" for dtype in table.dtypes):
            numbers = table.to_numpy(float, na_value=np.nan)
            if not np.isnan(numbers).any():
                return cls.of_numbers(columns), list(numbers.T)
        encoder = TableEncoder(keep=set(columns), missing=[""])
        values = encoder.fit_read(table := table.set_axis(columns, axis=1).apply(_for_encoder))
        if lost := [name for name in encoder.left_out_ if table[name].nunique() > 1]:
            why = " ".join(note for note in encoder.notes_ if note.startswith("Left out"))
            warnings.warn(f"{quoted(lost)} could not be read, and will rank last. {why}", stacklevel=2)
        parts = _parts(encoder, values)
        names, owners = [next(iter(parts.get(name, [name]))) for name in columns], list(range(len(columns)))
        for owner, name in enumerate(columns if extras else ()):
            for part, cells in list(parts.get(name, {}).items())[1:]:
                if part != f"{name}: missing" or cells.sum() >= _TELLING_GAPS:
                    names.append(part)
                    owners.append(owner)
        reader = cls(columns, names, np.array(owners), encoder, leading_date(values.items()))
        return reader, reader._pick(parts, range(len(names)), len(table))

    def read(self, X: Any, which: Ints) -> list[Any]:
        """These parts of other rows. A frame's columns are found by name, if it has the names."""
        by_name = isinstance(X, pd.DataFrame) and set(self.columns) <= set(map(str, X.columns))
        table = X.rename(columns=str)[self.columns] if by_name else check_features(X)
        if table.shape[1] != len(self.columns):
            raise InputError(f"The rows must have the columns {quoted(self.columns, 40)}.")
        if self.encoder is None:
            chosen = table.iloc[:, which] if isinstance(table, pd.DataFrame) else table[:, which]
            return list(take_rows(chosen, np.arange(table.shape[0])).to_numpy(float, na_value=np.nan).T)
        table = take_rows(table, np.arange(table.shape[0])).set_axis(self.columns, axis=1)
        encoder, needed = copy(self.encoder), {self.columns[i] for i in self.owners[which]}
        encoder.columns_ = [kind for kind in encoder.columns_ if kind.name in needed]  # few, in a wide table
        return self._pick(_parts(encoder, encoder.read(table)), which, len(table))

    def _pick(self, parts: dict[Any, dict[str, Any]], which: Any, n_rows: int) -> list[Any]:
        """A column that the encoder left out is constant."""
        return [
            parts.get(self.columns[self.owners[i]], {}).get(self.names[i], np.zeros(n_rows)) for i in which
        ]


def _parts(encoder: TableEncoder, values: Values) -> dict[Any, dict[str, Any]]:
    """For each column, all its parts by name."""
    parts, filled = {}, encoder.filled(values)
    for kind in encoder.columns_:
        parts[kind.name] = kind.parts(filled[kind.name])
        if not isinstance(kind, CategoryColumn):  # where a gap is a category
            parts[kind.name][f"{kind.name}: missing"] = pd.isna(values[kind.name]).astype(float)
    return parts
