"""Built-in classification sets, and hiding their labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn import datasets

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.errors import InputError
from interplay.engines.core.settings import require, whole

Seed = int | np.random.Generator | None
_LETTERS = np.array(list("ABC"), dtype=object)


def hide_labels(y: ArrayLike, n_labels: int, seed: Seed = 0) -> NDArray[Any]:
    """A copy of y, as objects, with None in all but `n_labels` random rows, among which is each class.

    With the same seed, a larger `n_labels` keeps the labels of a smaller one.
    """
    require("n_labels", n_labels, whole())
    labels = np.array(y, dtype=object)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(pd.notna(labels)))
    is_repeat = pd.Series(labels[order]).duplicated().to_numpy()
    if n_labels < (n_classes := np.count_nonzero(~is_repeat)):
        raise InputError(f"{n_classes} classes need at least {n_classes} labels, not {n_labels}.")
    kept = order[np.argsort(is_repeat, kind="stable")[:n_labels]]
    hidden = np.full(len(labels), None)
    hidden[kept] = labels[kept]
    return hidden


def gaussians(
    n_clusters: int, n_rows: int = 500, n_columns: int = 500, seed: Seed = 0
) -> tuple[Floats, Ints]:
    """The sets 2gauss and 4gauss of Gieseke et al.: the classes lie ±2.5 apart on the first axis.

    With four clusters there is a wider gap, ±5 on the second axis, that has nothing to do with the class.
    """
    X = np.random.default_rng(seed).standard_normal((n_rows, n_columns))
    y = np.arange(n_rows) % 2
    X[:, 0] += 5 * y - 2.5
    if n_clusters == 4:
        X[:, 1] += 10 * (np.arange(n_rows) // 2 % 2) - 5
    return X, y


def _moons(n_rows: int, noise: float, seed: int) -> tuple[Floats, Ints]:
    return datasets.make_moons(n_rows, noise=noise, random_state=seed)


def _rings(n_rows: int, noise: float, seed: int) -> tuple[Floats, Ints]:
    X, y = datasets.make_circles(n_rows, noise=noise / 1.5, factor=0.45, random_state=seed)
    return 1.5 * X, y


def _blobs(
    centers: list[list[float]], classes: list[int], n_rows: int, noise: float, seed: int
) -> tuple[Floats, Ints]:
    """Equal blobs, each of the class that `classes` gives it."""
    X, blob = datasets.make_blobs(n_rows, centers=centers, cluster_std=3 * noise, random_state=seed)
    return X, np.array(classes)[blob]


GENERATORS: dict[str, Callable[[int, float, int], tuple[Floats, Ints]]] = {
    "Two moons": _moons,
    "Two rings": _rings,
    "Uneven blobs": partial(_blobs, [[-1, 0.5], [-0.9, -0.4], [-0.5, 0], [1.1, 0]], [0, 0, 0, 1]),
    "Four blobs": partial(_blobs, [[-0.8, -1.2], [-0.8, 1.2], [0.8, -1.2], [0.8, 1.2]], [0, 0, 1, 1]),
    "Three classes": partial(_blobs, [[-1, -0.5], [1, -0.5], [0, 1]], [0, 1, 2]),
}


@dataclass(frozen=True)
class _Shipped:
    """A set that comes with scikit-learn, or some of its classes."""

    load: Callable[..., Any]
    classes: tuple[int, ...] | None = None

    def __call__(self) -> tuple[pd.DataFrame, NDArray[Any]]:
        bunch = self.load(as_frame=True)
        rows = bunch.target.isin(self.classes or bunch.target)
        names = np.array([str(name) for name in bunch.target_names], dtype=object)
        return bunch.data[rows].reset_index(drop=True), names[bunch.target[rows]]


SHIPPED = {
    "Breast cancer": _Shipped(datasets.load_breast_cancer),
    "Digits 3 and 8": _Shipped(datasets.load_digits, (3, 8)),
    "Wine": _Shipped(datasets.load_wine),
    "Iris": _Shipped(datasets.load_iris),
}
CLASSIFICATION_SETS = [*GENERATORS, *SHIPPED]


def load_classification(
    name: str, n_rows: int = 400, noise: float = 0.08, seed: int = 0
) -> tuple[pd.DataFrame, NDArray[Any]]:
    """The features and classes of one of `CLASSIFICATION_SETS`. Only generators use the other arguments."""
    if name in SHIPPED:
        return SHIPPED[name]()
    if name not in GENERATORS:
        raise InputError(f"There is no set {name!r}. Choose from {', '.join(CLASSIFICATION_SETS)}.")
    X, y = GENERATORS[name](n_rows, noise, seed)
    return pd.DataFrame(X, columns=["x₁", "x₂"]), _LETTERS[y]
