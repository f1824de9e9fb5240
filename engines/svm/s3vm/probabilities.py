"""From decision values to class probabilities, and what `class_weight` does to both."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, softmax

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.svm.s3vm.balance import position_of

ClassWeight = Mapping[Any, float] | str | None
USUAL_SLOPE, SLOPE_SPREAD = 2.0, 0.5
_SLOPES = USUAL_SLOPE * np.exp(np.linspace(-3, 3, 25))


def _columns(values: Floats) -> Floats:
    return np.column_stack([np.zeros(len(values)), values]) if values.ndim == 1 else values


def probabilities(values: Floats, slope: float) -> Floats:
    return softmax(slope * _columns(values), axis=1)


def fit_slope(held_out: Floats, codes: Ints) -> float:
    """The log odds for each unit of decision value. Few labels leave it near the usual one."""
    fits = log_softmax(_SLOPES[:, None, None] * _columns(held_out), axis=2)[:, np.arange(len(codes)), codes]
    return float(
        softmax(fits.sum(axis=1) - (np.log(_SLOPES / USUAL_SLOPE) / SLOPE_SPREAD) ** 2 / 2) @ _SLOPES
    )


def log_weights(class_weight: ClassWeight, classes: NDArray[Any], n_labels: Ints) -> Floats:
    """What the weights add to the log odds of each decision function."""
    weights = 1 / n_labels if class_weight == "balanced" else np.ones(len(classes))
    if isinstance(class_weight, Mapping):
        for name, weight in class_weight.items():
            weights[position_of(name, classes, "class_weight")] = weight
    logs = np.log(weights)
    return np.diff(logs) if len(classes) == 2 else logs - logs.mean()
