"""The default search: short trials from many kinds of start, and a second look at the best of them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.executors import Executor
from interplay.engines.geometry.clusters.css import QUICK, THOROUGH, Descent, smooth
from interplay.engines.geometry.clusters.fingerprint import FEATURE_NAMES
from interplay.engines.geometry.clusters.lattices import grow_on_lattice
from interplay.engines.geometry.clusters.problem import ClusterProblem, ball_radius, scatter
from interplay.engines.geometry.search.lowest import Lowest
from interplay.engines.geometry.search.problem import Minimum, Report, Reports

_PRESSURE = 250.0
_AXIS_ORDERS = (1, 2, 3, 5, 5, 5)
_N_CONTESTANTS = 8
_CRYSTALLINE = 0.28  # Q6 is 0.57 for fcc, about 0.3 for a decahedron and 0.1 for a glass
_N_REVISITS = 4
_PATIENCE = 3


class _Trial(NamedTuple):
    step: str
    start: Floats | None
    rng: np.random.Generator


@dataclass(frozen=True, kw_only=True)
class Portfolio:
    """Rounds of trials: on a computed "lattice", from "random" starts, or a "revisit" to a low isomer."""

    lattices: bool = True
    """False searches from random starts alone."""
    symmetry: bool = True
    """Whether a random start may repeat about an axis."""

    needs = "squeeze"

    def search(
        self, problem: ClusterProblem, start: Floats | None, rng: np.random.Generator, executor: Executor
    ) -> Reports:
        lowest = Lowest(problem.resolution)
        revisited = [] if start is None else [start]
        # Random starts seldom crystallise beyond a few hundred atoms.
        steps = ["lattice"] * 24 + ["random"] * min(4, 400 // problem.n) if self.lattices else ["random"] * 48
        if start is None and not self.lattices:  # so that the smallest budget has a minimum to return
            yield Report("random", (problem.descend(problem.sample(rng)),))
        while True:
            trials = [_Trial("revisit", point, *rng.spawn(1)) for point in revisited]
            trials += [_Trial(step, None, *rng.spawn(1)) for step in steps]
            for report in executor.stream(self._run, problem, trials):
                yield report
                for minimum in report.minima:
                    lowest.add(minimum)
            ranks = len(lowest.minima) * rng.random(_N_REVISITS) ** 2
            revisited = [lowest.minima[int(rank)].point for rank in ranks]

    def _run(self, problem: ClusterProblem, trial: _Trial) -> Iterator[Report]:
        step, start, rng = trial
        minima: Iterator[Minimum]
        if start is not None:
            minima = _hop(problem, start, rng)
        elif step == "lattice":
            grown = grow_on_lattice(problem.n, problem.model.rho, rng)
            minima = _settle(problem, problem.model.r0 * grown, QUICK, rng)
        else:
            orders = rng.choice(_AXIS_ORDERS if self.symmetry else [1], _N_CONTESTANTS)
            minima = _tournament(problem, orders, rng)
        while batch := tuple(islice(minima, problem.searches_per_report)):
            yield Report(step, batch)


def _settle(
    problem: ClusterProblem, point: Floats, unrest: tuple[float, ...], rng: np.random.Generator
) -> Descent:
    relaxed = problem.descend(point)
    yield relaxed
    return (yield from smooth(problem, relaxed, rng, unrest=unrest))


def _squeeze(problem: ClusterProblem, point: Floats, pressure: float, rng: np.random.Generator) -> Descent:
    """The first phase of a two-phase relaxation. Pressure favours compact crystals."""
    squeezed = problem.squeeze(point, pressure)
    yield replace(squeezed, value=math.inf)  # it counts, but is no minimum of the true energy
    return replace(squeezed, point=problem.perturb(squeezed.point, rng, 0.002))  # off a symmetric saddle


def _tournament(problem: ClusterProblem, orders: Ints, rng: np.random.Generator) -> Iterator[Minimum]:
    """Squeeze random starts, and settle only the lowest and the most crystalline."""
    squeezed = []
    for order in orders:
        start = problem.model.r0 * _random_start(problem.n, order, rng)
        squeezed.append((yield from _squeeze(problem, start, _PRESSURE, rng)))
    lowest = min(squeezed, key=lambda minimum: minimum.value)
    yield from _settle(problem, lowest.point, QUICK, rng)
    # A misshapen crystal loses to a compact glass, yet CSS soon mends it.
    q6 = [problem.fingerprint(minimum.point)[FEATURE_NAMES.index("Q6")] for minimum in squeezed]
    if max(q6) > _CRYSTALLINE and (ordered := squeezed[np.argmax(q6)]) is not lowest:
        yield from _settle(problem, ordered.point, QUICK, rng)


def _hop(problem: ClusterProblem, start: Floats, rng: np.random.Generator) -> Descent:
    """Basin hopping among smoothed clusters."""
    current = yield from _settle(problem, start, THOROUGH, rng)
    failures = 0
    while failures < _PATIENCE:
        if rng.random() < 0.5:
            move = problem.perturb(current.point, rng, rng.uniform(0.38, 0.55))
        else:
            move = _push_in(problem, current.point, rng)
        squeezed = yield from _squeeze(problem, move, _PRESSURE * rng.random() ** 4, rng)
        reached = yield from _settle(problem, squeezed.point, THOROUGH, rng)
        improved = reached.value < current.value - problem.resolution
        current, failures = (reached, 0) if improved else (current, failures + 1)
    return current


def _push_in(problem: ClusterProblem, point: Floats, rng: np.random.Generator) -> Floats:
    """Move a few of the outermost atoms into the middle, which makes the core rebuild itself."""
    centroid, r0 = point.mean(axis=0), problem.model.r0
    inner_first = np.argsort(np.linalg.norm(point - centroid, axis=1) + r0 * rng.random(problem.n))
    pushed = inner_first[-rng.integers(1, 2 + problem.n // 20) :]
    moved = point.copy()
    moved[pushed] = centroid + scatter(len(pushed), 0.6 * r0 * ball_radius(problem.n), rng)
    return moved


def _random_start(n: int, order: int, rng: np.random.Generator) -> Floats:
    """Crowded random points that repeat `order` times about an axis, and a row of the others along it."""
    radius = ball_radius(n)
    # Five atoms fit round an axis only if it is full of atoms itself.
    axis_length = 0 if order == 1 else 2 * radius * rng.uniform(0.8 if order == 5 else 0, 1.25)
    n_repeated = min(n // order, max(0, round((n - axis_length) / order)))
    n_axial = n - order * n_repeated
    x, y, z = scatter(n_repeated, 0.75 * radius, rng).T
    turned = np.pad(np.outer(np.exp(2j * np.pi * np.arange(order) / order), x + 1j * y).ravel(), (0, n_axial))
    heights = np.append(np.tile(z, order), np.arange(n_axial) - n_axial / 2 + rng.random())
    return np.column_stack([turned.real, turned.imag, heights])
