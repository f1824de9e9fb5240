"""The default search under a costly calculator: a fast potential explores, and the calculator decides."""

from collections.abc import Iterator
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.geometry.clusters.ordering import PATTERNS, arrange
from interplay.engines.geometry.clusters.results import Cluster
from interplay.engines.geometry.clusters.trials import walk_from
from interplay.engines.geometry.search.lowest import Lowest
from interplay.engines.geometry.search.problem import Minimum, Report, Reports

if TYPE_CHECKING:
    from interplay.engines.geometry.clusters.calculator import CalculatorProblem

_SCOUTED_ATOMS = 60_000  # a round's relaxations under the guide, times N
_N_REFINED, _PATIENCE = 6, 4
_VALUE = attrgetter("value")


def search_with_guide(
    problem: "CalculatorProblem", start: Floats | None, scout: Reports, rng: np.random.Generator
) -> Reports:
    """Only the calculator's relaxations count as local searches."""
    lowest = Lowest(problem.resolution, known=problem.known)

    def reports(step: str, minima: Iterator[Minimum]) -> Reports:
        for minimum in minima:
            lowest.add(minimum)
            yield Report(step, (minimum,))

    def best() -> Floats:
        return lowest.minima[0].point if lowest.minima else problem.sample(rng) if start is None else start

    if start is not None:
        yield from reports("refine", map(problem.descend, [start]))
    candidates = _Candidates(problem)
    while True:
        if not problem.is_constrained:  # the guide's clusters would break a constraint
            yield from candidates.follow(scout)
            yield from reports("refine", map(problem.descend, candidates.take(_N_REFINED)))
        yield from reports("order", map(problem.descend, _arrangements(problem, best(), rng)))
        yield from reports("walk", walk_from(problem, rng, best(), _PATIENCE))


def _arrangements(problem: "CalculatorProblem", point: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """The same sites with each element in the core, then mixed and segregated: the guide may be wrong."""
    if not problem.is_alloy:
        return
    turns = rng.permutation(problem.kinds.max() + 1)
    patterns = [(PATTERNS[0], np.roll(turns, shift)) for shift in range(len(turns))]
    for pattern, sequence in patterns + [(pattern, turns) for pattern in PATTERNS[1:]]:
        arranged, free = point.copy(), problem.free
        arranged[free] = arrange(point[free], problem.kinds[free], pattern, sequence, rng)
        yield arranged


class _Candidates:
    """The guide's minima. The best of each family is among them, since the calculator may prefer another."""

    def __init__(self, problem: "CalculatorProblem") -> None:
        self._guide = guide = problem.guide
        self._lowest = Lowest(guide.resolution)
        self._families: dict[str, Minimum] = {}
        self._taken = [guide.descend(minimum.point).value for minimum in problem.known]

    def _is_new(self, minimum: Minimum) -> bool:
        return all(abs(minimum.value - value) > 1e-3 * self._guide.model.epsilon for value in self._taken)

    def follow(self, scout: Reports) -> Reports:
        self._lowest, self._families, count = Lowest(self._guide.resolution), {}, 0
        while count < max(30, _SCOUTED_ATOMS // max(40, self._guide.n)):
            report = next(scout)
            count += len(report.minima)
            new = sorted(filter(self._is_new, report.minima), key=_VALUE)
            for minimum in new:
                self._lowest.add(minimum)
            for minimum in new[:1]:
                motif = Cluster.at(minimum, self._guide).motif
                self._families[motif] = min(self._families.get(motif, minimum), minimum, key=_VALUE)
            yield Report("scout")

    def take(self, count: int) -> Iterator[Floats]:
        leaders = sorted(self._families.values(), key=_VALUE)[: count // 2]
        for minimum in islice(filter(self._is_new, leaders + self._lowest.minima), count):
            self._taken.append(minimum.value)
            yield minimum.point
