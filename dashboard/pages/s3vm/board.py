"""The rows on the page: a table, laid out in the plane, with the labels that the user has left on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils import check_array, check_consistent_length

from interplay.dashboard.components.contours import Grid
from interplay.dashboard.components.names import short_names
from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.errors import InputError
from interplay.engines.data.classification import hide_labels
from interplay.engines.data.columns.labels import find_marks
from interplay.engines.data.writing import table_bytes
from interplay.engines.svm.classifier import users_mistakes
from interplay.engines.svm.s3vm.diagnostics import Model, Plane
from interplay.engines.svm.s3vm.sampling import sample_rows
from interplay.engines.svm.solvers.kernels import Rows
from interplay.engines.svm.targets import UNLABELED, as_labels, encode

HALF_SIZE = (1.5, 1.0)
GRID = Grid((0, 0), HALF_SIZE, n_fine=24)
MAX_ADDED = 500
_MAX_DRAWN = 1500
_MAX_CLASSES = 30


class Dataset:
    """A table as it was given. `original` and `positions` say where its rows stand in the user's file."""

    def __init__(
        self, X: ArrayLike, y: ArrayLike, unlabeled: object = None, original: Any = None,
        positions: Ints | None = None,
    ) -> None:  # fmt: skip
        with users_mistakes():
            self.X, labels = check_array(X, accept_sparse="csr", dtype=float), as_labels(y)
            check_consistent_length(self.X, labels)
        if sparse.issparse(self.X) and self.X.shape[1] == 2:
            self.X = self.X.toarray()
        self.classes, self.codes = encode(labels, find_marks(labels, unlabeled))
        if len(self.classes) > _MAX_CLASSES:
            raise InputError(f"The page takes up to {_MAX_CLASSES} classes, not {len(self.classes):,}.")
        self.is_fully_labeled = bool((self.codes != UNLABELED).all())
        self.positions = np.arange(len(labels)) if positions is None else positions
        self.short_names = list(short_names(list(map(str, self.classes)), 24).values())
        self._original, self.columns = original, getattr(X, "columns", None)

    @cached_property
    def drawn(self) -> Ints:
        """The rows that the picture shows."""
        return sample_rows(self.codes, _MAX_DRAWN)

    @cached_property
    def plane(self) -> Plane:
        return Plane(self.X[self.drawn], HALF_SIZE)

    @cached_property
    def surface(self) -> Callable[[Model, Floats], Floats]:
        return self.plane.surface_on(GRID.points)

    def names(self, codes: Ints) -> NDArray[Any]:
        return np.array([*self.classes.tolist(), None], dtype=object)[codes]  # UNLABELED is −1

    def table(self, X: Rows) -> Rows:
        """Rows with their column names, for an estimator that is the user's too."""
        return X if self.columns is None or sparse.issparse(X) else pd.DataFrame(X, columns=self.columns)

    def with_predictions(self, predictions: pd.DataFrame, codes: Ints, name: str) -> bytes:
        table, n_rows = self._original, len(self.codes)
        if table is None:
            table = pd.DataFrame(None if sparse.issparse(self.X) else self.X, range(n_rows), self.columns)
            predictions = predictions.assign(label=self.names(codes))[["label", *predictions]]
        return table_bytes(table, name, predictions[:n_rows], self.positions)


@dataclass(frozen=True, eq=False)
class Board:
    """What one run learns from: the data set's rows, then those added by clicking."""

    dataset: Dataset
    X: Rows
    codes: Ints
    truth: Ints
    """The classes that the data set knows, whether the learner sees them or not."""
    drawn: Ints
    points: Floats
    """Where the drawn rows lie."""

    @property
    def y(self) -> NDArray[Any]:
        return self.dataset.names(self.codes)

    def next_code(self, row: int) -> int:
        """What a click makes of a row's label: it shows or hides a known class, else tries each in turn."""
        if self.truth[row] != UNLABELED:
            return int(self.truth[row]) if self.codes[row] == UNLABELED else UNLABELED
        code = int(self.codes[row]) + 1
        return code if code < len(self.dataset.classes) else UNLABELED


def _pairs(values: Sequence[Any], name: str) -> Floats:
    try:
        return np.array(values, dtype=float).reshape(len(values), 2)
    except (TypeError, ValueError):
        raise InputError(f"“{name}” must be a list of pairs of numbers.") from None


def lay_out(dataset: Dataset, n_labels: int, seed: int, added: Sequence[Any], edits: Sequence[Any]) -> Board:
    """`added` lists points of the plane, and `edits` pairs of a row and its class code."""
    codes, n_rows = dataset.codes, len(dataset.codes)
    if dataset.is_fully_labeled:
        hidden = hide_labels(codes, max(n_labels, len(dataset.classes)), seed)
        codes = np.where(pd.isna(hidden), UNLABELED, codes)
    new = _pairs(added, "added")[: MAX_ADDED if dataset.plane.is_exact else 0].clip(-10, 10)
    X = np.vstack([dataset.X, dataset.plane.to_rows(new)]) if len(new) else dataset.X
    codes, truth = (np.append(known, np.full(len(new), UNLABELED)) for known in (codes, dataset.codes))
    for row, code in _pairs(edits, "edits"):
        if 0 <= row < len(codes) and UNLABELED <= code < len(dataset.classes):
            codes[int(row)] = code
    if missing := set(range(len(dataset.classes))) - set(codes.tolist()):
        raise InputError(
            f"Class “{dataset.classes[missing.pop()]}” has no label left. Label one of its points."
        )
    drawn = np.append(dataset.drawn, np.arange(n_rows, len(codes)))
    return Board(dataset, X, codes, truth, drawn, np.vstack([dataset.plane.points, new]))
