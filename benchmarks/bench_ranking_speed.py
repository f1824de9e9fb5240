"""COBAS: speed"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.bench_ranking import FIRST_SEED, PEER, shap_ranking
from benchmarks.harness import Bench, Table, cpu_seconds, verdict
from interplay.engines.data.regression import henon_series, lagged_table, make_function
from interplay.engines.ranking import COBAS

TARGET_CASES = [
    ("f5", 1000, 15, 0.0),
    ("f5", 1000, 15, 0.5),
    ("f2", 1000, 15, 0.0),
    ("Hénon lags", 1000, 15, 0.2),
]
OTHER_CASES = [("f5", 100, 15, 0.0), ("f5", 300, 15, 0.0), ("f5", 5000, 30, 0.2), ("f5", 300, 500, 0.0)]


def _table(name: str, n: int, d: int, noise: float, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    if name == "Hénon lags":  # dependent columns, which take more rounds
        return lagged_table(henon_series(n + d, noise, seed), d)
    return make_function(name, n, d, noise, seed)


def _seconds(name: str, n: int, d: int, noise: float, n_seeds: int) -> list[float]:
    tables = [_table(name, n, d, noise, FIRST_SEED + seed) for seed in range(n_seeds)]
    pairs = [(cpu_seconds(COBAS().fit, *table), cpu_seconds(shap_ranking, *table)) for table in tables]
    return np.median(pairs, axis=0).tolist()


def run(bench: Bench) -> Iterator[Table]:
    cases, n_seeds = (TARGET_CASES[:1], 1) if bench.quick else (TARGET_CASES + OTHER_CASES, 5)
    _seconds("f5", 100, 6, 0.0, 1)  # loads the kernels and the peer
    times = {case: bench.measure(str(case), _seconds, *case, n_seeds) for case in cases}
    yield Table(
        "The whole fit, on one core",
        f"CPU seconds, the median of {n_seeds} seeds. COBAS includes its held-out test and M = 500 pairs in "
        f"each round. The peer is the {PEER}.",
        ["data", "n", "d", "noise", "COBAS", "SHAP", "ratio"],
        [
            [*case, f"{ours:.3f}", f"{peer:.3f}", f"{peer / ours:.1f}×"]
            for case, (ours, peer) in times.items()
        ],
        verdict(
            "at least 3× faster at n = 1000, d = 15",
            all(peer >= 3 * ours for case, (ours, peer) in times.items() if case in TARGET_CASES),
        ),
    )
