"""Regression tables to rank: the thesis's five functions, the diabetes study, and the lags of a series."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.datasets import load_diabetes

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.core.settings import require, whole
from interplay.engines.data.series import count_steps, lags_of, read_times

Sample = tuple[pd.DataFrame, pd.Series]


@dataclass(frozen=True)
class TargetFunction:
    """A function of the first `n_relevant` columns, each drawn uniformly from `domain`."""

    formula: str
    n_relevant: int
    domain: tuple[float, float]
    evaluate: Callable[..., Floats]


FUNCTIONS = {
    "f1": TargetFunction("(x₁⁴ − x₁²)(3 + x₂)", 2, (-3, 3), lambda a, b: (a**4 - a**2) * (3 + b)),
    "f2": TargetFunction(
        "2(x₁³ − x₁)(2x₂ − 1)(x₂ + 1) + x₂³ − x₂ + 3",
        2,
        (-3, 3),
        lambda a, b: 2 * (a**3 - a) * (2 * b - 1) * (b + 1) + b**3 - b + 3,
    ),
    "f3": TargetFunction(
        "−2(2x₁² − 1) x₂ exp(−x₁² − x₂²)",
        2,
        (-1, 1),
        lambda a, b: -2 * (2 * a**2 - 1) * b * np.exp(-(a**2) - b**2),
    ),
    "f4": TargetFunction("x₁ + [x₂ > ½][x₃ > ½]", 3, (0, 1), lambda a, b, c: a + (b > 0.5) * (c > 0.5)),
    "f5": TargetFunction(
        "10 sin(x₁) x₂ + 20(x₃ − ½)² + 10x₄ + 5x₅",
        5,
        (0, 1),
        lambda a, b, c, d, e: 10 * np.sin(a) * b + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e,
    ),
    "dominant": TargetFunction("10x₁ + x₂ + 0.3x₃", 3, (0, 1), lambda a, b, c: 10 * a + b + 0.3 * c),
}
"""The five functions (3.14), and a sum whose first term starves the others of votes."""


def make_function(
    name: str, n_rows: int = 500, n_features: int = 15, noise: float = 0.0, seed: int | None = 0
) -> Sample:
    """Sample one of `FUNCTIONS`. `noise` is in standard deviations of the noiseless target."""
    if name not in FUNCTIONS:
        raise InputError(f"There is no function {name!r}; choose from {', '.join(FUNCTIONS)}.")
    function = FUNCTIONS[name]
    require("n_rows", n_rows, whole(2))
    require(f"The number of features of {name}", n_features, whole(function.n_relevant))
    rng = np.random.default_rng(seed)
    X = rng.uniform(*function.domain, size=(n_rows, n_features))
    y = function.evaluate(*X.T[: function.n_relevant])
    y = y + noise * y.std() * rng.standard_normal(n_rows)
    return pd.DataFrame(X, columns=[f"x{i + 1}" for i in range(n_features)]), pd.Series(y, name="y")


def diabetes() -> Sample:
    """442 patients and their disease's progress after a year (Efron, Hastie, Johnstone and Tibshirani)."""
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    serum = {"s1": "cholesterol", "s2": "ldl", "s3": "hdl", "s4": "chol/hdl", "s5": "log triglycerides"}
    return X.rename(columns={"bp": "blood pressure", "s6": "glucose", **serum}), y.rename("progression")


def henon_series(length: int, noise: float = 0.0, seed: int | None = 0) -> pd.Series:
    """Hénon's chaotic map, xₜ = 1 − 1.4 xₜ₋₁² + 0.3 xₜ₋₂, measured with `noise` in standard deviations."""
    rng, n_transient = np.random.default_rng(seed), 100
    x = list(rng.uniform(-0.1, 0.1, size=2))
    while len(x) < n_transient + length:
        x.append(1 - 1.4 * x[-1] ** 2 + 0.3 * x[-2])
    return pd.Series(x[n_transient:] + noise * np.std(x) * rng.standard_normal(length), name="next value")


def lagged_table(series: ArrayLike, n_lags: int) -> Sample:
    """Each value of a series, in time order, beside those before it: `lagK` is K steps earlier.

    The steps follow the series' index if that holds dates. Rows that touch a missing value are left out.
    """
    require("n_lags", n_lags, whole())
    if np.ndim(series) != 1 or not pd.api.types.is_numeric_dtype(values := pd.Series(series)):
        raise InputError("A series must be one column of numbers.")
    is_dated = isinstance(values.index, pd.DatetimeIndex | pd.PeriodIndex)
    values = values[values.index.notna()] if is_dated else values
    steps = count_steps(read_times(values.index.to_series())) if is_dated else np.arange(len(values))
    X, rows = lags_of(values.to_numpy(float, na_value=np.nan), n_lags, steps)
    complete = X.notna().all(axis=1).to_numpy()
    return X.set_axis(values.index[rows])[complete], values.iloc[rows[complete]]
