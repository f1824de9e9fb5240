"""A built-in surrogate as a model of rows like the user's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from interplay.engines.core.arrays import Floats
from interplay.engines.ranking.columns import Axis
from interplay.engines.ranking.inversion import Surrogate
from interplay.engines.ranking.parts import PartReader
from interplay.engines.ranking.target import class_shares


@dataclass(frozen=True, eq=False, repr=False)
class SurrogateRegressor:
    """Cells beyond the table's range count as its ends, and gaps and unseen categories as typical."""

    reader: PartReader
    axes: Sequence[Axis]
    surrogate: Surrogate
    typical: Floats
    offset: float
    unit: float

    def predict(self, X: Any) -> Any:
        columns = self.surrogate.columns
        parts = zip(columns, self.reader.read(X, columns), strict=True)
        points = np.column_stack([self.axes[i].encode(part) for i, part in parts])
        return self.offset + self.unit * self.surrogate.predict(
            np.where(np.isnan(points), self.typical, points)
        )


@dataclass(frozen=True, eq=False, repr=False)
class SurrogateClassifier:
    outputs: SurrogateRegressor
    classes: NDArray[Any]
    """In the order of the outputs."""

    @property
    def classes_(self) -> NDArray[Any]:
        return self.classes[self._sorted]

    @property
    def _sorted(self) -> Any:
        return pd.Categorical(self.classes).argsort()

    def predict_proba(self, X: Any) -> Floats:
        """Least-squares estimates, cut to [0, 1]."""
        shares = class_shares(self.outputs.predict(X)).clip(1e-9, 1)[:, self._sorted]
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> NDArray[Any]:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
