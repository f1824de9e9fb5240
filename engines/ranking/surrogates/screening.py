"""Which columns, and which rows, are worth a surrogate's attention."""

from itertools import zip_longest

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.ranking.columns import Cube, SparseCube
from interplay.engines.ranking.surrogates.additive import Additive, Shapes

MAX_COLUMNS = 64
"""No radial function sees more columns than this."""
_MAX_TAKEN = 32
_N_SPARE = 8
_N_PARTNERS = 3
_MAX_PAIRED = 2000
_MAX_PRODUCTS = 2 * 10**9
_N_TRIPLE_ROWS = 500
_MANY_VALUES = 25


def interacting(points: Floats, values: Floats, triples: bool = False) -> Ints:
    """The columns of the few products of two, or three, that follow these values beyond chance."""
    n_rows = _N_TRIPLE_ROWS if triples else _MAX_PRODUCTS // points.shape[1] ** 2
    x, weights = points[:n_rows], values[:n_rows, None]
    x, weights = ((each - each.mean(axis=0)).astype(np.float32) for each in (x, weights))
    weighted = x * (weights * x.T[:, :, None] if triples else weights)
    # Each sum is judged by the squares of its own terms, so that one wild row proves nothing.
    chi_squares = np.triu((x.T @ weighted) ** 2 / ((x * x).T @ (weighted * weighted) + 1e-30), 1)
    found = np.nonzero(chi_squares > 2 * np.log(10 * chi_squares.size))
    return np.unique(np.array(found)[:, np.argsort(-chi_squares[found])[:4]])


def screen(X: Cube, y: Floats, additive: Additive | None = None) -> Ints:
    """All columns, or of a wide table those that matter alone and the likeliest to matter together."""
    if X.shape[1] <= MAX_COLUMNS:
        return np.arange(X.shape[1])
    if y.ndim > 1:  # each class in turn names its best column that is not yet taken
        queues = zip_longest(*(Additive(X, each).columns for each in y.T[:MAX_COLUMNS]))
        named = [column for turn in queues for column in turn if column is not None]
        return np.sort(
            pd.unique(np.array([*named, *np.argsort(-Shapes(X).gains(y))[:_N_SPARE]]))[:MAX_COLUMNS]
        )
    additive = additive or Additive(X, y)
    residuals, n_spare = additive.residuals, int(np.clip(X.shape[0] // 40, 1, _N_SPARE))
    partners = X[:, additive.columns[:_N_PARTNERS]]
    # An interaction leaves the mean alone, but shows in the spread, or once its partner is divided out.
    clues = [residuals, np.abs(residuals), *(partners - partners.mean(axis=0)).T * residuals]
    by_mean, by_spread, *by_partner = (np.argsort(-additive.shapes.gains(clue)) for clue in clues)
    pool = by_spread[:_MAX_PAIRED]
    spare = [by_mean[:n_spare], by_spread[:n_spare], *(order[: (n_spare + 3) // 4] for order in by_partner)]
    paired = pool[interacting(X[: _MAX_PRODUCTS // len(pool) ** 2][:, pool], residuals)]
    return np.unique(np.concatenate([additive.columns[:_MAX_TAKEN], paired, *spare]))


def original_rows(X: Cube, y: Floats) -> Ints:
    """The rows, less exact copies: a held-out copy would make noise look like signal.

    Equal rows are copies only if some column is continuous. Otherwise they are common cases, and stay.
    """
    if isinstance(X, SparseCube):
        return np.arange(len(y))
    rows = np.flatnonzero(~pd.Index([row.tobytes() for row in np.column_stack([X, y])]).duplicated())
    if len(rows) == len(y):
        return rows
    ordered, tenth = np.sort(X, axis=0), max(len(y) // 10, 1)
    has_many_values = (ordered[1:] > ordered[:-1]).sum(axis=0) >= max(len(rows) / 2, _MANY_VALUES)
    has_no_common_value = (ordered[tenth:] > ordered[:-tenth]).all(axis=0)
    return rows if (has_many_values & has_no_common_value).any() else np.arange(len(y))


def target_limits(y: Floats) -> tuple[float, float]:
    """Three times the span of the central nine tenths beyond them."""
    low, high = np.quantile(y, [0.05, 0.95])
    return (low - 3 * (high - low), high + 3 * (high - low)) if high > low else (-np.inf, np.inf)


def tame_outliers(X: Cube, y: Floats) -> tuple[Ints, Floats]:
    """The rows to learn from, and their targets.

    Targets far beyond the central nine tenths are pulled in if some column predicts them, or else left out.
    """
    low, high = np.quantile(y, [0.05, 0.95])
    if high == low:
        return np.arange(len(y)), y
    spans_beyond = (y - np.clip(y, low, high)) / (high - low)
    far = np.abs(spans_beyond) > 1
    if far.any() and Shapes(X).gains(np.sign(spans_beyond) * far).max() < 2 * np.log(10 * X.shape[1]):
        return np.flatnonzero(~far), y[~far]
    return np.arange(len(y)), y.clip(*target_limits(y))
