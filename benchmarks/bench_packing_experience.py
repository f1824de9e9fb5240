"""Circle packing: what experience saves"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.harness import Bench, Table
from interplay.engines.data.records import packing_record
from interplay.engines.geometry.packing import iter_pack_circles
from interplay.engines.geometry.search.mbh import MBH, ExpMBH

SEED = 2018
N_PERMUTATIONS = 10
THESIS_GAIN = 36.9


class Stage(NamedTuple):
    """A trial at one of its improvements, or at its end."""

    n_local_searches: int
    fingerprint: tuple[float, ...]
    radius: float


def plain_trials(n: int, n_trials: int) -> list[list[Stage]]:
    trials: list[list[Stage]] = []
    n_finished = 0
    for state in iter_pack_circles(n, method=MBH(max_trials=n_trials), seed=SEED, max_local_searches=10**9):
        trial = state.detail.trial
        if state.step == "start":
            trials.append([])
        if state.step in ("start", "accept") or len(state.detail.finished) > n_finished:
            fingerprint = tuple(state.problem.fingerprint(trial.current.point).round(ExpMBH.decimals))
            trials[-1].append(Stage(trial.n_local_searches, fingerprint, -trial.current.value))
        n_finished = len(state.detail.finished)
    return trials


def experienced_ends(trials: list[list[Stage]]) -> list[Stage]:
    """Where ExpMBH would have stopped each trial."""
    known: set[tuple[float, ...]] = set()
    ends = []
    for stages in trials:
        ends.append(next((stage for stage in stages if stage.fingerprint in known), stages[-1]))
        known.add(ends[-1].fingerprint)
    return ends


def hits_per_search(ends: list[Stage], goal: float) -> float:
    return sum(end.radius >= goal - 1e-11 for end in ends) / sum(end.n_local_searches for end in ends)


def measure_gains(n: int, counts: tuple[int, ...]) -> dict[str, object]:
    trials = plain_trials(n, max(counts))
    plain = [stages[-1] for stages in trials]
    best = max(end.radius for end in plain)
    rng = np.random.default_rng(SEED)
    orders = [rng.permutation(len(trials)) for _ in range(N_PERMUTATIONS)]
    gains = []
    for count in counts:
        ratios = [
            hits_per_search([plain[i] for i in order[:count]], best)
            / hits_per_search(experienced_ends([trials[i] for i in order[:count]]), best)
            for order in orders
        ]
        gains.append(100 * (1 - np.mean(ratios)))
    record = packing_record(n)
    return {
        "gains": gains,
        "plain": 1 / hits_per_search(plain, best),
        "experienced": 1 / hits_per_search(experienced_ends(trials), best),
        "is_record": record is not None and best >= record.value - 1e-11,
    }


def run(bench: Bench) -> Iterator[Table]:
    sizes, counts = ((30,), (10, 25, 50)) if bench.quick else ((30, 35, 40, 45, 50, 62), (100, 250, 1000))
    results = {n: bench.measure(f"gain {n}", measure_gains, n, counts) for n in sizes}
    means = np.mean([result["gains"] for result in results.values()], axis=0)
    yield Table(
        "ExpMBH's gain (4.14)",
        "As in thesis §4.2.2: plain MBH trials (K = 1000, max_no_improves = 100) are run once and cut where "
        f"experience would have cut them, in {N_PERMUTATIONS} random orders. L̄ is local searches per hit (4.13).",
        ["N", "best is the record", "L̄, MBH", "L̄, ExpMBH", *(f"gain, {count} trials" for count in counts)],
        [
            [n, "yes" if r["is_record"] else "no", f"{r['plain']:.0f}", f"{r['experienced']:.1f}"]
            + [f"{gain:.1f}%" for gain in r["gains"]]
            for n, r in results.items()
        ],
        f"Mean gain at {counts[-1]} trials: **{means[-1]:.1f}%**. The thesis has {THESIS_GAIN}% at 1000 trials, "
        "over all of N = 30–100; it finds the gain larger on small sizes, such as these.",
    )
