"""scikit-learn's wrappers know nothing of unlabelled rows, and take them for one more class.

The model that comes of it is no better than chance, and nothing in scikit-learn says so.
"""

import sys
import traceback
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.errors import InputError
from interplay.engines.data.columns.labels import is_unlabeled

_ADVICE = "Fit the S³VM alone, wrap it in FrozenEstimator, and fit the wrapper on labelled rows only."


def _callers(*modules: str) -> list[Any]:
    """The `self` of each call on the stack from these modules. Only the stack shows a wrapper."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    return [f.f_locals.get("self") for f in frames if f.f_globals.get("__name__", "").startswith(modules)]


def refuse_wrapper_with(marks: list[Any]) -> None:
    """Some wrappers pass the mark on, and keep it among their own classes."""
    for caller in _callers("sklearn.") if marks else ():
        classes = getattr(caller, "__dict__", {}).get("classes_")
        if isinstance(classes, np.ndarray) and (is_mark := is_unlabeled(classes, marks)).any():
            raise InputError(
                f"{type(caller).__name__} takes “{classes[is_mark][0]}”, the mark of unlabelled rows, "
                f"for a class. {_ADVICE}"
            )


def warn_if_swamped(classes: NDArray[Any], codes: Ints, gram: Floats) -> None:
    """Others recode the mark. It is then the largest class, and lies among the others as if by chance."""
    counts = np.bincount(codes)
    largest, share = counts.argmax(), counts.max() / len(codes)
    if len(codes) < 50 or share < 0.6 or not _callers("sklearn.ensemble", "sklearn.multiclass"):
        return
    others, diagonal = np.flatnonzero(codes != largest)[:300], gram.diagonal()
    distances = diagonal[others, None] + diagonal - 2 * gram[others]
    nearest = np.where(distances > 1e-5 * diagonal, distances, np.inf).argmin(axis=1)
    if np.mean(codes[nearest] == largest) >= 0.87 * share:
        warnings.warn(
            f"The class “{classes[largest]}” has {share:.0%} of the rows and lies among the others as if by "
            "chance. If a wrapper made a class of the unlabelled rows, the model is useless. " + _ADVICE,
            stacklevel=2,
        )
