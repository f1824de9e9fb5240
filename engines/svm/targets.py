"""The classes of y, and the code of each row."""

from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import column_or_1d

from interplay.engines.core.arrays import Bools, Ints
from interplay.engines.core.errors import InputError
from interplay.engines.data.columns.labels import is_unlabeled

UNLABELED = -1
"""The class code of an unlabelled row."""


def as_labels(y: ArrayLike) -> NDArray[Any]:
    """y as a vector. A list is read as objects, or NumPy would turn NaN beside text into the class "nan"."""
    labels = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    return labels if labels.ndim == 1 else column_or_1d(labels, warn=True)


def plain(labels: NDArray[Any]) -> NDArray[Any]:
    """Labels without gaps, in their own dtype where they were objects only for the sake of the gaps."""
    if labels.dtype != object or all(isinstance(label, str) for label in labels):
        return labels
    if any(isinstance(label, str) for label in labels):
        raise InputError(
            "The labels mix text and numbers. Use one kind, and NaN or None for unlabelled rows."
        )
    return np.array([float(label) if isinstance(label, Decimal) else label for label in labels])


def code_labels(labels: NDArray[Any], labeled: Bools) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, however few, and each row's position among them, or UNLABELED."""
    given = plain(labels[labeled])
    if given.dtype.kind == "f" and not (np.isfinite(given) & (given == given.round())).all():
        raise InputError("Unknown label type: the labels are continuous numbers, not classes.")
    codes = np.full(len(labels), UNLABELED)
    classes, codes[labeled] = np.unique(given, return_inverse=True)
    return classes, codes


def encode(labels: NDArray[Any], marks: list[Any]) -> tuple[NDArray[Any], Ints]:
    """`code_labels` for a fit, which needs two classes."""
    classes, codes = code_labels(labels, ~is_unlabeled(labels, marks))
    if not len(classes):
        raise InputError("No row has a label. Label at least one row of each class.")
    if len(classes) == 1:
        raise InputError(f"Only one class, “{classes[0]}”, has labelled rows. Label a row of another class.")
    return classes, codes
