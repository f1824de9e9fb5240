"""Test error against the number of features kept (Figure 3.1), for any rankers side by side."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import ShuffleSplit, TimeSeriesSplit
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVR

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.display import Drawable
from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import Snapshot, StopReason, drain
from interplay.engines.core.settings import require, whole
from interplay.engines.data.frames import as_numbers
from interplay.engines.ranking.cobas import COBAS
from interplay.engines.ranking.columns import MIN_ROWS, check_features, check_target, standardize, take_rows
from interplay.engines.ranking.evaluation.rivals import make_rivals

MIN_CURVE_ROWS = 2 * MIN_ROWS
_TEST_SHARE = 0.3
_MAX_LEVELS = 100
_TOLERANCE = 0.01  # SVR's own costs more time than it moves a curve


@dataclass(frozen=True, kw_only=True, eq=False)
class MSECurves(Drawable, Snapshot):
    drawn_by = "ranking"

    errors: Mapping[str, Floats]
    """For each ranker, (splits so far, counts): the test MSE of the standardised target."""
    n_rows: int
    """How many of the table's rows were split."""

    def band(self, name: str) -> tuple[Floats, Floats]:
        """The mean over the splits at 1, 2, … features, and its standard error."""
        errors = self.errors[name]
        return errors.mean(axis=0), errors.std(axis=0) / np.sqrt(max(len(errors) - 1, 1))

    @property
    def suggested_count(self) -> int:
        """The fewest features at which the first ranker is within a standard error of its lowest MSE."""
        mean, error = self.band(next(iter(self.errors)))
        return int(np.argmax(mean <= mean.min() + error[mean.argmin()])) + 1


def subset_scorer(
    judge: SVR, table: pd.DataFrame, y: Floats, train: Ints, test: Ints
) -> Callable[[frozenset[int]], float]:
    """The test MSE of the judge as a function of the columns it may use, all standardised on `train`."""
    y = standardize(y, train)[0]

    @cache
    def prepared(column: int) -> Floats:
        if (numbers := as_numbers(table.iloc[:, column])) is not None:
            return standardize(numbers[:, None], train)[0]
        words = table.iloc[:, [column]].to_numpy(str)
        encoder = OneHotEncoder(handle_unknown="ignore", max_categories=_MAX_LEVELS, sparse_output=False)
        return encoder.fit(words[train]).transform(words)

    @cache
    def score(columns: frozenset[int]) -> float:
        X = np.hstack([prepared(column) for column in sorted(columns)])
        return float(np.mean((judge.fit(X[train], y[train]).predict(X[test]) - y[test]) ** 2))

    return score


def iter_mse_curves(
    X: Any,
    y: Any,
    rankers: Mapping[str, Any] | None = None,
    *,
    n_splits: int = 5,
    max_features: int = 12,
    max_rows: int = 1500,
    series: bool = False,
    seed: int = 0,
) -> Iterator[MSECurves]:
    """Rank on 70% of the rows, and test the best 1, 2, … features on the rest, `n_splits` times.

    `rankers` maps names to estimators that have a `ranking_` once fitted; the default is COBAS and its
    rivals. With `series` the rows are in time order: each split trains on all rows before its test rows.
    A longer table is cut to `max_rows`: random rows, or the last of a series.
    """
    require("n_splits", n_splits, whole(2))
    require("max_features", max_features, whole())
    X = check_features(X)
    y = check_target(y, X)
    rows = (np.arange(len(y)) if series else np.random.default_rng(seed).permutation(len(y)))[-max_rows:]
    if len(rows) < MIN_CURVE_ROWS:
        raise InputError(f"MSE curves need at least {MIN_CURVE_ROWS} rows, not {len(rows)}.")
    table, y = take_rows(X, rows), y[rows]
    if rankers is None:
        rankers = {"COBAS": COBAS(random_state=seed), **make_rivals(seed)}
    if series:
        splitter = TimeSeriesSplit(n_splits, test_size=max(1, int(_TEST_SHARE * len(y)) // n_splits))
    else:
        splitter = ShuffleSplit(n_splits, test_size=_TEST_SHARE, random_state=seed)

    curves: dict[str, list[list[float]]] = {name: [] for name in rankers}

    def snapshot(reason: StopReason | None = None) -> MSECurves:
        errors = {name: np.array(lines) for name, lines in curves.items() if lines}
        progress = sum(map(len, curves.values())) / (n_splits * len(curves))
        return MSECurves(step="curves", progress=progress, errors=errors, n_rows=len(y), stop_reason=reason)

    yield (now := snapshot())
    for train, test in splitter.split(y):
        score = subset_scorer(SVR(C=10, tol=_TOLERANCE), table, y, train, test)
        for name, ranker in rankers.items():
            ranker = clone(ranker)
            if hasattr(ranker, "iter_fit"):
                yield from (now for _ in ranker.iter_fit(table.iloc[train], y[train]))
            else:
                ranker.fit(table.iloc[train], y[train])
            order, line = np.argsort(ranker.ranking_, kind="stable").tolist(), []
            for count in range(1, min(max_features, len(order)) + 1):
                line.append(score(frozenset(order[:count])))
                yield now
            curves[name].append(line)
            now = snapshot()
    yield snapshot(StopReason.FINISHED)


def mse_curves(X: Any, y: Any, rankers: Mapping[str, Any] | None = None, **settings: Any) -> MSECurves:
    """The last snapshot of `iter_mse_curves`."""
    return drain(iter_mse_curves(X, y, rankers, **settings))
