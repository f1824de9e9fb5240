"""The target as numbers: itself, the indicator of the rarer of two classes, or an indicator for each."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import column_or_1d

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.errors import InputError
from interplay.engines.data.frames import warn_if_misaligned

MIN_ROWS = 10
_MOST_CODES = 20


@dataclass(frozen=True, eq=False)
class Target:
    values: Any
    """Numbers, or each row's place in `classes`."""
    classes: NDArray[Any] | None = None
    """The commonest first, and of equals the first to occur, so that their names play no part."""

    def outputs(self, rows: Ints) -> Floats:
        """What a surrogate learns: (rows,), or (rows, classes) if these are more than two."""
        if self.classes is None or len(self.classes) == 2:
            return self.values[rows].astype(float)
        return (self.values[rows, None] == np.arange(len(self.classes))).astype(float)


def class_shares(outputs: Floats) -> Floats:
    """(rows, classes) from a target's outputs, or from predictions of them."""
    return outputs if outputs.ndim > 1 else np.column_stack([1 - outputs, outputs])


def variance(outputs: Floats) -> float:
    return float(outputs.var(axis=0).sum())


def standardize(values: Floats, rows: Ints | slice = slice(None)) -> tuple[Floats, float, float]:
    """The values in standard deviations from the mean of these rows, that mean, and that deviation."""
    size = np.abs(values[rows]).max() or 1.0  # the squares of 1e200 overflow, and those of 1e-200 vanish
    mean, deviation = (values[rows] / size).mean(), variance(values[rows] / size) ** 0.5 or 1.0
    return (values / size - mean) / deviation, mean * size, deviation * size


def check_target(y: Any, X: Any, as_classes: bool | None = None) -> Target:
    """Unless `as_classes` says otherwise, text, categories and any two values are classes."""
    warn_if_misaligned(X, y)
    if y is None:
        raise InputError("Ranking requires y to be passed, but the target y is None.")
    y = y.squeeze(axis=1) if isinstance(y, pd.DataFrame) else y
    is_declared = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    if np.iscomplexobj(y := column_or_1d(np.asarray(y), warn=True)):
        raise InputError("The target must be real numbers, not complex ones.")
    if len(y) != X.shape[0]:
        raise InputError(f"X has {X.shape[0]} rows but the target has {len(y)}.")
    if len(y) < MIN_ROWS:
        raise InputError(f"Too few rows: ranking needs at least {MIN_ROWS}, and n_samples = {len(y)}.")
    if n_missing := pd.isna(y).sum():
        raise InputError(f"The target has {n_missing} missing values (NaN); drop those rows.")
    numbers = None
    with suppress(TypeError, ValueError):
        numbers = y.astype(float) if y.dtype.kind not in "mM" else None
    if numbers is not None and not np.isfinite(numbers).all():
        raise InputError("The target has infinite values; drop those rows.")
    codes, distinct = pd.factorize(y)
    if len(distinct) == 1:
        raise InputError(f"The target is constant (always {distinct[0]}), so no feature can explain it.")
    if as_classes is None:
        is_coded = isinstance(y[0], str) and len(distinct) <= min(_MOST_CODES, len(y) // 2)
        as_classes = numbers is None or is_declared or is_coded or len(distinct) == 2
    if not as_classes:
        if numbers is None:
            raise InputError(
                f"A regressor needs a numeric target, but it holds values such as {str(y[0])!r}."
            )
        return Target(numbers)
    if 2 * len(distinct) > len(y):
        raise InputError(
            f"The target must be numbers, or classes that repeat, but its {len(y):,} rows hold "
            f"{len(distinct):,} values such as {str(y[0])!r}."
        )
    order = np.argsort(-np.bincount(codes), kind="stable")
    return Target(np.argsort(order)[codes], distinct[order])
