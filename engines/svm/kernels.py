"""Kernels fitted to a table's scale, and the decision functions built from them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms, safe_sparse_dot
from sklearn.utils.sparsefuncs import mean_variance_axis, min_max_axis

from interplay.engines.core.arrays import Floats
from interplay.engines.core.compiled import exp, kernel

Rows = Any
"""A dense array or a CSR matrix."""

BLOCK_ROWS = 2048
_WIDE_COLUMNS = 1000
_OUTLYING = 20
_MIXED_UNITS = 5
"""Columns count as in different units if the widest range is this many times the lower quartile's."""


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
        matrix = np.ascontiguousarray(safe_sparse_dot(first, second.T, dense_output=True))
        if self.name == "rbf":
            first_norms, second_norms = (
                row_norms(rows, squared=True).astype(float) for rows in (first, second)
            )
            _to_gaussian(matrix, first_norms, second_norms, self.gamma, first is second)
        return matrix


@kernel
def _to_gaussian(products: Floats, first: Floats, second: Floats, gamma: float, is_symmetric: bool) -> None:
    """Turn inner products into kernel values, in place, given the squared norms."""
    for i in range(first.size):
        row, norm = products[i], first[i]
        for j in range(i + 1 if is_symmetric else second.size):
            # Rounding can make a distance negative, and values near underflow are slow.
            row[j] = exp(-min(gamma * abs(norm + second[j] - 2.0 * row[j]), 60.0))
    if is_symmetric:
        for i in range(first.size):
            for j in range(np.uint64(i), np.uint64(first.size)):
                products[i, j] = products[j, i]


def _spreads(X: Rows, mean: Floats) -> tuple[Floats, Floats]:
    """The variances and ranges of the columns."""
    if sparse.issparse(X):
        lowest, highest = min_max_axis(X, axis=0)
        return mean_variance_axis(X, axis=0)[1], highest - lowest
    deviations = (X[block] - mean for block in gen_batches(len(X), BLOCK_ROWS))
    squares = [np.einsum("ij,ij->j", part, part) for part in deviations]
    return np.sum(squares, axis=0) / len(X), np.ptp(X, axis=0)


def _without_outliers(X: Rows) -> Rows:
    """One placeholder such as 999999 would make the kernel too wide to tell the other rows apart."""
    if sparse.issparse(X):
        return X
    mean = X.mean(axis=0, dtype=float)
    distances = np.concatenate([row_norms(X[block] - mean) for block in gen_batches(len(X), BLOCK_ROWS)])
    is_typical = distances <= _OUTLYING * (np.median(distances) or np.inf)
    return X if is_typical.all() else X[is_typical]


def _has_mixed_units(ranges: Floats) -> bool:
    ranges = np.sort(ranges[ranges > 0])
    if not len(ranges):
        return False
    return ranges[-1] > _MIXED_UNITS * ranges[(len(ranges) - 1) // 4] or not 1e-12 < ranges[-1] < 1e12


def fit_kernel(
    X: Rows, name: str = "rbf", gamma: float | str = "auto", width: float = 1.0, scale: bool | str = "auto"
) -> Kernel:
    """Fit a kernel to the rows X.

    `gamma` is a number, "1/d", or "auto" for 2 / the mean squared distance; it is then divided by `width`².
    `scale` standardises the columns: always, never, or ("auto") if their units differ and γ is "auto".
    """
    n_rows, n_columns = X.shape
    is_wide = n_columns > _WIDE_COLUMNS and (X != 0).sum() < 0.1 * n_rows * n_columns
    needs_spreads = gamma == "auto" or scale is True
    X = _without_outliers(X) if needs_spreads else X
    mean, divisors = np.ravel(X.mean(axis=0, dtype=float)), None
    if needs_spreads:
        variances, ranges = _spreads(X, mean)
        if scale is True or (scale == "auto" and not is_wide and _has_mixed_units(ranges)):
            divisors = np.where(ranges > 0, np.sqrt(variances), 1.0)
            variances = variances / divisors**2
        if gamma == "auto":
            gamma = 1 / (float(variances[ranges > 0].sum()) or 1.0)
    if gamma == "1/d":
        gamma = 1 / n_columns
    return Kernel(name, float(gamma) / width**2, None if is_wide else mean, divisors)


def spread_out(kernel: Kernel, X: Rows, n_rows: int) -> list[int]:
    """Take the first row, then again and again the row farthest from those taken; return them in order."""
    rows = kernel.prepare(X)
    gram = kernel(rows, rows)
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
        """The same functions, from the support vectors alone."""
        support = np.flatnonzero(self.coef.any(axis=1))
        if len(support) in (0, len(self.coef)):
            return self
        return replace(self, rows=self.rows[support], coef=self.coef[support])

    def __call__(self, X: Rows) -> Floats:
        """Decision values of raw rows: a vector for one function, else a column for each."""
        model = self.compact()
        # In double precision, so that a row's value does not depend on the rows that come with it.
        support = model.rows.astype(float)
        blocks = (
            self.kernel.prepare(X[block]).astype(float) for block in gen_batches(X.shape[0], BLOCK_ROWS)
        )
        values = np.vstack([self.kernel(rows, support) @ model.coef for rows in blocks]) + self.bias
        return values[:, 0] if len(self.bias) == 1 else values
