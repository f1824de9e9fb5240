"""A user's table on the unit cube, and back. Each column, categorical or not, becomes one coordinate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_object_dtype
from scipy.sparse import csc_array, issparse, vstack
from sklearn.utils import check_array, column_or_1d

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.errors import InputError
from interplay.engines.data.frames import as_numbers, warn_if_misaligned

MIN_ROWS = 10
_SKEWED = 6.0  # range over interquartile range; a normal sample of 1,000 has about 5
_WILD = 500.0  # range over that of the central nine tenths
_ROWS_PER_LEVEL = 20
_FEW_VALUES = 20
_QUANTILES = np.linspace(0, 1, 41)


def check_target(y: Any, X: Any) -> Floats:
    n_rows = X.shape[0]
    warn_if_misaligned(X, y)
    if y is None:
        raise InputError("Ranking requires y to be passed, but the target y is None.")
    if np.iscomplexobj(y := column_or_1d(y, warn=True)):
        raise InputError("The target must be real numbers, not complex ones.")
    if len(y) != n_rows:
        raise InputError(f"X has {n_rows} rows but the target has {len(y)}.")
    if n_rows < MIN_ROWS:
        raise InputError(f"Too few rows: ranking needs at least {MIN_ROWS}, and n_samples = {n_rows}.")
    if n_missing := pd.isna(y).sum():
        raise InputError(f"The target has {n_missing} missing values (NaN); drop those rows.")
    try:
        numbers = y.astype(float) if y.dtype.kind in "biufO" else None
    except (TypeError, ValueError):
        numbers = None
    if numbers is None:
        raise InputError(f"The target must be numeric, but it holds values such as {str(y[0])!r}.")
    if not np.isfinite(numbers).all():
        raise InputError("The target has infinite values; drop those rows.")
    if np.ptp(numbers) == 0:
        raise InputError(f"The target is constant (always {numbers[0]:g}), so no feature can explain it.")
    return numbers


def standardize(values: Floats, rows: Ints | slice = slice(None)) -> tuple[Floats, float, float]:
    """The values in standard deviations from the mean of these rows, that mean, and that deviation."""
    size = np.abs(values[rows]).max() or 1.0  # the squares of 1e200 overflow, and those of 1e-200 vanish
    mean, deviation = (values[rows] / size).mean(), (values[rows] / size).std() or 1.0
    return (values / size - mean) / deviation, mean * size, deviation * size


def _is_sparse(dtype: Any) -> bool:
    return isinstance(dtype, pd.SparseDtype) and dtype.kind in "biuf" and dtype.fill_value == 0


def check_features(X: Any) -> Any:
    """X as a data frame, an array or CSR, having refused missing and infinite cells by column."""
    if not isinstance(X, pd.DataFrame):
        X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)
        if X.dtype.kind in "biuf":
            if not np.isfinite(X.data if issparse(X) else X).all():
                check_features(pd.DataFrame(X.toarray() if issparse(X) else X))
            return X
        X = pd.DataFrame(X).infer_objects()
    if X.shape[1] == 0:
        raise InputError("The table has no feature columns.")
    if all(map(_is_sparse, X.dtypes)) and np.isfinite((matrix := X.sparse.to_coo()).data).all():
        return matrix.tocsr()
    missing, infinite = X.isna().to_numpy(bool).any(axis=0), np.zeros(X.shape[1], bool)
    is_float = np.array([dtype.kind == "f" for dtype in X.dtypes])
    infinite[is_float] = np.isinf(X.iloc[:, is_float].to_numpy(float, na_value=0)).any(axis=0)
    for i in np.flatnonzero(list(map(is_object_dtype, X.dtypes))):
        infinite[i] = X.iloc[:, i].isin([np.inf, -np.inf]).any()
    for what, is_bad in (("Missing values (NaN)", missing), ("Infinite values (inf)", infinite)):
        if len(columns := X.columns[is_bad]):
            named = ", ".join(repr(str(name)) for name in columns[:5]) + ", …" * (len(columns) > 5)
            raise InputError(f"{what} in column {named}: fill them in or drop those rows.")
    return X


def take_rows(X: Any, rows: Ints) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X.iloc[rows]
    return pd.DataFrame(X[rows].toarray() if issparse(X) else X[rows])


def if_sparse(X: Any, rows: Ints) -> csc_array | None:
    """These rows as a sparse matrix, if they are one already, or are numbers of which nine tenths are 0."""
    if issparse(X):
        return csc_array(X[rows], dtype=float)
    if isinstance(X, pd.DataFrame) and any(dtype.kind not in "biuf" for dtype in X.dtypes):
        return None
    if take_rows(X, rows[:100]).to_numpy(bool).mean() > 0.1:
        return None
    blocks = (take_rows(X, block).to_numpy(float) for block in np.array_split(rows, 10))  # to spare memory
    return vstack(list(map(csc_array, blocks)), "csc")


@dataclass(frozen=True, eq=False)
class Axis:
    """One column's scale: `values[k]` lies at `positions[k]`, and numbers between them in proportion."""

    values: Any
    positions: Floats

    @property
    def is_categorical(self) -> bool:
        return self.values.dtype == object

    @property
    def is_constant(self) -> bool:
        return bool(self.values[0] == self.values[-1])

    def decode(self, positions: Floats) -> Any:
        """The numbers, or the nearest categories, at these positions."""
        if self.is_categorical:
            return self.values[np.searchsorted((self.positions[1:] + self.positions[:-1]) / 2, positions)]
        return np.interp(positions, self.positions, self.values)

    def tell(self, start: float, end: float) -> str:
        """A move in words. The solvers treat a category as a number, so its move may stop part of the way."""
        before, after = self.decode(np.array([start, end]))
        if not self.is_categorical:
            return tell_move(before, after)
        if before != after:
            return f"{before} → {after}"
        neighbour = list(self.values).index(before) + (1 if end > start else -1)
        return f"{before} → towards {self.values[np.clip(neighbour, 0, len(self.values) - 1)]}"


def tell_move(before: float, after: float) -> str:
    """With the digits that it takes to show the difference, and thousands written out."""
    digits = int(np.clip(2 + np.log10((abs(before) + 1e-300) / (abs(after - before) + 1e-300)), 3, 9))
    return " → ".join(f"{float(f'{value:.{digits}g}'):.9g}" for value in (before, after))


@dataclass(frozen=True, eq=False)
class SparseCube:
    """A wide table of mostly zeros, scaled to [0, 1]. `X[rows]` is another, and `X[:, columns]` an array."""

    offsets: csc_array
    """From each column's base, the position of its zero."""
    bases: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.offsets.shape

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            return self.offsets[key].toarray() + self.bases[key[1]]
        return SparseCube(self.offsets[key], self.bases)


Cube = Floats | SparseCube


def _to_unit(values: Floats | Ints) -> Floats:
    return (values - values.min()) / (np.ptp(values) or 1)


def _encode_numbers(numbers: Floats, robust: bool, exact: bool) -> tuple[Floats, Axis]:
    """In proportion; half by rank where a tail would squeeze most rows together, and wholly for outliers."""
    ordered = np.sort(numbers)
    knots, n = ordered[[0, -1]], len(ordered)
    positions = _to_unit(knots)
    if robust and np.ptp(knots) > _SKEWED * (ordered[3 * n // 4] - ordered[n // 4]):
        knots = np.unique(ordered[np.rint(_QUANTILES * (n - 1)).astype(int)])
        positions = _to_unit(np.searchsorted(ordered, knots) + np.searchsorted(ordered, knots, "right"))
        if np.ptp(knots) / _WILD < ordered[-1 - n // 20] - ordered[n // 20]:
            positions = (positions + _to_unit(knots)) / 2
    if exact and len(levels := np.unique(numbers)) <= _FEW_VALUES:
        knots, positions = levels, np.interp(levels, knots, positions)
        return np.interp(numbers, knots, positions), Axis(levels.astype(object), positions)
    return np.interp(numbers, knots, positions), Axis(knots, positions)


def _encode_as_given(column: pd.Series, numbers: Floats, robust: bool) -> tuple[Floats, Axis]:
    """Dates, decimals and the like, which decode to the nearest cell that the column holds."""
    positions = _encode_numbers(numbers, robust, exact=False)[0]
    firsts = np.unique(numbers, return_index=True)[1]
    return positions, Axis(column.to_numpy(object)[firsts], positions[firsts])


def _encode_categories(column: pd.Series, y: Floats, exact: bool) -> tuple[Floats, Axis]:
    """Categories in the order of their mean target."""
    try:
        codes, levels = pd.factorize(column.astype(object))
    except TypeError as error:
        raise TypeError(f"Each cell of the argument must be a string or a number: {error}.") from error
    levels, centered = levels.to_numpy(object), y - y.mean()

    def means(rows: Any) -> Floats:
        return np.bincount(codes[rows], centered[rows], len(levels)) / (
            np.bincount(codes[rows], minlength=len(levels)) + 1
        )

    overall = means(slice(None))
    order = np.argsort(overall)
    if exact or len(levels) <= min(8, max(2, len(y) // _ROWS_PER_LEVEL)):
        axis = Axis(levels[order], _to_unit(np.arange(len(levels), dtype=float)))
        return axis.positions[np.argsort(order)[codes]], axis
    # A rare category would give away its own rows' target, so each row takes the mean of other folds.
    folds = np.arange(len(y)) % 5
    crossed = np.stack([means(folds != fold) for fold in range(5)])[folds, codes]
    return _to_unit(crossed), Axis(levels[order], (overall[order] - crossed.min()) / (np.ptp(crossed) or 1))


def encode(table: pd.DataFrame, y: Floats, robust: bool, exact: bool) -> tuple[Floats, list[Axis]]:
    """The table in [0, 1], and each column's axis.

    With `exact`, categories and numbers of few values decode to just what the table held.
    """
    is_plain = np.array([dtype.kind in "biuf" for dtype in table.dtypes])
    plain = iter(table.iloc[:, is_plain].to_numpy(float).T)  # at once, since there may be thousands
    encoded = []
    for i in range(table.shape[1]):
        numbers = next(plain) if is_plain[i] else as_numbers(table.iloc[:, i])
        if numbers is None:
            encoded.append(_encode_categories(table.iloc[:, i], y, exact))
        elif exact and not is_plain[i]:
            encoded.append(_encode_as_given(table.iloc[:, i], numbers, robust))
        else:
            encoded.append(_encode_numbers(numbers, robust, exact))
    return np.column_stack([positions for positions, _ in encoded]), [axis for _, axis in encoded]


def encode_sparse(table: csc_array) -> tuple[SparseCube, list[Axis]]:
    """Every column in proportion."""
    low, high = table.min(axis=0).toarray(), table.max(axis=0).toarray()
    spans, ends = np.where(high > low, high - low, np.inf), np.array([0.0, 1.0])
    axes = [Axis(knots, ends) for knots in np.column_stack([low, high])]
    # A column with no zeros, such as a year, is measured from its value nearest to 0.
    bases, counts = np.clip(0, low, high), np.diff(table.indptr)
    offsets = (table.data - bases.repeat(counts)) / spans.repeat(counts)
    moved = csc_array((offsets, table.indices, table.indptr), table.shape)
    return SparseCube(moved, (bases - low) / spans), axes
