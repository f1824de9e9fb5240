"""Which rows of y are unlabelled, and the classes of the others."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import column_or_1d

from interplay.engines.core.arrays import Bools, Ints
from interplay.engines.core.errors import InputError

UNLABELED = -1
"""The class code of an unlabelled row."""


def as_labels(y: ArrayLike) -> NDArray[Any]:
    """y as a vector. A list is read as objects, or NumPy would turn NaN beside text into the class "nan"."""
    labels = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    return labels if labels.ndim == 1 else column_or_1d(labels, warn=True)


def find_mark(labels: NDArray[Any], unlabeled: object = None) -> object:
    """What marks an unlabelled row besides NaN and None: `unlabeled`, else −1 where it must, else NaN."""
    if unlabeled is not None:
        return unlabeled
    distinct = set() if pd.isna(labels).any() else set(pd.unique(labels))
    if -1 not in distinct or len(distinct) < 3:
        return np.nan
    if distinct == {-1, 0, 1} and 2 * np.count_nonzero(labels == -1) <= len(labels):
        raise InputError(
            "The labels are −1, 0 and 1, so either −1 or 0 may mark the unlabelled rows. "
            "Say which with unlabeled=-1 or unlabeled=0, or unlabeled=numpy.nan for three classes."
        )
    return -1


def is_unlabeled(labels: NDArray[Any], mark: object) -> Bools:
    missing = np.array(pd.isna(labels))
    missing[~missing] = labels[~missing] == mark
    return missing


def plain(labels: NDArray[Any]) -> NDArray[Any]:
    """Labels without gaps, in their own dtype where they were objects only for the sake of the gaps."""
    if labels.dtype != object or all(isinstance(label, str) for label in labels):
        return labels
    if any(isinstance(label, str) for label in labels):
        raise InputError(
            "The labels mix text and numbers. Use one kind, and NaN or None for unlabelled rows."
        )
    return np.array(labels.tolist())


def encode(labels: NDArray[Any], mark: object) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each row's position among them, or UNLABELED."""
    labeled = ~is_unlabeled(labels, mark)
    if not labeled.any():
        raise InputError("No row has a label. Label at least one row of each class.")
    given = plain(labels[labeled])
    if given.dtype.kind == "f" and not (np.isfinite(given) & (given == given.round())).all():
        raise InputError("Unknown label type: the labels are continuous numbers, not classes.")
    codes = np.full(len(labels), UNLABELED)
    classes, codes[labeled] = np.unique(given, return_inverse=True)
    if len(classes) == 1:
        raise InputError(f"Only one class, “{classes[0]}”, has labelled rows. Label a row of another class.")
    return classes, codes
