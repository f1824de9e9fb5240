"""Rows that are not independent: how to notice them, and how to hold some out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.errors import InputError, SettingError
from interplay.engines.data.cells import quoted
from interplay.engines.data.series import read_times
from interplay.engines.ranking.columns import Cube, ScaledRows, SparseCube
from interplay.engines.ranking.target import standardize, variance

N_FOLDS = 5
_LATER = np.linspace(0.5, 1, 4, endpoint=False)
_MANY_VALUES = 20
_MAX_COLUMNS = 40
_N_PROBES = 100
_MOST_COPIES = 50
_FEWEST_GROUPS = 8
_FEWEST_IN_A_SERIES = 30


@dataclass(frozen=True, eq=False)
class Dependence:
    """Rows of one group are held out together, and later rows are predicted from earlier ones."""

    positions: Ints
    """In the user's table."""
    groups: Ints | None = None
    times: Floats | None = None
    series: Ints | None = None
    """Where several rows share each time, the series of each: its shop, say. Else a group is a series."""
    notes: tuple[str, ...] = ()

    def __getitem__(self, rows: Ints) -> Self:
        arrays = {name: values[rows] for name, values in vars(self).items() if isinstance(values, np.ndarray)}
        return replace(self, **cast(dict[str, Any], arrays))

    @property
    def is_independent(self) -> bool:
        return self.groups is None and self.times is None

    @property
    def fifths(self) -> Ints:
        """Of rows in random order, the fifth to which each belongs, with its whole group."""
        n_rows = len(self.positions)
        if self.groups is None:
            return np.arange(n_rows) * N_FOLDS // n_rows
        return pd.factorize(self.groups)[0] % N_FOLDS

    @property
    def sequence(self) -> Ints:
        """The rows group by group, and in time order within each."""
        return np.lexsort(
            [key for key in (self.positions, self.times, self.series, self.groups) if key is not None]
        )

    def neighbours(self) -> tuple[Ints, Ints]:
        """The rows that follow another of their series, and those others."""
        later, earlier = (order := self.sequence)[1:], order[:-1]
        follows = np.ones(len(later), bool)
        for codes in (self.groups, self.series):
            follows &= codes is None or codes[later] == codes[earlier]
        return later[follows], earlier[follows]

    def folds(self) -> Iterator[tuple[Ints, Ints]]:
        """The rows to train on, and those to predict."""
        fifths = [self.fifths == fifth for fifth in range(N_FOLDS)]
        masks = [(~held, held) for held in fifths]
        if (times := self.times) is not None:
            cuts = np.unique(np.quantile(times, _LATER, method="higher").clip(np.unique(times)[:2][-1]))
            if self.groups is None:
                masks = [(times < a, (a <= times) & (times < b)) for a, b in pairwise([*cuts, np.inf])]
            else:
                masks = [(rest & (times < cuts[0]), held & (times >= cuts[0])) for rest, held in masks]
        for training, held in masks:
            if held.any() and training.sum() >= max(3, len(held) // 10):
                yield np.flatnonzero(training), np.flatnonzero(held)


def state_dependence(X: Any, groups: Any, order: Any) -> tuple[Any, Dependence]:
    """Of all rows, as the user gives it: each is a value for each row, or a column's name. A column that
    names the groups can tell nothing of a new group, so X comes back with it made constant."""
    stated = Dependence(np.arange(X.shape[0]))
    if groups is not None:
        codes = pd.factorize(_one_for_each_row(X, groups, "groups"), use_na_sentinel=False)[0]
        stated = replace(
            stated, groups=codes, notes=(f"Each of {codes.max() + 1:,} groups was held out whole.",)
        )
        if np.isscalar(groups):
            X = X.copy(deep=False)
            X[groups] = 0.0
    if order is None and isinstance(index := getattr(X, "index", None), pd.DatetimeIndex | pd.PeriodIndex):
        order = index if index.nunique() >= N_FOLDS else None
    if order is not None:
        times = pd.factorize(read_times(_one_for_each_row(X, order, "order")), sort=True)[0]
        stated = replace(stated, times=times * 1.0, notes=(*stated.notes, "Later rows were held out."))
    return X, stated


def _one_for_each_row(X: Any, given: Any, name: str) -> pd.Series:
    if np.isscalar(given) and isinstance(X, pd.DataFrame) and given in X.columns:
        return X[given]
    if np.ndim(given) != 1 or len(given) != X.shape[0]:
        raise SettingError(
            name, f"must name a column of X, or give one value for each of its {X.shape[0]:,} rows."
        )
    return pd.Series(given)


def find_dependence(sample: ScaledRows, stated: Dependence, guess: bool) -> Dependence:
    """What the user has `stated` of the sample's rows, and with `guess` what else they show."""
    found, y, reader = stated, sample.y, sample.reader
    if not any(stated.folds()):
        raise InputError("No rows can be held out: there must be several groups, and several times.")
    if not guess:
        return found

    def with_(note: str, **facts: Any) -> Dependence:
        further = replace(found, notes=(*found.notes, note), **facts)
        return further if N_FOLDS * sum(len(held) for _, held in further.folds()) >= len(y) else found

    dates = [reader.columns.index(reader.date)] if reader.date else []
    points = _continuous(
        sample.X, np.setdiff1d(np.arange(len(reader.columns)), [*sample.categorical, *dates])
    )
    if found.groups is None and (copies := _near_copies(points, y)) is not None:
        found = with_(
            f"The rows are near-copies of {copies.max() + 1:,}, and were held out together.", groups=copies
        )
    if found.times is None and dates:
        found = with_(f"Later rows were held out, by {quoted([reader.date])}.", times=sample.X[:, dates[0]])
    rows = np.argsort(found.positions)
    rows = rows if found.groups is None else rows[~pd.Index(found.groups[rows]).duplicated()]
    if found.times is None and _is_serial(points[rows], y[rows]):
        found = with_("The rows form a series, so later rows were held out.", times=found.positions * 1.0)
    return found if found.times is None else replace(found, series=_series(sample.X, found.times))


def _series(X: Cube, times: Floats) -> Ints | None:
    """If times repeat, the codes of a column of few values that tells all rows of one time apart."""
    moments, distinct = pd.factorize(times)
    if isinstance(X, SparseCube) or 2 * len(distinct) > len(times):
        return None
    for column in X.T[: 10 * _MAX_COLUMNS]:
        codes, names = pd.factorize(column)
        if len(names) <= 2 * np.bincount(moments).max() and pd.Index(codes * len(times) + moments).is_unique:
            return codes
    return None


def _continuous(X: Cube, measured: Ints) -> Floats:
    """Some of these columns that have many values, none of them common."""
    if isinstance(X, SparseCube):
        return np.empty((X.shape[0], 0))
    columns = measured[:: 1 + len(measured) // (10 * _MAX_COLUMNS)]
    ordered = np.sort(X[:1000, columns], axis=0)
    has_many_values = (ordered[1:] > ordered[:-1]).sum(axis=0) >= min(_MANY_VALUES, len(ordered) // 2)
    has_no_common_value = (ordered[len(ordered) // 5 :] > ordered[: -(len(ordered) // 5)]).all(axis=0)
    return X[:, columns[has_many_values & has_no_common_value][:_MAX_COLUMNS]]


def _near_copies(points: Floats, y: Floats) -> Ints | None:
    """A group for each row, if many rows have near-copies whose targets are nearer than a neighbour's too."""
    if not (radius := _radius_of_copies(points)):
        return None
    groups = connected_components(radius_neighbors_graph(points, radius), directed=False)[1]
    firsts = np.unique(groups, return_index=True)[1]
    if np.bincount(groups).max() > 2 * len(points) / _FEWEST_GROUPS:
        return None
    copies, y = np.delete(np.arange(len(y)), firsts), standardize(y)[0]
    neighbours = firsts[kneighbors_graph(points[firsts], 1).indices]
    within, between = (np.abs(y[copies] - y[others[groups[copies]]]).sum() for others in (firsts, neighbours))
    return groups if within < 0.85 * between else None


def _radius_of_copies(points: Floats) -> float:
    """A distance within which many rows have a few others, and well beyond which the next lies; or 0."""
    most = min(_MOST_COPIES, len(points) // _FEWEST_GROUPS)
    if points.shape[1] < 2 or not most:
        return 0.0
    squares, probes = (points**2).sum(axis=1), points[:_N_PROBES]
    squares = np.partition(squares - 2 * probes @ points.T + squares[:_N_PROBES, None], most + 1)
    # Column k holds the probes' distances to their k-th neighbours, in ascending order.
    distances = np.sort(np.sqrt(np.abs(np.sort(squares[:, : most + 2])[:, 1:])), axis=0) + 1e-6
    k = np.arange(1, most + 1)
    # Even among random points on a line, a neighbour is only about so much further than the one before.
    by_chance = (k + 2 / 3) / (k - 1 / 3)
    for share, margin in ((0.5, 1.3), (0.15, 3.0)):
        usual = distances[int(share * len(probes))]
        if (jumps := usual[1:] / usual[:-1] / by_chance).max() > margin:
            near, far = usual[jumps.argmax() :][:2]
            return float(np.sqrt(max(near, far / 4) * far))
    return 0.0


def _is_serial(points: Floats, y: Floats) -> bool:
    """Whether the target resembles that of the row before, and some column wanders.

    Sorting a table does the first too. But its other columns then differ as much from the next row as from
    one further on, and the steps of a designed grid are even.
    """
    n_changes = np.diff(y, axis=0).reshape(len(y) - 1, -1).any(axis=1).sum()
    if len(y) < _FEWEST_IN_A_SERIES or n_changes < 6 * y[0].size:
        return False
    if variance(np.diff(y, axis=0) / np.ptp(y)) > variance(y / np.ptp(y)):  # an autocorrelation below ½
        return False
    if y.ndim == 1 and (y[1:] >= y[:-1]).all() | (y[1:] <= y[:-1]).all():
        return False
    far = int(np.clip(len(y) // 10, 6, 30))
    steps, strides = (points[lag:] - points[:-lag] for lag in (1, far))
    step, stride = (np.median(np.abs(each - np.median(each, axis=0)), axis=0) for each in (steps, strides))
    turns = (steps > 0).any(axis=0) & (steps < 0).any(axis=0)
    return bool((turns & (step > 1e-9) & (stride > 1.5 * step)).any())


def inflation(values: Floats, errors: Floats) -> Floats:
    """For each column of values, by how much its and the errors' autocorrelations multiply the variance
    of their correlation (Bartlett's formula). Both are in sequence."""
    n_lags = min(len(values), len(errors)) // 2

    def autocorrelations(series: Floats) -> Floats:
        series = series.reshape(len(series), -1)
        power = np.abs(np.fft.rfft(series - series.mean(axis=0), 2 * len(series), axis=0)) ** 2
        covariances = np.fft.irfft(power, axis=0)
        return covariances[1:n_lags] / (covariances[0] + 1e-300)

    return np.maximum(1 + 2 * autocorrelations(errors).mean(axis=1) @ autocorrelations(values), 1)
