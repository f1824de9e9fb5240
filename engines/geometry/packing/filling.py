"""How many discs of one size fit: from the best pattern, make room for more until they no longer part."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle, islice, repeat
from operator import attrgetter
from typing import NamedTuple, Self

import numpy as np
import shapely

from interplay.engines.core.arrays import Bools, Floats
from interplay.engines.core.errors import InputError
from interplay.engines.core.executors import Executor
from interplay.engines.data.sizes import MAX_DISCS
from interplay.engines.geometry.packing.contacts import Packing
from interplay.engines.geometry.packing.containers import Container, most_centers
from interplay.engines.geometry.packing.links import largest_diameter, pair_limit, region_of
from interplay.engines.geometry.packing.moves import FOR_FILLING, hole
from interplay.engines.geometry.packing.overlap import SoftDiscs, relax, soft_discs
from interplay.engines.geometry.packing.patterns import best_patterns
from interplay.engines.geometry.packing.polish import polish
from interplay.engines.geometry.packing.space import Space
from interplay.engines.geometry.packing.starts import STARTS, hexagonal, lined
from interplay.engines.geometry.packing.threshold import Start, hops
from interplay.engines.geometry.search.problem import Minimum, Report, Reports, new_flag

_SWELLING = 1e-4  # of soft discs, so that real ones fit before the overlap has quite vanished
_MOST_POLISHED = 300  # of more discs, an exact fit is not worth a polish
_TOLERANCE = 3e-5
_N_MISSES_KEPT = 2
_N_HOPS = 30
_FEW = 100  # more discs fit best in a honeycomb of some kind, so no other start is tried


@dataclass(frozen=True, eq=False)
class FillingProblem:
    """A point is centres that fit, in the container's coordinates. Its value is minus their number."""

    container: Container
    radius: float
    gap: float
    margin: float
    most: int
    """No more can fit."""
    patterns: dict[str, Floats]
    halt: Bools = field(default_factory=new_flag)
    resolution = 0.5

    @classmethod
    def of(cls, container: Container, radius: float, gap: float, margin: float) -> Self:
        pitch, clearance = 2 * radius + gap, radius + margin
        middle, room = container.largest_disc
        inset = container.inset(clearance * (1 - 1e-9))
        if (estimate := most_centers(inset, pitch)) > 1.05 * MAX_DISCS:
            raise InputError(
                f"About {estimate:,.0f} discs of diameter {2 * radius:g} would fit, and the limit is "
                f"{MAX_DISCS:,}. Are the diameter and the outline in the same unit?"
            )
        patterns = {} if inset.is_empty else best_patterns(container, pitch, clearance)
        # However small the place for one disc is, a pattern can be shifted onto it.
        if room >= clearance - container.exactness:
            patterns = {name: max(centers, middle[None], key=len) for name, centers in patterns.items()}
        if not any(map(len, patterns.values())):
            within = f" within a margin of {margin:g}" if margin else ""
            raise InputError(
                f"A disc of diameter {2 * radius:g} does not fit in {container}{within}: "
                f"there is room for a diameter of {max(2 * (room - margin), 0):.4g} at most."
            )
        # The hulls give a proved bound. That of a thin ring is far too high to make room for.
        most = sum(int(most_centers(part.convex_hull, pitch) + 1e-6) for part in shapely.get_parts(inset))
        return cls(container, radius, gap, margin, min(most, int(1.2 * estimate) + 10), patterns)

    @cached_property
    def space(self) -> Space:
        pitch, sizes = 2 * self.radius + self.gap, np.full(self.most, 0.5)
        region = region_of(self.container, pitch, sizes, sizes, self.gap, self.margin)
        return Space(self.container, pitch, region, 2 * self.radius / pitch)

    def soften(self, n: int) -> SoftDiscs:
        return soft_discs(self.space.region, n, self.space.diameter + _SWELLING, self.halt)

    def parted(self, discs: SoftDiscs, point: Floats) -> Floats | None:
        """The centres, if these soft discs can be made to fit. Those that nearly do may be an exact fit."""
        space, point = self.space, point.copy()
        if discs.squeeze[0] > 30 * _SWELLING:
            return None
        relax(discs, point.ravel(), 1e-3 * _SWELLING, 3000)
        if largest_diameter(space.region, point.ravel()) < space.diameter + 1e-9:
            if discs.squeeze[0] > 1.01 * _SWELLING or len(point) > _MOST_POLISHED:
                return None
            point = polish(space.region, point, _SWELLING, self.halt)[0]
        shortfall = space.unit * (space.diameter - largest_diameter(space.region, point.ravel()))
        return space.outward(point) if shortfall <= self.container.exactness else None

    def best_pattern(self) -> Floats:
        """If rounding has left it too tight, it is loosened where there is room."""
        centers = max(self.patterns.values(), key=len)
        limit = self.container.depth(centers).min() - self.margin
        if pair_limit(centers.ravel(), np.ones(len(centers)), self.gap, limit) >= self.radius:
            return centers
        discs, point = self.soften(len(centers)), self.space.inward(centers)
        relax(discs, point.ravel(), _TOLERANCE, 100)
        loosened = self.parted(discs, point)
        return centers if loosened is None else loosened

    def packing(self, centers: Floats) -> Packing:
        return Packing(centers, np.full(len(centers), self.radius), self.container, self.gap, self.margin)


class _Task(NamedTuple):
    origin: Floats | Start
    n: int
    rng: np.random.Generator


class Insertion:
    """Each round tries for one more disc: from the best so far, from near misses and from new starts.

    Its steps are "pattern", "squeeze", "fit" and "end". The `detail` of an end is the trial's near miss.
    """

    needs = "parted"

    def search(
        self, problem: FillingProblem, start: Floats | None, rng: np.random.Generator, executor: Executor
    ) -> Reports:
        best = problem.best_pattern() if start is None else start
        yield Report("pattern", (Minimum(-len(best), best),))
        misses: list[Minimum] = []
        starts = cycle(STARTS if len(best) < _FEW else (lined, hexagonal))
        while len(best) < problem.most:
            origins: list[Floats | Start] = [problem.space.inward(best), *(miss.point for miss in misses)]
            origins += islice(starts, 2)
            tasks = map(_Task, origins, repeat(len(best) + 1), rng.spawn(len(origins)))
            misses = []
            for report in executor.stream(self._trial, problem, tasks):
                if report.step == "fit":
                    best = max(best, report.minima[0].point, key=len)
                elif report.step == "end":
                    misses.append(report.detail)
                yield report
            misses = sorted((miss for miss in misses if len(miss.point) > len(best)), key=attrgetter("value"))
            del misses[_N_MISSES_KEPT:]

    def _trial(self, problem: FillingProblem, task: _Task) -> Iterator[Report]:
        """Walk among soft discs until they part, then put one more into a hole, and so on."""
        origin, n, rng = task
        space = problem.space
        point = origin(space, n, rng) if callable(origin) else origin
        while n <= problem.most:
            point = np.vstack([point, hole(space, point, rng)]) if len(point) < n else point.copy()
            discs, lowest = problem.soften(n), Minimum(math.inf, point)
            # A new start of many discs is good at once or not at all.
            n_hops = 3 if callable(origin) and n == task.n and n > _FEW else _N_HOPS
            for hop in islice(hops(space, discs, point, _TOLERANCE, rng, FOR_FILLING), n_hops):
                if hop.value < 0.99 * lowest.value:
                    lowest = hop
                    if (centers := problem.parted(discs, hop.point)) is not None:
                        break
                yield Report("squeeze", (Minimum(math.inf, hop.point, hop.n_evaluations),))
            else:
                yield Report("end", detail=lowest)
                return
            yield Report("fit", (Minimum(-n, centers, hop.n_evaluations),))
            point, n = space.inward(centers), n + 1
