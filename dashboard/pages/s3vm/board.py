"""The rows on the page: a table, laid out in the plane, with the labels that the user has left on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from interplay.dashboard.components.names import short_names
from interplay.dashboard.pages.s3vm.dataset import Dataset
from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.errors import InputError
from interplay.engines.data.classification import hide_labels
from interplay.engines.svm.solvers.kernels import Rows
from interplay.engines.svm.tables.features import Features
from interplay.engines.svm.targets import UNLABELED

MAX_ADDED = 500
_FEWEST_HIDDEN = 10


@dataclass(frozen=True, eq=False)
class Board:
    """What one run learns from: the data set's rows, then those added by clicking."""

    dataset: Dataset
    X: Rows
    classes: NDArray[Any]
    """Those that have a label, sorted as an estimator has them."""
    codes: Ints
    truth: Ints
    """The classes that are known, if enough of them are hidden to measure an error on."""
    clicked: Ints
    """The rows whose label the user has changed."""
    drawn: Ints
    points: Floats
    """Where the drawn rows lie."""

    @cached_property
    def y(self) -> NDArray[Any]:
        return np.array([*self.classes.tolist(), None], dtype=object)[self.codes]  # UNLABELED is −1

    @cached_property
    def short_names(self) -> list[str]:
        return list(short_names(list(map(str, self.classes)), 24).values())

    @cached_property
    def features(self) -> Features:
        return self.dataset.features if self.X is self.dataset.X else self.dataset.features_of(self.X)

    def to_bytes(self, name: str, predictions: pd.DataFrame | None = None) -> bytes:
        """The user's table with the labels as they now are, and where each row's class comes from."""
        source = np.where(
            self.codes == UNLABELED, "" if predictions is None else "predicted", "given"
        ).astype(object)
        source[self.clicked[self.codes[self.clicked] != UNLABELED]] = "clicked"
        added = (pd.DataFrame() if predictions is None else predictions).assign(source=source)
        return self.dataset.to_bytes(name, self.y, self.clicked, added)


def _pairs(values: Sequence[Any], name: str) -> Floats:
    try:
        return np.array(values, dtype=float).reshape(len(values), 2)
    except (TypeError, ValueError):
        raise InputError(f"“{name}” must be a list of pairs of numbers.") from None


def lay_out(
    dataset: Dataset, n_labels: int, seed: int, added: Sequence[Any] = (), edits: Sequence[Any] = (),
    new_classes: Sequence[Any] = (),
) -> Board:  # fmt: skip
    """`added` lists points of the plane, and `edits` pairs of a row and a position in `dataset.choices`."""
    codes, n_rows, choices = dataset.codes, len(dataset.codes), dataset.choices(new_classes)
    if dataset.is_fully_labeled:
        hidden = hide_labels(codes, max(n_labels, len(dataset.classes)), seed)
        codes = np.where(pd.isna(hidden), UNLABELED, codes)
    new = _pairs(added, "added")[: MAX_ADDED if dataset.plane.is_exact else 0].clip(-10, 10)
    X = np.vstack([dataset.X, dataset.plane.to_rows(new)]) if len(new) else dataset.X
    codes, truth = (np.append(known, np.full(len(new), UNLABELED)) for known in (codes, dataset.codes))
    rows, chosen = _pairs(edits, "edits").clip(-2, 2**31).astype(int).T
    is_valid = (rows >= 0) & (rows < len(codes)) & (chosen >= UNLABELED) & (chosen < len(choices))
    codes[clicked := rows[is_valid]] = chosen[is_valid]
    n_hidden = np.count_nonzero((codes == UNLABELED) & (truth != UNLABELED))
    if not dataset.is_fully_labeled or n_hidden < min(_FEWEST_HIDDEN, n_rows / 2):
        truth[:] = UNLABELED
    classes = np.unique(choices[np.unique(codes[codes != UNLABELED])])
    recoded = np.append(pd.Index(classes).get_indexer(choices), UNLABELED)
    drawn, points = np.append(dataset.drawn, np.arange(n_rows, len(codes))), [dataset.plane.points, new]
    return Board(dataset, X, classes, recoded[codes], recoded[truth], clicked, drawn, np.vstack(points))
