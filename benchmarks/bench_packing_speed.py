"""Circle packing: the speed of a local search"""

import time
from collections.abc import Callable, Iterator

import numpy as np
from scipy.optimize import minimize
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from benchmarks.harness import Bench, Table, cpu_seconds, verdict
from interplay.engines.core.arrays import Floats
from interplay.engines.geometry.packing.containers import CONTAINERS
from interplay.engines.geometry.packing.overlap import relax
from interplay.engines.geometry.packing.problem import PackingProblem

CIRCLE = CONTAINERS["circle"]


def slsqp(start: Floats, reach: float) -> Floats:
    """(4.3) on the pairs within `reach`, with exact Jacobians; again if a pair that was left out overlaps."""
    n = len(start)
    extent = PackingProblem(np.ones(n), CIRCLE).space.core[1]
    i, j = KDTree(start).query_pairs(reach, output_type="ndarray").T
    rows, discs = np.arange(len(i)), np.arange(n)

    def slacks(z: Floats) -> Floats:
        points = z[:-1].reshape(n, 2)
        return np.r_[((points[i] - points[j]) ** 2).sum(axis=1) - z[-1], extent**2 - (points**2).sum(axis=1)]

    def jacobian(z: Floats) -> Floats:
        points = z[:-1].reshape(n, 2)
        slopes = np.zeros((len(i) + n, n, 2))
        slopes[rows, i] = 2 * (points[i] - points[j])
        slopes[rows, j] = -slopes[rows, i]
        slopes[len(i) + discs, discs] = -2 * points
        return np.c_[slopes.reshape(-1, 2 * n), np.r_[-np.ones(len(i)), np.zeros(n)]]

    downhill = np.r_[np.zeros(2 * n), -1.0]
    z = minimize(
        lambda z: (-z[-1], downhill),
        np.r_[start.ravel(), pdist(start).min() ** 2],
        jac=True,
        method="SLSQP",
        constraints={"type": "ineq", "fun": slacks, "jac": jacobian},
        options={"ftol": 1e-12, "maxiter": 500},
    ).x
    points = z[:-1].reshape(n, 2)
    return points if pdist(points).min() ** 2 > z[-1] - 1e-6 else slsqp(points, reach)


def median_outcome(search: Callable[[Floats], Floats], starts: list[Floats]) -> Floats:
    """Seconds and radius. SLSQP now and then goes astray, which a mean would hold against it."""
    outcomes = []
    for start in starts:
        began = time.process_time()
        points = search(start)
        spent = time.process_time() - began
        outcomes.append((spent, 1 / (1 + 2 * np.hypot(*points.T).max() / pdist(points).min())))
    return np.median(outcomes, axis=0)


def compare(n: int, n_starts: int) -> dict[str, float]:
    problem, rng = PackingProblem(np.ones(n), CIRCLE), np.random.default_rng(n)
    optima = [problem.descend(problem.sample(rng)).point for _ in range(n_starts)]
    starts = [problem.perturb(optimum, rng, 0.3) for optimum in optima]
    ours = median_outcome(lambda start: problem.descend(start).point, starts)
    theirs = median_outcome(lambda start: slsqp(start, reach=1.8), starts)
    return {"ours": ours[0], "theirs": theirs[0], "our radius": ours[1], "their radius": theirs[1]}


def seconds_per_evaluation(n: int) -> float:
    problem, rng = PackingProblem(np.ones(n), CIRCLE), np.random.default_rng(n)
    discs, counts = problem.soften(1.0), []
    starts = [problem.sample(rng).ravel() for _ in range(1 + 20_000 // n)]
    return cpu_seconds(lambda: counts.extend(relax(discs, x, 0.0, 100)[1] for x in starts)) / sum(counts)


def run(bench: Bench) -> Iterator[Table]:
    starts = {50: 3} if bench.quick else {20: 30, 50: 30, 100: 7}
    results = {n: bench.measure(f"slsqp {n}", compare, n, count) for n, count in starts.items()}
    yield Table(
        "One polished local search",
        "From a local optimum shaken by ±0.3 diameters, medians in processor time. "
        "SciPy's SLSQP has exact Jacobians and only the pairs within 1.8 diameters.",
        ["N", "ours, ms", "SLSQP, ms", "ratio", "radius, ours", "radius, SLSQP"],
        [
            [n, f"{1e3 * r['ours']:.2f}", f"{1e3 * r['theirs']:.0f}", f"{r['theirs'] / r['ours']:.0f}×"]
            + [f"{r[name]:.6f}" for name in ("our radius", "their radius")]
            for n, r in results.items()
        ],
        verdict("30× at N = 50", results[50]["theirs"] >= 30 * results[50]["ours"]),
    )
    costs = {n: bench.measure(f"iteration {n}", seconds_per_evaluation, n) for n in (100, 1000, 10_000)}
    exponent = np.polyfit(np.log(list(costs)), np.log(list(costs.values())), 1)[0]
    yield Table(
        "The cost of an iteration",
        "L-BFGS on the overlap energy, neighbour lists included. The few dozen Newton steps of the polish "
        "cost O(N²) each, and are not in this table.",
        ["N", "µs per iteration", "ns per disc"],
        [[n, f"{1e6 * cost:.1f}", f"{1e9 * cost / n:.0f}"] for n, cost in costs.items()],
        verdict(f"O(N), taken as a fitted exponent under 1.25; it is {exponent:.2f}", exponent < 1.25),
    )
