"""How far a score may be from that of another sample of rows."""

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.ranking.dependence import inflation
from interplay.engines.ranking.surrogates.held_out import HeldOutFit
from interplay.engines.ranking.surrogates.training import TrainingSet

_WAITING_SHARE = 0.25
"""Of the weaker parts, those that wait for a later round are as noise to a part's own."""


def score_errors(
    training: TrainingSet, fit: HeldOutFit, scores: Floats, owners: Ints, n_draws: int
) -> tuple[Floats, Floats]:
    """From the parts' scores, each column's standard error: by the noise alone, and in all."""
    parts, judged = np.flatnonzero(scores), fit.judged or fit
    errors, points = (judged.actual - judged.predicted) / training.unit, training.X[:, parts]
    by_noise = np.full(len(scores), min(np.mean(errors**2, axis=0).sum(), 1) / len(training.y))
    if not training.dependence.is_independent:
        by_noise[parts] *= _loss_by_dependence(training, points, errors)

    # Drawing rows and pairs adds a relative error, which grows with the tails of part and target.
    groups, own = training.dependence.groups, np.maximum(_kurtosis(points), 3)
    n_units = len(points) if groups is None else len(np.unique(groups))
    by_rows = (own + _kurtosis(training.y.ravel()) - 2) / n_units * np.maximum(1 - scores[parts] ** 2, 0.1)
    weaker = (scores[parts] < scores[parts, None]) @ scores[parts] ** 2
    in_all = by_noise.copy()
    in_all[parts] += _WAITING_SHARE * weaker / n_units
    in_all[parts] += scores[parts] ** 2 * (by_rows + own / n_draws) / 4

    weights = scores**2 + 1e-30
    weights /= np.bincount(owners, weights)[owners]
    return np.sqrt(np.bincount(owners, weights * by_noise)), np.sqrt(np.bincount(owners, weights * in_all))


def _loss_by_dependence(training: TrainingSet, points: Floats, errors: Floats) -> Floats:
    """How many of these rows tell as much of each part's effect as one independent row would."""
    later, earlier = training.dependence.neighbours()
    changes = points[training.dependence.sequence]
    if training.memory and len(later):
        changes = points[later] - training.memory * points[earlier]
    return inflation(changes, errors) * points.var(axis=0) / (changes.var(axis=0) + 1e-12)


def _kurtosis(values: Floats) -> Floats:
    squares = (values - values.mean(axis=0)) ** 2
    return (squares**2).mean(axis=0) / (squares.mean(axis=0) ** 2 + 1e-300)
