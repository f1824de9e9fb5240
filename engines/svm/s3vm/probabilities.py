"""From decision values to class probabilities, and what `class_weight` does to both."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, softmax

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.svm.s3vm.balance import position_of
from interplay.engines.svm.s3vm.constants import SUPERVISED_SLOPE
from interplay.engines.svm.targets import UNLABELED

ClassWeight = Mapping[Any, float] | str | None
LOG_SLOPES = np.linspace(-1.5, 4, 23)
_MOST_HELD_OUT, _RIDGE = 400, 0.1


class Verdict(NamedTuple):
    """What a search thinks of its answer."""

    doubt: float = 0.0
    """The supervised SVM's part in it."""
    log_slope: float = 0.7
    """Of the log odds against the decision values, for the other part."""


def _columns(values: Floats) -> Floats:
    return np.column_stack([np.zeros(len(values)), values]) if values.ndim == 1 else values


def probabilities(values: Floats, slope: float) -> Floats:
    return softmax(slope * _columns(values), axis=1)


def held_out_by_ridge(gram: Floats, codes: Ints) -> tuple[Ints, Floats]:
    """Some labelled rows, and the values that the others give each under the least-squares SVM.

    It is close to the supervised SVM, and leaves every row out in turn for the price of one inverse.
    """
    rows = np.flatnonzero(codes != UNLABELED)
    rows = rows[:: -(-len(rows) // _MOST_HELD_OUT)]
    block = gram[np.ix_(rows, rows)].astype(float)
    scale = block.diagonal().mean() or 1.0
    inverse = np.linalg.inv(block / scale + 1 + _RIDGE * np.eye(len(rows)))
    signs = 2.0 * (codes[rows, None] == np.arange(codes.max() + 1)) - 1
    values = signs - inverse @ signs / inverse.diagonal()[:, None]
    return rows, values[:, 1] if codes.max() == 1 else values


def log_losses(values: Floats, codes: Ints) -> Floats:
    """The rows' total loss under each of LOG_SLOPES."""
    chances = log_softmax(np.exp(LOG_SLOPES)[:, None, None] * _columns(values), axis=2)
    return -chances[:, np.arange(len(codes)), codes].sum(axis=1)


def held_out_losses(gram: Floats, codes: Ints) -> Floats:
    rows, values = held_out_by_ridge(gram, codes)
    has_peers = np.bincount(codes[rows])[codes[rows]] > 1
    return log_losses(values[has_peers], codes[rows][has_peers])


def supervised_log_slope(
    losses: Floats, n_classes: Any, usual: float, per_classes: float, spread: float, shift: float
) -> Floats:
    """The posterior mean. Few labels leave it near the usual slope, and many decide it themselves."""
    prior = (LOG_SLOPES - usual - per_classes * np.log(n_classes / 2)) ** 2 / (2 * spread**2)
    return softmax(-losses - prior, axis=-1) @ LOG_SLOPES + shift


def fit_slope(gram: Floats, codes: Ints, verdict: Verdict) -> float:
    """The log odds for each unit of decision value."""
    log_slope = verdict.log_slope
    if verdict.doubt:
        supervised = supervised_log_slope(held_out_losses(gram, codes), codes.max() + 1, **SUPERVISED_SLOPE)
        log_slope += verdict.doubt * (float(supervised) - log_slope)
    return float(np.exp(log_slope))


def log_weights(class_weight: ClassWeight, classes: NDArray[Any], n_labels: Ints) -> Floats:
    """What the weights add to the log odds of each decision function."""
    weights = 1 / n_labels if class_weight == "balanced" else np.ones(len(classes))
    if isinstance(class_weight, Mapping):
        for name, weight in class_weight.items():
            weights[position_of(name, classes, "class_weight")] = weight
    logs = np.log(weights)
    return np.diff(logs) if len(classes) == 2 else logs - logs.mean()
