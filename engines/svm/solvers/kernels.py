"""Kernels fitted to a table's scale, and the decision functions built from them."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot
from sklearn.utils.sparsefuncs import mean_variance_axis, min_max_axis

from interplay.engines.core.arrays import Floats
from interplay.engines.core.compiled import kernel
from interplay.engines.core.errors import InputError
from interplay.engines.core.lanes import WIDTH, load, store

Rows = Any
"""A dense array or a CSR matrix."""

_BLOCK_ROWS = 2048
_STRIPE_ROWS = 240
_WIDE_COLUMNS = 1000
_OUTLYING = 20
_MIXED_UNITS = 5
"""Columns count as in different units if the widest range is this many times the lower quartile's."""


def blocks_of(X: Rows) -> list[slice]:
    """Runs of rows that are few enough to bound the memory of work on them."""
    return [slice(start, min(start + _BLOCK_ROWS, X.shape[0])) for start in range(0, X.shape[0], _BLOCK_ROWS)]


def _is_thin(X: Rows) -> bool:
    return (X.count_nonzero() if sparse.issparse(X) else np.count_nonzero(X)) < 0.1 * np.prod(X.shape)


@dataclass(frozen=True, eq=False)
class Kernel:
    """The linear kernel or exp(−γ‖x − x′‖²), on rows that `prepare` has centred and scaled."""

    name: str
    gamma: float
    center: Floats | None
    """None for wide data that is mostly zeros, such as text, which stays sparse."""
    scale: Floats | None
    """Each column's divisor, or None where the columns stand as they are."""

    def prepare(self, X: Rows) -> Rows:
        if self.center is None:
            rows = sparse.csr_array(X, dtype=np.float32)
            return rows if self.scale is None else rows @ sparse.diags_array(1 / self.scale, dtype=np.float32)
        # Centring changes no SVM, and keeps a large offset from using up single precision.
        X, rows = X.toarray() if sparse.issparse(X) else X, np.empty(X.shape, dtype=np.float32)
        if self.scale is None:
            return np.subtract(X, self.center, out=rows)
        return np.divide(X - self.center, self.scale, out=rows)

    def __call__(self, first: Rows, second: Rows) -> Floats:
        """The matrix of kernel values between two sets of prepared rows."""
        products = np.ascontiguousarray(safe_sparse_dot(first, second.T, dense_output=True))
        if self.name == "rbf":
            norms = row_norms(first, squared=True), row_norms(second, squared=True)
            _to_gaussian(products, *norms, self.gamma, False)
        return products

    def gram(self, rows: Rows) -> Floats:
        """The kernel values among prepared rows. Only the lower triangle is computed."""
        norms = row_norms(rows, squared=True)
        if not norms.max() < np.finfo(np.float32).max / 4:
            raise InputError("Some features are too large to square. Remove those rows, or use scale=True.")
        if sparse.issparse(rows):
            gram = np.ascontiguousarray(safe_sparse_dot(rows, rows.T, dense_output=True))
        else:
            # NumPy's own rows @ rows.T spends up to nine tenths of its time on copying the triangle.
            gram = np.empty((len(rows), len(rows)), rows.dtype)
            for top in range(0, len(rows), _STRIPE_ROWS):
                stripe = slice(top, top + _STRIPE_ROWS)
                for columns in (slice(top), stripe):
                    np.matmul(rows[stripe], rows[columns].T, out=gram[stripe, columns])
        if self.name == "rbf":
            norms = gram.diagonal().copy()
            _to_gaussian(gram, norms, norms, self.gamma, True)
        _mirror(gram)
        return gram


@kernel
def _to_gaussian(products: Floats, first: Floats, second: Floats, gamma: float, is_triangle: bool) -> None:
    """Turn inner products into kernel values, in place, given the squared norms."""
    for i in range(first.size):
        row, norm, size = products[i], first[i], i + 1 if is_triangle else second.size
        # Rounding can make a distance negative, and values near underflow are slow.
        for j in range(0, size - WIDTH + 1, WIDTH):
            store(row, j, np.exp(np.minimum(0.0, (load(row, j) * 2.0 - load(second, j) - norm) * gamma)))
        for j in range(size - size % WIDTH, size):
            row[j] = np.exp(-min(gamma * abs(norm + second[j] - 2.0 * row[j]), 60.0))


@kernel
def _mirror(matrix: Floats) -> None:
    """Copy the lower triangle to the upper one, eight rows at a time, which stay in the cache."""
    n = len(matrix)
    for top in range(0, n, 8):
        bottom = min(top + 8, n)
        for j in range(top, bottom):
            for i in range(top, j):
                matrix[i, j] = matrix[j, i]
        for j in range(np.uint64(bottom), np.uint64(n)):
            for i in range(8):
                matrix[np.uint64(top + i), j] = matrix[j, np.uint64(top + i)]


class _Columns(NamedTuple):
    mean: Floats
    variance: Floats
    lowest: Floats
    highest: Floats


def _describe(X: Floats) -> tuple[_Columns, Floats]:
    """The columns, and each row's distance from their mean."""
    mean, squares, distances = X.mean(axis=0, dtype=float), np.zeros(X.shape[1]), np.empty(len(X))
    for block in blocks_of(X):
        deviations = X[block] - mean
        squares += np.einsum("ij,ij->j", deviations, deviations)
        distances[block] = row_norms(deviations)
    return _Columns(mean, squares / len(X), X.min(axis=0), X.max(axis=0)), distances


def _typical_columns(X: Rows) -> _Columns:
    """Without far-out rows: one placeholder such as 999999 would make the kernel too wide for all others."""
    if sparse.issparse(X):
        return _Columns(*mean_variance_axis(X, axis=0), *min_max_axis(X, axis=0))
    columns, distances = _describe(X)
    is_typical = distances <= _OUTLYING * (np.median(distances) or np.inf)
    if is_typical.all():
        return columns
    typical, _ = _describe(X[is_typical])
    # A column that is 0 but for a few large amounts has no other scale than theirs.
    return _Columns(*np.where(typical.highest > typical.lowest, typical, columns))


def _divisors(columns: _Columns) -> Floats:
    """Standard deviations; but ranges for columns of two values, or a rare category would outweigh all."""
    mean, variance, lowest, highest = columns
    has_two_values = variance >= 0.999 * (highest - mean) * (mean - lowest)  # the most that a variance can be
    return np.where(highest > lowest, np.where(has_two_values, highest - lowest, np.sqrt(variance)), 1.0)


def _has_mixed_units(ranges: Floats) -> bool:
    ranges = np.sort(ranges[ranges > 0])
    if not len(ranges):
        return False
    return ranges[-1] > _MIXED_UNITS * ranges[(len(ranges) - 1) // 4] or not 1e-12 < ranges[-1] < 1e12


@np.errstate(over="ignore", invalid="ignore")
def fit_kernel(
    X: Rows, name: str = "rbf", gamma: float | str = "auto", width: float = 1.0, scale: bool | str = "auto"
) -> Kernel:
    """Fit a kernel to the rows X.

    `gamma` is a number, "1/d", or "auto" for 2 / the mean squared distance; it is then divided by `width`².
    `scale` standardises the columns: always, never, or ("auto") if their units differ and γ is "auto".
    """
    n_rows, n_columns = X.shape
    is_wide = n_columns > _WIDE_COLUMNS and _is_thin(X)
    divisors = None
    if gamma == "auto" or scale is True:
        mean, variances, lowest, highest = columns = _typical_columns(X)
        if scale is True or (scale == "auto" and not is_wide and _has_mixed_units(highest - lowest)):
            divisors = _divisors(columns)
            variances = variances / divisors**2
        if gamma == "auto":
            gamma = 1 / (float(variances[highest > lowest].sum()) or 1.0)
    else:
        mean = (np.full(n_rows, 1 / n_rows, X.dtype) @ X).astype(float)  # only a centre, so it may be rough
    if gamma == "1/d":
        gamma = 1 / n_columns
    if not 0 < float(gamma) < np.inf:
        raise InputError("Some features are too large or too small to square. Remove or rescale them.")
    return Kernel(name, float(gamma) / width**2, None if is_wide else mean, divisors)


def spread_out(kernel: Kernel, X: Rows, n_rows: int) -> list[int]:
    """Take the first row, then again and again the row farthest from those taken; return them in order."""
    gram = kernel.gram(kernel.prepare(X))
    distances, taken = gram.diagonal() + gram.diagonal()[:, None] - 2 * gram, [0]
    while len(taken) < min(n_rows, len(gram)):
        gaps = distances[taken].min(axis=0)
        gaps[taken] = -np.inf
        taken.append(int(gaps.argmax()))
    return sorted(taken)


@dataclass(frozen=True, eq=False)
class Expansion:
    """Decision functions Σᵢ coefᵢ k(rowsᵢ, x) + bias (2.12), one for each column of `coef`."""

    kernel: Kernel
    rows: Rows
    coef: Floats
    bias: Floats

    def compact(self) -> "Expansion":
        """The same functions, from the support vectors alone, or for the linear kernel from their sums."""
        if self.kernel.name == "linear":
            w = safe_sparse_dot(self.coef.T, self.rows)
            return replace(self, rows=w, coef=np.eye(len(w)))
        support = np.flatnonzero(self.coef.any(axis=1))
        if len(support) in (0, len(self.coef)):
            return self
        return replace(self, rows=self.rows[support], coef=self.coef[support])

    def _for_sparse_rows(self) -> "Expansion":
        """The same functions without the centring, which would make rows dense, where precision allows."""
        kernel = self.kernel
        if kernel.name != "rbf" or kernel.center is None:
            return self
        offset = kernel.center if kernel.scale is None else kernel.center / kernel.scale
        if kernel.gamma * offset @ offset > 1e4:
            return self
        return replace(self, kernel=replace(kernel, center=None), rows=self.rows + offset)

    def __call__(self, X: Rows) -> Floats:
        """Decision values of raw rows: a vector for one function, else a column for each."""
        model = self.compact()._for_sparse_rows() if sparse.issparse(X) and _is_thin(X) else self.compact()
        # In double precision, so that a row's value does not depend on the rows that come with it.
        support = model.rows.astype(float) if sparse.issparse(model.rows) else model.rows.astype(float, "F")
        blocks = (model.kernel.prepare(X[block]).astype(float) for block in blocks_of(X))
        values = np.vstack([model.kernel(rows, support) @ model.coef for rows in blocks]) + self.bias
        return values[:, 0] if len(self.bias) == 1 else values
