"""Which values go together: a changed row must stay where the table has rows."""

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.ranking.counterfactuals.dials import Dial

_MOST_ROWS, _MOST_PAIRS, _FEWEST_ROWS = 2000, 60, 10
_RELATED = 0.25  # the least correlation
_SLACK = 1e-3  # in standard deviations


class Plausibility:
    """Each pair of related columns stays within its convex hull, and exact sums such as one-hot codes hold.

    A category counts as a column of 0 and 1. So a number stays in the range that its category has, and two
    related categories that never meet do not. The row itself is plausible, wherever it lies.
    """

    def __init__(self, X: pd.DataFrame, dials: list[Dial]) -> None:
        X = X[:: 1 + len(X) // _MOST_ROWS]
        seen, self._axes = zip(*(_axes(X[dial.name], dial) for dial in dials), strict=True)
        table, owners = np.hstack(seen), np.repeat(np.arange(len(dials)), [part.shape[1] for part in seen])
        is_number = np.array([dial.is_ordered for dial in dials])[owners]
        # A plane's last entry is its offset: the table lies where normal @ z + offset <= 0.
        self._planes = np.vstack(
            [*_hull_sides(table, owners), *_identities(table, is_number), np.zeros(len(owners) + 1)]
        )

    def excess(self, own: Ints, changed: Ints) -> Floats:
        """How far outside each changed row lies, in standard deviations; 0 if it is plausible."""
        allowed = self._beyond(np.atleast_2d(own)).clip(0) + _SLACK
        return (self._beyond(changed) - allowed).max(axis=1).clip(0)

    def _beyond(self, rows: Ints) -> Floats:
        points = [axes[positions] for axes, positions in zip(self._axes, rows.T, strict=True)]
        return np.hstack([*points, np.ones((len(rows), 1))]) @ self._planes.T


def _axes(column: pd.Series, dial: Dial) -> tuple[Floats, Floats]:
    """The table's cells and the dial's values, standardised. Each common category is an axis."""
    if dial.is_ordered:
        cells, values = column.to_numpy(float, na_value=np.nan)[:, None], dial.values[:, None]
        cells = np.where(np.isfinite(cells), cells, np.nan)
    else:
        codes = pd.Index(dial.values).get_indexer(column)
        common = np.flatnonzero(np.bincount(codes + 1, minlength=len(dial.values) + 1)[1:] >= _FEWEST_ROWS)
        cells, values = 1.0 * (codes[:, None] == common), np.eye(len(dial.values))[:, common]
    known = np.ma.masked_invalid(cells) if np.isnan(cells).any() else cells
    mean, deviation = np.ma.filled(known.mean(axis=0), 0), np.ma.filled(known.std(axis=0), 0)
    deviation[deviation == 0] = 1
    return (cells - mean) / deviation, (values - mean) / deviation


def _hull_sides(table: Floats, owners: Ints) -> list[Floats]:
    filled = np.nan_to_num(table)
    strength = np.abs(filled.T @ filled) / len(table) * (owners[:, None] < owners)
    is_related = strength > max(_RELATED, 3 / np.sqrt(len(table)))
    planes = []
    for pair in np.argwhere(is_related)[np.argsort(-strength[is_related])[:_MOST_PAIRS]]:
        points = table[:, pair][~np.isnan(table[:, pair]).any(axis=1)]
        points = np.unique(points @ [1, 1j])  # Qhull is slow on the repeats of a category
        # The centre and a hair's breadth around it keep the hull of points on a line from being flat.
        points = np.r_[points, points.mean() + 1e-6 * np.array([1, 1j, -1 - 1j])]
        sides = ConvexHull(np.c_[points.real, points.imag]).equations
        planes.append(np.zeros((len(sides), table.shape[1] + 1)))
        planes[-1][:, [*pair, -1]] = sides
    return planes


def _identities(table: Floats, is_number: np.ndarray) -> list[Floats]:
    """Both signs of each direction in which the table's numbers do not vary at all."""
    is_used = is_number & ~np.isnan(table).any(axis=0)
    if len(table) < 2 * is_used.sum():
        return []
    variances, directions = np.linalg.eigh(table[:, is_used].T @ table[:, is_used] / len(table))
    planes = np.zeros(((variances < 1e-9).sum(), table.shape[1] + 1))
    planes[:, np.flatnonzero(is_used)] = directions[:, variances < 1e-9].T.round(9)
    return [planes, -planes]
