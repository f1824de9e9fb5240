"""COBAS: the quality of the ranking"""

import resource
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Bench, Table, cpu_seconds, verdict
from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.data.regression import FUNCTIONS, make_function
from interplay.engines.ranking import COBAS, NoSignalWarning, selection_index
from interplay.engines.ranking.curves import subset_scorer
from interplay.engines.ranking.rivals import RIVALS

FIRST_SEED = 7000
SIZES = list(product((6, 15), (100, 200, 500, 1000)))
PAPER = {  # Table 3.1's COBAS, in the order of SIZES
    "f1": (100, 100, 100, 100, 94.9, 100, 100, 100),
    "f2": (87.5, 100, 100, 100, 69.3, 84.6, 100, 100),
    "f3": (100, 100, 100, 100, 53.9, 79.5, 100, 100),
    "f4": (100,) * 8,
    "f5": (100,) * 8,
}
REAL_SETS = ("poland", "santafe", "housing", "abalone", "cpusmall")
PEER = "mean |SHAP| of a default LightGBM with `min_child_samples=5`"


def shap_ranking(X: pd.DataFrame, y: Any, seed: int = 0) -> Ints:
    model = Bench.peer("lightgbm").LGBMRegressor(min_child_samples=5, n_jobs=1, verbose=-1, random_state=seed)
    importance = np.abs(np.asarray(model.fit(X, y).predict(X, pred_contrib=True))[:, :-1]).mean(axis=0)
    return np.argsort(np.argsort(-importance)) + 1


def _ranking_by(make: Callable[..., Any]) -> Callable[[pd.DataFrame, Any, int], Ints]:
    def rank(X: pd.DataFrame, y: Any, seed: int) -> Ints:
        with warnings.catch_warnings(action="ignore", category=NoSignalWarning):
            return make(random_state=seed).fit(X, y).ranking_

    return rank


METHODS = {
    "`.thesis()`": _ranking_by(COBAS.thesis),
    "default": _ranking_by(COBAS),
    "SHAP": shap_ranking,
    **{name: _ranking_by(rival) for name, rival in RIVALS.items()},
}


def _indices(name: str, d: int, n: int, seed: int) -> list[float]:
    X, y = make_function(name, n, d, seed=seed)
    return [selection_index(rank(X, y, seed), range(FUNCTIONS[name].n_relevant)) for rank in METHODS.values()]


def _table_3_1(bench: Bench) -> Table:
    sizes, n_seeds = ([(15, 100)], 1) if bench.quick else (SIZES, 10)
    cells = {}
    for name, (d, n) in product(PAPER, sizes):
        seeds = range(FIRST_SEED, FIRST_SEED + n_seeds)
        runs = [bench.measure(f"{name} {d} {n} {seed}", _indices, name, d, n, seed) for seed in seeds]
        cells[name, d, n] = [PAPER[name][SIZES.index((d, n))], *np.mean(runs, axis=0)]
    frame = pd.DataFrame(cells, index=["thesis", *METHODS]).T
    by_size, overall = frame.groupby(level=[1, 2]).mean(), frame.mean()
    rows = {f"d = {d}, n = {n}": row for (d, n), row in by_size.iterrows()}
    rows |= dict(frame.groupby(level=0).mean().iterrows()) | {f"all {len(frame)} cells": overall}
    return Table(
        "Table 3.1: finding the true features",
        f"The index (3.15), {n_seeds} seeds a cell, averaged by size and by function. SHAP is the {PEER}.",
        ["cells", *frame.columns],
        [[label, *(f"{value:.1f}" for value in row)] for label, row in rows.items()],
        "\n\n".join(
            [
                verdict(
                    "the default at least 98 at n = 100, d = 15", by_size.loc[(15, 100), "default"] >= 98
                ),
                verdict("the default at least 99.5 over all cells", overall["default"] >= 99.5),
                verdict(
                    "`.thesis()` within five points of the thesis",
                    abs(overall["`.thesis()`"] - overall["thesis"]) <= 5,
                ),
            ]
        ),
    )


def _errors(frame: pd.DataFrame, methods: list[str], seed: int, max_rows: int) -> list[Floats]:
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy(float)
    train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [int(0.7 * len(y))])
    train = train[:max_rows]
    score = subset_scorer(X, y, train, test)
    orders = (np.argsort(METHODS[name](X.iloc[train], y[train], seed)).tolist() for name in methods)
    return [np.mean([score(frozenset(order[:k])) for k in range(1, 9)]) for order in orders]


def _real_sets(bench: Bench) -> Table:
    methods = ["`.thesis()`", "RReliefF", "default", "SHAP"]
    n_splits, max_rows = (1, 100) if bench.quick else (5, 1000)
    errors = {}
    for name in REAL_SETS:
        frame = pd.read_csv(bench.data(f"ranking/{name}.csv"))
        seeds = range(FIRST_SEED, FIRST_SEED + n_splits)
        runs = [bench.measure(f"{name} {seed}", _errors, frame, methods, seed, max_rows) for seed in seeds]
        errors[name] = np.mean(runs, axis=0)
    errors["geometric mean"] = np.exp(np.log(list(errors.values())).mean(axis=0))
    ratios = [row[-2] / row[-1] for row in errors.values()]
    return Table(
        "The five real sets",
        f"Test MSE of `SVR(C=10)` on standardised data, averaged over the best 1–8 features and {n_splits} "
        f"random 70/30 splits of at most {max_rows:,} training rows.",
        ["set", *methods, "default / SHAP"],
        [[name, *(f"{e:.4f}" for e in row), f"{row[-2] / row[-1]:.3f}"] for name, row in errors.items()],
        verdict(
            "a geometric mean at least 5% below SHAP's, and no set more than 5% above it",
            ratios[-1] <= 0.95 and max(ratios) <= 1.05,
        ),
    )


def _large_fit(n: int, d: int, seed: int) -> tuple[int, float, float]:
    X, y = make_function("f5", n, d, seed=seed)
    model = COBAS(random_state=seed)
    seconds = cpu_seconds(model.fit, X, y)
    return int(model.ranking_[:5].max()), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, seconds


def _in_a_new_process(n: int, d: int, seed: int) -> tuple[int, float, float]:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(_large_fit, n, d, seed).result()


def _long_and_wide(bench: Bench) -> Table:
    sizes, n_seeds = ([(300, 200)], 1) if bench.quick else ([(100_000, 50), (300, 2000)], 3)
    worst = {}
    for n, d in sizes:
        seeds = range(FIRST_SEED, FIRST_SEED + n_seeds)
        runs = [bench.measure(f"large {n} {d} {seed}", _in_a_new_process, n, d, seed) for seed in seeds]
        worst[n, d] = np.max(runs, axis=0)
    return Table(
        "Long and wide tables",
        f"f5 in a new process; the worst of {n_seeds} seeds. Memory is the whole process's peak.",
        ["n", "d", "rank of the last true feature", "GB", "CPU seconds"],
        [[f"{n:,}", d, int(rank), f"{gb:.2f}", f"{s:.1f}"] for (n, d), (rank, gb, s) in worst.items()],
        verdict(
            "under 2 GB, with the five true features in the first ten",
            all(rank <= 10 and gb < 2 for rank, gb, _ in worst.values()),
        ),
    )


def run(bench: Bench) -> Iterator[Table]:
    yield _table_3_1(bench)
    yield _long_and_wide(bench)
    yield _real_sets(bench)
