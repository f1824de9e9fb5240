"""What a surrogate learns from. Nothing in it depends on the targets of other rows."""

from dataclasses import dataclass

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.ranking.columns import Axis, Cube, ScaledRows
from interplay.engines.ranking.dependence import Dependence
from interplay.engines.ranking.surrogates.screening import tame_outliers, target_limits
from interplay.engines.ranking.surrogates.shared_noise import without_drift, without_group_effects
from interplay.engines.ranking.target import standardize


@dataclass(frozen=True, eq=False)
class TrainingSet:
    X: Cube
    y: Floats
    """(target − offset) / unit."""
    offset: float
    unit: float
    axes: list[Axis]
    dependence: Dependence
    limits: tuple[float, float]
    """Targets beyond these count as far."""
    memory: float
    """The share of a row's noise that the next row of a series repeats."""


def training_set(
    sample: ScaledRows, dependence: Dependence, rows: Ints, clean: bool
) -> tuple[TrainingSet, Cube]:
    """Of these rows of the sample; and all its rows on the same axes.

    With `clean`, far targets are tamed, and noise that rows share is taken out.
    """
    everything, axes = sample.placed(rows, dependence[rows].fifths)
    y, limits, memory = sample.y[rows], (-np.inf, np.inf), 0.0
    if clean and sample.classes is None:
        limits = target_limits(y)
        kept, y = tame_outliers(everything[rows], y)
        rows = rows[kept]
    X, dependence, (y, offset, unit) = everything[rows], dependence[rows], standardize(y)
    if clean and dependence.times is not None:
        y, memory = without_drift(X, y, *dependence.neighbours())
    if clean and dependence.groups is not None:
        kept, y = without_group_effects(X, y, dependence.groups)
        X, dependence = X[kept], dependence[kept]
    return TrainingSet(X, y, offset, unit, axes, dependence, limits, memory), everything
