"""What the features already ranked leave unexplained, of the target and of the other features."""

import numpy as np
from scipy.special import fdtrc
from sklearn.utils import gen_batches

from interplay.engines.core.arrays import Floats, Ints

MAX_COLUMNS = 64
"""No surrogate sees more columns than this."""
_MAX_PARTNERS = 3
_ROWS_PER_PARTNER = 50
_N_SPARE = 12


class Remainder:
    """Least squares on low-order polynomials of the columns `given` so far."""

    def __init__(self, X: Floats, y: Floats) -> None:
        self.given: list[int] = []
        self._columns = np.ascontiguousarray(2 * X.T - 1)
        self._basis = np.full((1, len(y)), len(y) ** -0.5)
        self.target = y - y.mean()

    def _terms(self, columns: slice) -> Floats:
        """(columns, terms, rows): four powers of a column, and its products with the first given ones."""
        x = self._columns[columns]
        square = x * x
        terms = [x, square, square * x, square * square]
        for partner in self._columns[self.given[: min(_MAX_PARTNERS, x.shape[1] // _ROWS_PER_PARTNER)]]:
            terms += [x * partner, square * partner, x * partner**2]
        return np.stack(terms, axis=1)

    def _project_out(self, vectors: Floats) -> Floats:
        return vectors - (vectors @ self._basis.T) @ self._basis

    def add(self, column: int) -> None:
        terms = self._project_out(self._terms(slice(column, column + 1))[0])
        # The basis never takes more than half of the rows' degrees of freedom.
        terms = terms[: max(0, terms.shape[1] // 2 - len(self._basis))]
        lengths, directions = np.linalg.eigh(terms @ terms.T)
        new = lengths > 1e-6
        self._basis = np.vstack([self._basis, (directions[:, new] / np.sqrt(lengths[new])).T @ terms])
        self.target = self._project_out(self.target)
        self.given.append(column)

    def of_columns(self, columns: Ints) -> Floats:
        """(rows, columns): what the given columns do not predict of these."""
        return self._project_out(self._columns[columns]).T / 2

    def variance(self, values: Floats) -> float:
        """How much of these values, one for each row, the given columns do not predict."""
        return float(self._project_out(values).var())

    def gains(self) -> tuple[Floats, Floats]:
        """For each column, the sum of squares that it would explain beyond chance, and the F test's p."""
        n_columns, n_rows = self._columns.shape
        explained, n_terms = np.empty(n_columns), np.empty(n_columns)
        for batch in gen_batches(n_columns, 128):
            terms = self._terms(batch)
            known = (terms.reshape(-1, n_rows) @ self._basis.T).reshape(*terms.shape[:2], -1)
            lengths, directions = np.linalg.eigh(terms @ terms.mT - known @ known.mT)
            new = lengths > 1e-6
            along = np.einsum("ct,ctk->ck", terms @ self.target, directions)
            explained[batch] = (along**2 / np.where(new, lengths, np.inf)).sum(axis=1)
            n_terms[batch] = new.sum(axis=1)
        freedom = np.maximum(n_rows - len(self._basis) - n_terms, 1)
        noise = np.maximum(self.target @ self.target - explained, 1e-9 * n_rows) / freedom
        gains = np.where(n_terms > 0, explained - n_terms * noise, -np.inf)
        gains[self.given] = -np.inf
        n_terms = np.maximum(n_terms, 1)
        return gains, fdtrc(n_terms, freedom, explained / n_terms / noise)


def screen(X: Floats, y: Floats) -> Ints:
    """The columns that a first surrogate sees: all, or the most promising of a wide table."""
    if X.shape[1] <= MAX_COLUMNS:
        return np.arange(X.shape[1])
    remainder = Remainder(X, y)
    n_spare = int(np.clip(len(y) // 40, 1, _N_SPARE))
    gains, p_values = remainder.gains()
    while len(remainder.given) < MAX_COLUMNS - 2 * _N_SPARE and p_values[gains.argmax()] < 0.1 / len(gains):
        remainder.add(int(gains.argmax()))
        gains, p_values = remainder.gains()
    # A pure interaction leaves the mean alone, but shows in the spread.
    spread_gains = Remainder(X, np.abs(remainder.target)).gains()[0]
    return np.unique([*remainder.given, *np.argsort(-gains)[:n_spare], *np.argsort(-spread_gains)[:n_spare]])


def tame_outliers(X: Floats, y: Floats) -> tuple[Ints, Floats]:
    """The rows to learn from, and their targets.

    Targets far beyond the central nine tenths are pulled in if some column predicts them, or else left out.
    """
    low, high = np.quantile(y, [0.05, 0.95])
    if high == low:
        return np.arange(len(y)), y
    spans_beyond = (y - np.clip(y, low, high)) / (high - low)
    far = np.abs(spans_beyond) > 1
    if far.any() and Remainder(X, np.sign(spans_beyond) * far).gains()[1].min() > 0.01 / X.shape[1]:
        return np.flatnonzero(~far), y[~far]
    return np.arange(len(y)), np.clip(y, low - 3 * (high - low), high + 3 * (high - low))
