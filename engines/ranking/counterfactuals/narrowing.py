"""A model of a few columns, so that a question about a wide or sparse table stays small."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix, issparse

_MOST_ROWS = 5000


class Narrowed:
    """The model, with all other cells held at those of one row. `X` and `row` have only the few columns."""

    def __init__(
        self, model: Any, X: Any, position: int, columns: Sequence[int], names: Sequence[str]
    ) -> None:
        self._model, self._columns = model, list(columns)
        self.classes_: Any = getattr(model, "classes_", None)
        rows = np.r_[position, : X.shape[0] : 1 + X.shape[0] // _MOST_ROWS]
        if issparse(X):
            self._whole_row, few = X[[position]], pd.DataFrame(X[rows][:, columns].toarray())
        else:
            self._whole_row, few = X.iloc[[position]], X.iloc[:, self._columns].iloc[rows]
        few = few.set_axis(list(names), axis=1).reset_index(drop=True)
        self.row, self.X = few[:1], few[1:]

    def predict(self, rows: pd.DataFrame) -> Any:
        return self._model.predict(self._widened(rows))

    def predict_proba(self, rows: pd.DataFrame) -> Any:
        return self._model.predict_proba(self._widened(rows))

    def _widened(self, rows: pd.DataFrame) -> Any:
        copies, n_few = np.zeros(len(rows), int), len(self._columns)
        if issparse(own := self._whole_row):
            spread = csr_matrix((np.ones(n_few), (range(n_few), self._columns)), (n_few, own.shape[1]))
            return own[copies] + csr_matrix(rows.to_numpy(float) - self.row.to_numpy(float)) @ spread
        names = own.columns[self._columns]
        rest = own.drop(columns=names).iloc[copies]
        parts = [part.reset_index(drop=True) for part in (rest, rows.set_axis(names, axis=1))]
        return pd.concat(parts, axis=1)[own.columns]
