"""Cross-validation that respects unlabelled rows."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator, StratifiedKFold

from interplay.engines.core.arrays import Ints
from interplay.engines.data.columns.labels import find_marks
from interplay.engines.svm.targets import UNLABELED, as_labels, encode


@dataclass(eq=False, repr=False)
class LabeledKFold(BaseCrossValidator):
    """Stratified folds of the labelled rows. Unlabelled rows are in every training set and no test set."""

    n_splits: int = 5
    _: KW_ONLY
    shuffle: bool = False
    random_state: Any = None
    unlabeled: object = None

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def _iter_test_indices(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[Ints]:
        labels = as_labels(y)
        _, codes = encode(labels, find_marks(labels, self.unlabeled))
        labeled = np.flatnonzero(codes != UNLABELED)
        folds = StratifiedKFold(self.n_splits, shuffle=self.shuffle, random_state=self.random_state)
        for _, test in folds.split(labeled, codes[labeled]):
            yield labeled[test]
