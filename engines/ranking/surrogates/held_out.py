"""How well a surrogate predicts unseen rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtr
from sklearn.model_selection import KFold

from interplay.engines.core.arrays import Floats
from interplay.engines.ranking.columns import Cube, standardize
from interplay.engines.ranking.inversion import Surrogate

Trainer = Callable[[Any, Floats], Surrogate]

_SIGNIFICANCE = 0.002
_ENOUGH_HELD_OUT = 400


@dataclass(frozen=True, eq=False)
class HeldOutFit:
    """A surrogate's predictions for rows that took no part in its training."""

    actual: Floats
    predicted: Floats

    @property
    def r2(self) -> float:
        return float(1 - np.mean(((self.actual - self.predicted) / standardize(self.actual)[2]) ** 2))

    @property
    def has_signal(self) -> bool:
        """Whether the predictions beat the mean, and follow the target more closely than chance would."""
        if self.r2 <= 0 or min(np.ptp(self.actual), np.ptp(self.predicted)) == 0:
            return False
        correlation = np.mean(standardize(self.actual)[0] * standardize(self.predicted)[0])
        freedom = len(self.actual) - 2
        t = correlation * np.sqrt(freedom / max(1 - correlation**2, 1e-12))
        return bool(stdtr(freedom, -t) < _SIGNIFICANCE)


def iter_held_out(train: Trainer, X: Cube, y: Floats) -> Iterator[tuple[HeldOutFit, Surrogate]]:
    """Predict one fifth of the rows after another, until there is no doubt whether the data hold a signal."""
    predicted = np.empty(len(y))
    for training, held in KFold(5).split(y):
        surrogate = train(X[training], y[training])
        points = X[:, surrogate.columns]
        # Inversions stay within the data's box, so the test does too: one wild guess beyond would decide it.
        box = points[training].min(axis=0), points[training].max(axis=0)
        predicted[held] = surrogate.predict(points[held].clip(*box))
        fit = HeldOutFit(y[: held[-1] + 1], predicted[: held[-1] + 1].copy())
        yield fit, surrogate
        # The closer the fit, the fewer rows it takes to measure it.
        if len(fit.actual) >= (np.clip(200 * (1 - fit.r2), 20, 100) if fit.has_signal else _ENOUGH_HELD_OUT):
            return
