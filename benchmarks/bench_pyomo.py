"""COBAS: the native solver against Pyomo with Ipopt"""

import os
import shutil
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Bench, Table, verdict
from interplay.engines.core.arrays import Floats
from interplay.engines.data.regression import make_function
from interplay.engines.ranking import COBAS
from interplay.engines.ranking.inversion import PENALTY, Pairs, Solver, draw_starts, step_cost
from interplay.engines.ranking.solvers.native import NativeSolver
from interplay.engines.ranking.surrogates.radial import RadialSurrogate

ALPHA, N_STARTS, SEED = COBAS().alpha, COBAS().n_starts, 101
PAIRS_PER_PROGRAM_PAIR = 50
SETTINGS = {
    "Gaussian process (default)": COBAS(),
    "RBF network (thesis)": COBAS.thesis(),
    "SVR (thesis §3.3.4)": COBAS.thesis(surrogate="svr"),
}


def best_objectives(surrogate: RadialSurrogate, pairs: Pairs, ends: Floats) -> Floats:
    misses = surrogate.predict(np.vstack(ends)).reshape(ends.shape[:2]) - pairs.targets[:, None]
    return (step_cost(pairs.moves(ends), ALPHA).sum(axis=2) + PENALTY / 2 * misses**2).min(axis=1)


def processor_seconds() -> float:
    return time.process_time() + os.times().children_user + os.times().children_system


def solve(solver: Solver, surrogate: RadialSurrogate, pairs: Pairs, starts: Floats) -> tuple[Floats, float]:
    """The best objective of each pair, and the seconds a pair after building or compiling."""
    solver.solve(surrogate, pairs[:1], starts[:1, :1], ALPHA)
    began = processor_seconds()
    ends = solver.solve(surrogate, pairs, starts, ALPHA)
    seconds = processor_seconds() - began
    return best_objectives(surrogate, pairs, ends), seconds / len(pairs)


def compare(setting: str, function: str, n_pairs: int) -> dict[str, tuple[Floats, float]]:
    from interplay.engines.ranking.solvers.pyomo.solver import make_solver

    model = SETTINGS[setting].set_params(n_pairs=n_pairs, random_state=SEED)
    snapshots = model.iter_fit(*make_function(function, 100, 15, 0.1, SEED))
    first = next(snapshot.round for snapshot in snapshots if snapshot.round)
    surrogate, pairs = first.surrogate, first.pairs
    starts = draw_starts(pairs, N_STARTS, np.random.default_rng(SEED))
    solvers = {"native": NativeSolver(), "ipopt": make_solver("pyomo")}
    outcomes = {name: solve(solver, surrogate, pairs, starts) for name, solver in solvers.items()}
    if shutil.which("ipopt"):
        few = slice(n_pairs // PAIRS_PER_PROGRAM_PAIR + 1)
        outcomes["program"] = solve(make_solver("ipopt"), surrogate, pairs[few], starts[few])
    return outcomes


def run(bench: Bench) -> Iterator[Table]:
    bench.peer("pyomo")
    functions, n_pairs = (["f5"], 10) if bench.quick else (["f1", "f2", "f3", "f4", "f5"], 100)
    quality, speed, excesses, ratios = [], [], [], []
    for setting in SETTINGS:
        runs = [bench.measure(f"{setting} {name}", compare, setting, name, n_pairs) for name in functions]
        native, ipopt = (np.concatenate([each[name][0] for each in runs]) for name in ("native", "ipopt"))
        reached = np.maximum(native, ipopt) < 15
        excesses.append(native[reached].mean() / ipopt[reached].mean() - 1)
        wins = [f"{np.mean(a < 0.99 * b):.1%}" for a, b in ((native, ipopt), (ipopt, native))]
        means = [f"{each[reached].mean():.4f}" for each in (native, ipopt)]
        overall = native.mean() / ipopt.mean() - 1
        quality.append([setting, reached.sum(), *means, f"{excesses[-1]:+.2%}", f"{overall:+.2%}", *wins])
        excesses.append(overall)
        seconds = {name: np.mean([each[name][1] for each in runs]) for name in runs[0]}
        ratios.append(seconds["ipopt"] / seconds["native"])
        rivals = [
            f"{1e3 * seconds[name]:.0f} ({seconds[name] / seconds['native']:,.0f}×)"
            if name in seconds
            else "absent"
            for name in ("ipopt", "program")
        ]
        speed.append([setting, f"{1e3 * seconds['native']:.4f}", *rivals])
    yield Table(
        "The best objective of (3.8)",
        f"The same {n_pairs} pairs and {N_STARTS} starts a pair for both solvers, from the first round on "
        f"each of {', '.join(functions)} (n = 100, d = 15). A missed target has a huge penalty, which swamps "
        "a mean. So the excess is given over the pairs that both solvers bring below 15, the cost of "
        "changing every feature, and also over all pairs. The target applies to both.",
        [
            "surrogate",
            "pairs in reach",
            "native",
            "Ipopt",
            "excess",
            "over all pairs",
            "native 1% better",
            "Ipopt 1% better",
        ],
        quality,
        verdict("the native mean within 1% of Ipopt's, or better", max(excesses) <= 0.01),
    )
    yield Table(
        "Milliseconds a pair",
        "Processor time on those pairs, with the model already built. CasADi's Ipopt runs inside the "
        "process. The `ipopt` program, timed on a few pairs of each function, starts for each search.",
        ["surrogate", "native", "Pyomo, CasADi's Ipopt", "Pyomo, the ipopt program"],
        speed,
        verdict("native at least 1000× faster than the faster Ipopt", min(ratios) >= 1000),
    )
