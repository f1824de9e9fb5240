"""The default search: short trials from many kinds of start, and a second look at the best of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.executors import Executor
from interplay.engines.geometry.clusters.css import Descent, smooth
from interplay.engines.geometry.clusters.lattices import grow_on_lattice
from interplay.engines.geometry.clusters.problem import ClusterProblem, ball_radius, scatter
from interplay.engines.geometry.search.multistart import in_reports
from interplay.engines.geometry.search.problem import Minimum, Report, child_generators

_PRESSURES = (0.0, 60.0, 200.0)
_AXIS_ORDERS = (1, 2, 3, 5)
_N_LEADERS = 4
_PATIENCE = 3


class _Trial(NamedTuple):
    kind: str
    start: Floats | None
    rng: np.random.Generator


@dataclass(frozen=True, kw_only=True)
class Portfolio:
    """Trials start on a computed lattice, or at random with a two-phase relaxation, and go on by CSS.

    Its steps are "lattice", "random" and "revisit".
    """

    lattices: bool = True
    """False searches from random starts alone."""
    symmetry: bool = True
    """Whether random starts may have an axis of rotation."""

    def search(
        self, problem: ClusterProblem, start: Floats | None, rng: np.random.Generator, executor: Executor
    ) -> Iterator[Report]:
        generators = child_generators(rng)
        leaders: dict[int, Minimum] = {}
        revisited = [] if start is None else [start]
        for round_number in count(1):
            kinds = ("lattice", "lattice", "random") if self.lattices else ("random",) * 3
            trials = [_Trial("revisit", point, next(generators)) for point in revisited]
            trials += [_Trial(kind, None, next(generators)) for kind in kinds * 8]
            for report in executor.stream(self._reports, problem, trials):
                yield report
                for minimum in report.minima:
                    if minimum.value < np.inf:
                        leaders[round(minimum.value / problem.resolution / 100)] = minimum
            leaders = dict(sorted(leaders.items())[:16])
            revisited = [
                list(leaders.values())[int(len(leaders) * rng.random() ** 2)].point for _ in range(_N_LEADERS)
            ]

    def _reports(self, problem: ClusterProblem, trial: _Trial) -> Iterator[Report]:
        return in_reports(trial.kind, self._trial(problem, trial), problem)

    def _trial(self, problem: ClusterProblem, trial: _Trial) -> Iterator[Minimum]:
        kind, point, rng = trial
        if kind == "lattice":
            point = problem.model.r0 * grow_on_lattice(problem.n, problem.model.rho, rng)
            yield from _settle(problem, point, 0.0, rng)
        elif kind == "random":
            point = _symmetric_start(problem.n, rng.choice(_AXIS_ORDERS) if self.symmetry else 1, rng)
            yield from _settle(problem, problem.model.r0 * point, rng.choice(_PRESSURES), rng)
        else:
            current = yield from _settle(problem, point, 0.0, rng)
            failures = 0
            while failures < _PATIENCE:
                reached = yield from _settle(
                    problem, _move(problem, current.point, rng), rng.choice(_PRESSURES), rng
                )
                improved = reached.value < current.value - problem.resolution
                current, failures = (reached, 0) if improved else (current, failures + 1)


def _settle(problem: ClusterProblem, point: Floats, pressure: float, rng: np.random.Generator) -> Descent:
    """Relax, in two phases if there is pressure, and smooth the surface."""
    if pressure:
        squeezed = problem.squeeze(point, pressure)
        yield squeezed
        point = squeezed.point
    relaxed = problem.descend(point)
    yield relaxed
    return (yield from smooth(problem, relaxed, rng))


def _symmetric_start(n: int, order: int, rng: np.random.Generator) -> Floats:
    """Random points that repeat `order` times round an axis, and a row of the others along it."""
    if order == 1:
        return scatter(n, ball_radius(n), rng)
    n_repeated = max(0, round((n - rng.uniform(0, 2 * ball_radius(n) + 1)) / order))
    n_repeated = min(n_repeated, n // order)
    x, y, z = scatter(n_repeated, ball_radius(n), rng).T
    turned = np.outer(np.exp(2j * np.pi * np.arange(order) / order), x + 1j * y).ravel()
    n_axial = n - order * n_repeated
    heights = np.arange(n_axial) - n_axial / 2 + rng.random()
    turned = np.pad(turned, (0, n_axial))
    points = np.column_stack([turned.real, turned.imag, np.append(np.tile(z, order), heights)])
    return points + 1e-4 * rng.standard_normal(points.shape)  # or symmetry could hold it on a saddle


def _move(problem: ClusterProblem, point: Floats, rng: np.random.Generator) -> Floats:
    """Shake the cluster, or push a few of its outermost atoms into its middle."""
    if rng.random() < 0.5:
        return problem.perturb(point, rng, None)
    centroid = point.mean(axis=0)
    outermost = np.argsort(
        np.linalg.norm(point - centroid, axis=1) + problem.model.r0 * rng.random(len(point))
    )
    pushed = outermost[-rng.integers(1, 2 + problem.n // 20) :]
    moved = point.copy()
    moved[pushed] = centroid + scatter(len(pushed), 0.6 * problem.model.r0 * ball_radius(problem.n), rng)
    return moved
