"""Whether the unlabelled rows are to be trusted at all.

Most tables have clusters, such as the rows of one category, that have nothing to do with the classes. An S³VM
then does harm, so its answer gives way to the supervised SVM's as far as the evidence is against it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.svm.classifier import decide
from interplay.engines.svm.s3vm import constants as fitted
from interplay.engines.svm.s3vm.multistart.graph import Graph
from interplay.engines.svm.s3vm.probabilities import Verdict, held_out_by_ridge
from interplay.engines.svm.solvers.gram import GramSolver
from interplay.engines.svm.solvers.kernels import Rows


class Evidence(NamedTuple):
    """The cut, the errors and the counts are logarithms."""

    always: float
    cut: float
    """The answer's, which is low in a gap."""
    sparseness: float
    """In text and other high-dimensional data every row is far from the next, so a poor cut says little."""
    mixed_units: float
    """1 if the columns had to be scaled: then nothing says that distances follow the classes."""
    categories: float
    """The share of the columns that have two values. Each cuts the rows into clean clusters."""
    n_columns: float
    misfit: float
    """The answer's errors on the labelled rows, each held out, against those of naming the largest class."""
    noise: float
    """The same, where the labelled rows predict each other."""
    n_labels: float
    """For each class."""

    def judge(self, doubt: Mapping[str, float], slope: Mapping[str, float]) -> Verdict:
        """From the weights of the evidence in the log odds of doubt, and in the logarithm of the slope."""
        if self.categories > fitted.MOST_CATEGORIES and self.sparseness < fitted.CROWDED:
            return Verdict(doubt=1.0)
        log_odds, log_slope = np.dot([Evidence(**doubt), Evidence(**slope)], self)
        return Verdict(float(doubt_from(log_odds)), float(np.clip(log_slope, 0, 2)))


def doubt_from(log_odds: Floats) -> Floats:
    """It reaches 0 and 1, so that a clear case gives one model and not a mixture."""
    return np.clip(1.2 * expit(log_odds) - 0.15, 0, 1)


def gather(solver: GramSolver, codes: Ints, graph: Graph, cut: float, held_out: Ints) -> Evidence:
    """`held_out` has the class that the answer would give each of the solver's rows without its label."""
    rows, values = held_out_by_ridge(solver.gram, codes)
    truth = codes[rows]
    chance = len(rows) - np.bincount(truth).max() + 1
    return Evidence(
        always=1.0,
        cut=np.log(cut + 0.003),
        sparseness=graph.sparseness,
        mixed_units=solver.kernel.scale is not None,
        categories=_share_of_categories(solver.rows),
        n_columns=np.log(solver.rows.shape[1]),
        misfit=np.log((np.sum(held_out[rows] != truth) + 0.5) / chance + 0.03),
        noise=np.log((np.sum(decide(values) != truth) + 0.5) / chance + 0.03),
        n_labels=np.log(len(rows) / (codes.max() + 1)),
    )


def _share_of_categories(rows: Rows) -> float:
    if sparse.issparse(rows):  # the words of a text are no categories
        return 0.0
    some = rows[:: 1 + len(rows) // 200]
    is_low, is_high = some == some.min(axis=0), some == some.max(axis=0)
    varies = ~is_low.all(axis=0)
    return np.sum(varies & (is_low | is_high).all(axis=0)) / max(varies.sum(), 1)
