"""COBAS with parts of it taken away. Each function gives the columns' order, best first."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Ints
from interplay.engines.ranking import COBAS
from interplay.engines.ranking.columns import scale_rows
from interplay.engines.ranking.inversion import Solved
from interplay.engines.ranking.knock_out.remainder import Remainder
from interplay.engines.ranking.target import check_target, standardize


def own_relevances(X: pd.DataFrame, y: Any, seed: int) -> Ints:
    """How far the surrogate's predictions move when a column is shuffled."""
    surrogate, rows = COBAS(random_state=seed).fit(X, y).surrogate_, X[:500]
    predict = getattr(surrogate, "predict_proba", surrogate.predict)
    moved = (predict(rows.assign(**{name: np.roll(rows[name], 1)})) for name in rows)
    return np.argsort(-((np.array(list(moved)) - predict(rows)) ** 2).reshape(X.shape[1], -1).sum(axis=1))


def forward_selection(X: pd.DataFrame, y: Any, seed: int) -> Ints:
    """By the polynomial fit that lines up the rounds, with no surrogate."""
    rows = np.arange(len(X))
    sample = scale_rows(X, check_target(y, X), list(X.columns), rows, robust=True, exact=False, sparse=False)
    remainder = Remainder(sample.placed(rows, rows % 5)[0], standardize(sample.y)[0])
    parts = np.arange(len(sample.axes))
    while len(remainder.given) < 12 and len(waiting := remainder.queue(parts)[0]):
        remainder.add(waiting[0])
    return pd.unique(sample.reader.owners[[*remainder.given, *parts]])


class _WithoutInversions(COBAS):
    def _invert_all(self, solver: Any, executor: Any, rng: Any, round_: Any) -> Iterator[Solved]:
        """The votes go to the candidates in proportion to their measured variances."""
        pairs, slots = round_.pairs, round_.surrogate.columns.searchsorted(round_.candidates)
        shares = np.array([round_.exchange.effect(slot) ** 2 + 1e-30 for slot in slots])
        voted = slots[
            np.searchsorted(shares.cumsum() / shares.sum(), (np.arange(len(pairs)) + 0.5) / len(pairs))
        ]
        changed = np.arange(pairs.origins.shape[1]) == voted[:, None, None]
        yield Solved(pairs, pairs.origins[:, None], changed, np.ones(len(pairs), bool))


def rounds_without_inversions(X: pd.DataFrame, y: Any, seed: int) -> Ints:
    return np.argsort(_WithoutInversions(random_state=seed).fit(X, y).ranking_)


ABLATIONS = {
    "rounds without inversions": rounds_without_inversions,
    "the surrogate's own relevances": own_relevances,
    "forward selection": forward_selection,
}
