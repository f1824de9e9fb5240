"""A user's own regressor as the surrogate."""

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
from interplay.engines.ranking.surrogates.screening import screen

BISECTIONS = 14
"""How often a solver halves the last step towards a jump."""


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
            elif dtype.kind in "mM":  # only in a surrogate that 0.2.0 pickled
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
        just_before = self.predict(ends + (origins - ends) * 2.0 ** (3 - BISECTIONS)) - targets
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
