"""What the features already ranked leave unexplained, of the target and of the other features."""

import numpy as np
from scipy.special import fdtrc

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.ranking.columns import Cube

_MAX_PARTNERS = 3
_ROWS_PER_PARTNER = 50


class Remainder:
    """Least squares on low-order polynomials, or with `linear` on lines, in the columns `given` so far."""

    def __init__(self, X: Cube, y: Floats, linear: bool = False) -> None:
        self.given: list[int] = []
        self._X, self._linear = X, linear
        self._basis = np.full((1, len(y)), len(y) ** -0.5)
        self.target = np.atleast_2d((y - y.mean(axis=0)).T)

    @property
    def _overfit(self) -> float:
        """Each term of the basis takes a row's worth of any variance by chance."""
        n_terms, n_rows = self._basis.shape
        return (n_rows - 1) / (n_rows - n_terms)

    def _centered(self, columns: Ints | list[int]) -> Floats:
        return np.ascontiguousarray(2 * self._X[:, columns].T - 1)

    def _terms(self, columns: Ints | list[int]) -> Floats:
        """(columns, terms, rows): four powers of a column, and its products with the first given ones."""
        x = self._centered(columns)
        if self._linear:
            return x[:, None]
        square = x * x
        terms = [x, square, square * x, square * square]
        for partner in self._centered(self.given[: min(_MAX_PARTNERS, x.shape[1] // _ROWS_PER_PARTNER)]):
            terms += [x * partner, square * partner, x * partner**2]
        return np.stack(terms, axis=1)

    def _project_out(self, vectors: Floats) -> Floats:
        return vectors - (vectors @ self._basis.T) @ self._basis

    def add(self, column: int) -> None:
        terms = self._project_out(self._terms([column])[0])
        # The basis never takes more than half of the rows' degrees of freedom.
        terms = terms[: max(0, terms.shape[1] // 2 - len(self._basis))]
        lengths, directions = np.linalg.eigh(terms @ terms.T)
        new = lengths > 1e-6
        self._basis = np.vstack([self._basis, (directions[:, new] / np.sqrt(lengths[new])).T @ terms])
        self.target = self._project_out(self.target)
        self.given.append(column)

    def of_columns(self, columns: Ints) -> Floats:
        """(rows, columns): what the given columns do not predict of these."""
        return self._project_out(self._centered(columns)).T * np.sqrt(self._overfit) / 2

    def variance(self, values: Floats) -> float:
        """How much of these values, one for each row, the given columns do not predict."""
        return float(self._project_out(values.T).var(axis=-1).sum() * self._overfit)

    def queue(self, columns: Ints) -> tuple[Ints, Floats, Floats]:
        """Those of these columns that hold something new, by their gain; that gain, which is the sum of
        squares that each would explain beyond chance; and the F test's p."""
        columns = columns[~np.isin(columns, self.given)]
        terms, (n_outputs, n_rows) = self._terms(columns), self.target.shape
        known = (terms.reshape(-1, n_rows) @ self._basis.T).reshape(*terms.shape[:2], len(self._basis))
        lengths, directions = np.linalg.eigh(terms @ terms.mT - known @ known.mT)
        new = lengths > 1e-6
        along = ((directions.mT @ (terms @ self.target.T)) ** 2).sum(axis=2)
        explained, n_terms = (along / np.where(new, lengths, np.inf)).sum(axis=1), new.sum(axis=1)
        freedom = np.maximum(n_rows - len(self._basis) - n_terms, 1)
        n_terms, freedom = (each * max(n_outputs - 1, 1) for each in (n_terms, freedom))  # classes sum to 1
        noise = np.maximum((self.target**2).sum() - explained, 1e-9 * n_rows) / freedom
        gains = explained - n_terms * noise
        order = np.argsort(-gains, kind="stable")
        order = order[n_terms[order] > 0]
        p_values = fdtrc(n_terms[order], freedom[order], (explained / noise)[order] / n_terms[order])
        return columns[order], gains[order], p_values
