"""How much each learner counts, judged by labels that it did not see.

The pool's log odds are a weighted sum of the learners'. The weights are their posterior mean: draws from a
prior, each counted by the likelihood of the held-out labels. Their sum is free, so they calibrate as well.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betaincinv, softmax

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.svm.tables.constants import PRIOR, Prior
from interplay.engines.svm.tables.features import TEXT
from interplay.engines.svm.targets import UNLABELED

_N_FOLDS, _MOST_TESTED, _N_DRAWS = 5, 500, 600


def folds_of(codes: Ints, seed: int) -> list[Ints]:
    """The labelled rows to hold out in turn. A class keeps a label in each, so a lone one is never tested."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(codes != UNLABELED))
    rows = rows[np.bincount(codes[rows])[codes[rows]] > 1]
    rows = rows[np.argsort(codes[rows], kind="stable")]  # dealt out in turn, folds are stratified
    n_folds = max(_N_FOLDS, len(rows) // _MOST_TESTED)
    folds = [rows[first::n_folds] for first in range(min(n_folds, len(rows)))]
    return [fold for k, fold in enumerate(folds) if k * len(fold) < _MOST_TESTED]


def draw_weights(views: Sequence[str], labels_a_class: float, prior: Prior = PRIOR) -> Floats:
    """A row for each draw. A view's weights rise and fall together too, since all of it may be noise."""
    usual = np.array([prior.text if view == TEXT else prior.columns for view in views])
    usual[:, -1] += prior.scarcity / labels_a_class
    random = np.random.default_rng(0)
    factors = np.exp(prior.spread * random.standard_normal((_N_DRAWS, *usual.shape)) - prior.spread**2 / 2)
    shares = np.sqrt(len(views)) * random.dirichlet(np.full(len(views), 0.5), _N_DRAWS)
    return (usual * factors * shares[:, :, None]).reshape(_N_DRAWS, -1)


def weigh(draws: Floats, held_out: Floats, truth: Ints) -> tuple[Floats, Floats]:
    """The weights; and the pool's log odds of each held-out row, under weights that did not see it either.

    `held_out` has the log probabilities by row, learner and class.
    """
    fits = np.empty((len(truth), len(draws)))
    for row, (logs, code) in enumerate(zip(held_out, truth, strict=True)):
        fits[row] = -np.log(np.exp((draws @ (logs - logs[:, [code]])).clip(max=50)).sum(axis=1))
    total = fits.sum(axis=0)
    return softmax(total) @ draws, np.einsum("rl,rlc->rc", softmax(total - fits, axis=1) @ draws, held_out)


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the held-out labels showed."""

    classes: NDArray[Any]
    truth: Ints
    predicted: Ints
    supervised: Ints
    """What the same pool predicts with the supervised SVM in the S³VM's place."""
    n_labeled: int
    n_unlabeled: int
    n_changed: int
    """The unlabelled rows on which those two pools differ."""

    @property
    def n_tested(self) -> int:
        return len(self.truth)

    @property
    def error(self) -> float | None:
        return float(np.mean(self.predicted != self.truth)) if self.n_tested else None

    @property
    def supervised_error(self) -> float | None:
        return float(np.mean(self.supervised != self.truth)) if self.n_tested else None

    @property
    def interval(self) -> tuple[float, float]:
        """Clopper and Pearson's 95% interval of the error."""
        n_wrong = np.count_nonzero(self.predicted != self.truth)
        n_right = self.n_tested - n_wrong
        low = betaincinv(n_wrong, n_right + 1, 0.025) if n_wrong else 0.0
        return float(low), float(betaincinv(n_wrong + 1, n_right, 0.975) if n_right else 1.0)

    @property
    def estimate(self) -> str:
        if self.error is None:
            return "To estimate the error, label a second row of each class."
        interval = "a 95% interval of {:.1%} to {:.1%}".format(*self.interval)
        return f"The estimated error is {self.error:.1%}, with {interval}."

    @property
    def confusions(self) -> pd.DataFrame:
        """The held-out rows by their label, down, and by their prediction, across."""
        counts = np.zeros((len(self.classes),) * 2, int)
        np.add.at(counts, (self.truth, self.predicted), 1)
        return pd.DataFrame(
            counts, pd.Index(self.classes, name="label"), pd.Index(self.classes, name="predicted")
        )

    @property
    def verdict(self) -> str:
        if not self.n_unlabeled:
            return "Every row has a label, so there were no unlabelled rows to help."
        if not self.n_tested:
            return (
                "One label a class cannot test whether the unlabelled rows helped; "
                f"they changed {self.n_changed:,} of the {self.n_unlabeled:,} predictions."
            )
        ours, theirs = self.predicted != self.truth, self.supervised != self.truth
        # A sign test, on the rows that only one of the two gets right.
        gain, noise = theirs.sum() - ours.sum(), 1.5 * np.sqrt(np.sum(ours != theirs))
        outcome = "made no clear difference" if abs(gain) <= noise else "helped" if gain > 0 else "did harm"
        return (
            f"The unlabelled rows {outcome}: the model missed {ours.sum():,} of {self.n_tested:,} "
            f"held-out labels with them, and {theirs.sum():,} without."
        )
