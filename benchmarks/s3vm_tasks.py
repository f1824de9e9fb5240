"""The semi-supervised tasks, and how each is split into labelled, unlabelled and test rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.harness import Bench
from interplay.engines.data.classification import gaussians, hide_labels

FULL_SCALE = {"usps": 2000, "mnist": 255, "coil20": 255}


@cache
def stored(name):
    if name.endswith(".csv.gz"):
        table = pd.read_csv(Bench.data(f"svm/{name}")).dropna()
        # WPBC's first column is the follow-up time, which gives the outcome away.
        features = table.drop(columns="y").iloc[:, int(name.startswith("wpbc")) :]
        return features.to_numpy(float), table["y"].to_numpy()
    path = Bench.data(f"svm/{name}.npz")
    arrays = np.load(path)
    return (arrays["X"] if "X" in arrays else sparse.load_npz(path).tocsr()), arrays["y"]


def whole(name, rng):
    X, y = stored(name)
    return X, (y == np.unique(y)[1]).astype(int)


def pair(name, first, second, rng, share=None):
    """Two classes of a set; the second is thinned to `share` of the rows."""
    X, y = stored(name)
    negative, positive = np.flatnonzero(y == first), np.flatnonzero(y == second)
    if share:
        positive = rng.choice(positive, round(len(negative) * share / (1 - share)), replace=False)
    rows = np.concatenate([negative, positive])
    return X[rows] / FULL_SCALE.get(name, 1.0), (y[rows] == second).astype(int)


@dataclass(frozen=True)
class Split:
    X: object
    y: np.ndarray
    """NaN on the unlabelled rows."""
    X_test: object
    y_test: np.ndarray
    r: float
    """The positive share of the whole set, test rows included."""


@dataclass(frozen=True)
class Task:
    name: str
    load: Callable
    n_labels: int
    paper: float | None = None

    def split(self, seed):
        rng = np.random.default_rng(seed)
        X, y = self.load(rng)
        train, test = np.split(rng.permutation(len(y)), [len(y) // 2])
        return Split(
            X[train], hide_labels(y[train], self.n_labels, rng).astype(float), X[test], y[test], y.mean()
        )


def _pair_task(name, classes, n_labels, paper=None):
    return Task(f"{name} {classes}", partial(pair, name, *classes), n_labels, paper)


TABLE_2_2 = [
    *(
        Task("moons", partial(whole, "moons"), n_labels, paper)
        for n_labels, paper in [(2, 8.66), (3, 7.98), (5, 7.08), (10, 1.36), (20, 1.10)]
    ),
    *(
        Task(f"{n_clusters}gauss", partial(gaussians, n_clusters, 500, 500), n_labels, paper)
        for n_clusters, n_labels, paper in [(2, 25, 3.04), (2, 50, 2.40), (4, 25, 15.60), (4, 50, 3.84)]
    ),
    *(
        _pair_task("usps", classes, n_labels, paper)
        for classes, rows in {
            (2, 5): [(16, 3.49), (32, 3.62)],
            (2, 7): [(17, 1.41), (34, 1.38)],
            (3, 8): [(15, 6.12), (30, 4.84)],
            (8, 0): [(22, 1.67), (45, 1.51)],
        }.items()
        for n_labels, paper in rows
    ),
]
UNEVEN = [
    Task(f"usps {classes}, {share:.0%}", partial(pair, "usps", *classes, share=share), 30)
    for classes in [(2, 5), (3, 8), (8, 0)]
    for share in [0.1, 0.2, 0.3]
]
OTHERS = [
    *(_pair_task("mnist", classes, 20) for classes in [(1, 7), (3, 8), (4, 9)]),
    *(_pair_task("coil20", classes, 20) for classes in [(3, 6), (5, 9), (18, 19)]),
    *(_pair_task("isolet1", classes, 20) for classes in [(2, 4), (13, 14)]),
    *(Task(name, partial(whole, name), 20) for name in ["rcv1_sample", "text_mac_windows"]),
    *(
        Task(name, partial(whole, f"{name}.csv.gz"), 20)
        for name in ["ionosphere", "wpbc", "wdbc", "pima", "sonar", "heart_statlog"]
    ),
]
