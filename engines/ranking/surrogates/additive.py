"""Models that are a sum of one low-order polynomial for each column. They suit any width of table."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from scipy.special import fdtrc

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.ranking.columns import Cube, SparseCube
from interplay.engines.ranking.surrogates.radial import DEGREE

_MAX_TERMS = 300
_FALSE_SHARE = 0.1
_RIDGES = np.geomspace(1e-5, 100, 15)
_ODDS = np.array([0.65, 0.2, 0.1, 0.05])
"""How likely each degree is to matter, before the data are seen."""


class Trend(NamedTuple):
    columns: Ints
    coefficients: Floats
    """(columns, degrees): of x, x², and so on."""
    log_evidence: float


def _log_likelihood(noise: Any, n_rows: int) -> Any:
    """A fit closer than a Gaussian process can come gets no credit for it."""
    return -n_rows / 2 * np.log(noise + 1e-3)


class Shapes:
    """Each column's orthonormal polynomials of degree 1 to 4. Sparse columns stay sparse."""

    def __init__(self, X: Cube) -> None:
        x = (X.offsets if isinstance(X, SparseCube) else X - X.mean(axis=0)).T
        square = x * x
        self._powers = [x, square, square * x, square * square]
        sums = [power.sum(axis=1) for power in self._powers]
        sums += [(power * self._powers[-1]).sum(axis=1) for power in self._powers]
        moments, orders = np.column_stack(sums), np.arange(DEGREE)
        products = moments[:, orders[:, None] + orders + 1]
        gram = products - moments[:, :DEGREE, None] * moments[:, None, :DEGREE] / X.shape[0]
        # With the shift, a power that a column of few values lacks comes out as zero.
        self._whiten = np.linalg.inv(np.linalg.cholesky(gram + (1e-9 * products + 1e-200) * np.eye(DEGREE)))
        self.lengths = np.einsum("cij,cij->ci", self._whiten @ gram, self._whiten)

    def along(self, values: Floats) -> Floats:
        """(columns, degrees): the inner product of each polynomial with these values, one for each row."""
        centered = values - values.mean()
        return np.einsum("cij,jc->ci", self._whiten, np.array([power @ centered for power in self._powers]))

    def gains(self, values: Floats) -> Floats:
        """For each column, the χ² of its fit to these values, less what its degree costs."""
        outputs = np.atleast_2d(values.T)
        fits = np.mean([self.along(each) ** 2 / (each.var() or 1) for each in outputs], axis=0).cumsum(axis=1)
        return (fits + 2 * np.log(_ODDS).cumsum()).max(axis=1)

    def polynomial(self, column: int, degree: int) -> Floats:
        """Its values, give or take a constant."""
        x = self._powers[0][column]
        x = x.toarray() if issparse(x) else x
        return np.vander(x, DEGREE + 1, increasing=True)[:, 1:] @ self._whiten[column, degree]


class Additive:
    """Forward selection: take the polynomial that explains most, while at most about a tenth are false."""

    def __init__(self, X: Cube, y: Floats) -> None:
        self.shapes, self.residuals = Shapes(X), y - y.mean()
        self.degrees: dict[int, int] = {}
        """The highest degree of each column that was taken, in the order of their taking."""
        self._cost = 0.0  # what the choice and the coefficients of the polynomials take from the log evidence
        n_rows, n_columns = X.shape
        basis = np.full((min(_MAX_TERMS, n_rows // 3) + 1, n_rows), n_rows**-0.5)
        along, lengths, odds = self.shapes.along(y), self.shapes.lengths, _ODDS / n_columns
        for count in range(1, len(basis)):
            left, freedom = self.residuals @ self.residuals + 1e-9 * n_rows, n_rows - count - 1
            explained = along**2 / np.where(lengths > 1e-3, lengths, np.inf)
            column, degree = divmod(int((explained + 2 * left / freedom * np.log(odds)).argmax()), DEGREE)
            best = explained[column, degree]
            if not fdtrc(1, freedom, freedom * best / max(left - best, 1e-12)) < _FALSE_SHARE * odds[degree]:
                break
            direction = self.shapes.polynomial(column, degree)
            direction -= basis[:count] @ direction @ basis[:count]
            basis[count] = direction / np.linalg.norm(direction)
            coefficient, overlaps = basis[count] @ self.residuals, self.shapes.along(basis[count])
            self.residuals = self.residuals - coefficient * basis[count]
            along, lengths = along - coefficient * overlaps, lengths - overlaps**2
            self.degrees[column] = max(degree + 1, self.degrees.get(column, 0))
            self._cost += np.log(n_rows) / 2 - np.log(odds[degree])
            odds[degree] += _ODDS[degree] / n_columns  # each find makes more of its kind likelier

    @property
    def columns(self) -> Ints:
        return np.array(list(self.degrees), int)

    def trend(self, X: Cube, y: Floats) -> Trend:
        """The least-squares fit of each column that was taken, up to its highest degree."""
        columns = np.sort(self.columns)
        used = np.arange(DEGREE) < np.array([self.degrees[column] for column in columns])[:, None]
        slots, orders = np.nonzero(used)
        design = X[:, columns][:, slots] ** (orders + 1)
        design -= design.mean(axis=0)
        coefficients = np.zeros(used.shape)
        coefficients[used] = np.linalg.solve(design.T @ design + 1e-9 * np.eye(len(slots)), y @ design)
        return Trend(columns, coefficients, _log_likelihood(self.residuals.var(), len(y)) - self._cost)


def ridge_trend(X: Cube, y: Floats) -> Trend:
    """A line in every column, shrunk as the evidence asks: for many effects of which none stands out."""
    columns = np.arange(X.shape[1])
    points = X[:, columns]
    deviations = np.where(np.ptp(points, axis=0) > 0, points.std(axis=0), np.inf)
    design = (points - points.mean(axis=0)) / deviations
    lengths, directions = np.linalg.eigh(design.T @ design)
    along, ridges = y @ design @ directions, len(y) * _RIDGES[:, None]
    noise = y.var() - (along**2 / (lengths + ridges)).sum(axis=1) / len(y)
    evidence = _log_likelihood(noise, len(y)) - np.log1p(lengths / ridges).sum(axis=1) / 2
    coefficients = np.zeros((len(columns), DEGREE))
    coefficients[:, 0] = directions @ (along / (lengths + ridges[evidence.argmax()])) / deviations
    return Trend(columns, coefficients, evidence.max())
