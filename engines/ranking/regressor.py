"""A user's own regressor as the surrogate, and a solver that needs nothing of it but predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.ranking.columns import Axis
from interplay.engines.ranking.inversion import Pairs
from interplay.engines.ranking.screening import screen

_GRID = np.linspace(0, 1, 7)
_BISECTIONS = 14
_MAX_CHANGES = 6


@dataclass(frozen=True, eq=False)
class Decoder:
    """Turns points of the unit cube back into rows like the user's."""

    axes: Sequence[Axis]
    dtypes: pd.Series
    as_frame: bool

    def __call__(self, X: Floats) -> Any:
        columns = {}
        for i, (axis, dtype) in enumerate(zip(self.axes, self.dtypes, strict=True)):
            columns[i] = pd.Series(axis.decode(X[:, i]), dtype=axis.values.dtype)
            if axis.is_categorical:
                columns[i] = columns[i].infer_objects().astype(dtype)
            elif dtype.kind in "mM":
                columns[i] = columns[i].astype("int64").astype(dtype)
        rows = pd.DataFrame(columns).set_axis(self.dtypes.index, axis=1)
        return rows if self.as_frame else rows.to_numpy()


@dataclass(frozen=True, eq=False)
class RegressorSurrogate:
    """(prediction − offset) / unit. Columns that screening left out stay at their `typical` values."""

    regressor: Any
    decode: Decoder
    columns: Ints
    typical: Floats
    offset: float
    unit: float

    def predict(self, points: Floats) -> Floats:
        X = np.tile(self.typical, (len(points), 1))
        X[:, self.columns] = points
        return (np.ravel(self.regressor.predict(self.decode(X))) - self.offset) / self.unit

    def in_units_of(self, unit: float) -> Self:
        return replace(self, unit=self.unit * unit)

    def miss(self, origins: Floats, ends: Floats, targets: Floats) -> Floats:
        """A tree's prediction jumps, so a jump across the target at the very end counts as reaching it."""
        at_end = self.predict(ends) - targets
        just_before = self.predict(ends + (origins - ends) * 2.0 ** (3 - _BISECTIONS)) - targets
        return np.where(at_end * just_before <= 0, 0.0, np.abs(at_end))


def is_fitted(regressor: Any) -> bool:
    try:
        check_is_fitted(regressor)
    except NotFittedError:
        return False
    except (TypeError, AttributeError):  # no estimator of scikit-learn's, but it can predict
        pass
    return True


def wrap_regressor(
    X: Floats, y: Floats, regressor: Any, decode: Decoder, offset: float, unit: float, train: bool
) -> RegressorSurrogate:
    """The regressor as it stands or, with `train`, a copy trained on these rows."""
    if train and hasattr(regressor, "fit"):
        regressor = clone(regressor, safe=False)
        regressor.fit(decode(X), offset + unit * y)
    return RegressorSurrogate(regressor, decode, screen(X, y), np.median(X, axis=0), offset, unit)


class ScanSolver:
    """Scan each feature alone. Bisect the shortest move that passes the target; if none does, make the
    move that comes nearest, and scan again. It ignores α, and returns one end point a pair."""

    def block_size(self, surrogate: RegressorSurrogate) -> int:
        return int(np.clip(2000 // len(surrogate.columns), 1, 125))

    def solve(self, surrogate: RegressorSurrogate, pairs: Pairs, starts: Floats, alpha: float) -> Floats:
        short, past = pairs.origins.copy(), pairs.origins.copy()
        side = np.sign(pairs.targets - surrogate.predict(short))
        free = np.flatnonzero((pairs.upper > pairs.lower).any(axis=0))
        features, fractions = np.repeat(free, len(_GRID)), np.tile(_GRID, len(free))
        searching = np.arange(len(pairs))

        for _ in range(min(len(free), _MAX_CHANGES)):
            lower, upper = pairs.lower[np.ix_(searching, features)], pairs.upper[np.ix_(searching, features)]
            trials = np.repeat(short[searching, None], len(features), axis=1)
            trials[:, np.arange(len(features)), features] = lower + fractions * (upper - lower)
            outputs = surrogate.predict(trials.reshape(-1, trials.shape[2])).reshape(lower.shape)
            shortfall = side[searching, None] * (pairs.targets[searching, None] - outputs)
            lengths = (np.abs(trials - pairs.origins[searching, None]) / pairs.widths[searching, None]).sum(2)
            passed = (shortfall <= 0).any(axis=1)
            choice = np.where(
                passed, np.where(shortfall <= 0, lengths, np.inf).argmin(1), shortfall.argmin(1)
            )
            past[searching] = trials[np.arange(len(searching)), choice]
            searching = searching[~passed]
            short[searching] = past[searching]
            if not len(searching):
                break

        for _ in range(_BISECTIONS):
            middle = (short + past) / 2
            passed = (side * (pairs.targets - surrogate.predict(middle)) <= 0)[:, None]
            short, past = np.where(passed, short, middle), np.where(passed, middle, past)
        return past[:, None]
