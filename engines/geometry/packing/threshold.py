"""The default search: a small population of packings, each improved by threshold walks among soft discs."""

import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from itertools import count, cycle, islice
from typing import NamedTuple

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.executors import Executor
from interplay.engines.core.settings import Checked, whole
from interplay.engines.geometry.packing.links import Region, spacing
from interplay.engines.geometry.packing.moves import MOVES, STARTS
from interplay.engines.geometry.packing.overlap import relax
from interplay.engines.geometry.packing.problem import PackingProblem
from interplay.engines.geometry.search.mbh import HoppingState, Trial
from interplay.engines.geometry.search.problem import Minimum, Report, Reports

_N_STARTS = 10
_THRESHOLD = 0.03
_NEW_SQUEEZES = (3e-3, 4e-2)
_LATER_SQUEEZES = (5e-5, 4e-2)

Start = Callable[[Region, int, np.random.Generator], Floats]


class _Member(NamedTuple):
    minimum: Minimum
    n_failures: int = 0


class _Task(NamedTuple):
    origin: Minimum | Start
    rng: np.random.Generator


@dataclass(frozen=True, kw_only=True)
class ThresholdSearch(Checked):
    """Each round walks from every member of the population and from new starts; the best results stay.

    Its steps are "start", "accept", "reject" and "end". Each walk is reported as a trial.
    """

    population: int = 4
    """Also the number of new starts in a round, so twice this many workers can be kept busy."""
    n_hops: int = 100
    """The length of a walk."""
    max_failures: int = 6
    """A member leaves after this many walks in a row have not improved it."""

    needs = "soften"
    rules = {"population": whole(), "n_hops": whole(), "max_failures": whole()}

    def search(
        self, problem: PackingProblem, start: Floats | None, rng: np.random.Generator, executor: Executor
    ) -> Reports:
        members: list[_Member] = []
        state, starts = HoppingState(), cycle(STARTS)
        if start is not None:
            members = [_Member(first := problem.descend(start))]
            state = state.after(Trial(first))
            yield Report("start", (first,), state)
        while True:
            origins: list[Minimum | Start] = [member.minimum for member in members]
            origins += islice(starts, 2 * self.population - len(members))
            reached = []
            for report in executor.stream(self._trial, problem, map(_Task, origins, rng.spawn(len(origins)))):
                if report.step == "end":
                    state = state.after(report.detail)
                    reached.append(report.detail.current)
                yield replace(report, detail=replace(state, trial=report.detail))
            members = self._survivors(members, reached, problem.resolution)

    def _survivors(self, members: list[_Member], reached: list[Minimum], resolution: float) -> list[_Member]:
        candidates = [_Member(minimum) for minimum in reached]
        for place, member in enumerate(members):
            if reached[place].value > member.minimum.value - resolution:
                candidates[place] = _Member(member.minimum, member.n_failures + 1)
        distinct: list[_Member] = []
        for candidate in candidates:
            if all(abs(candidate.minimum.value - kept.minimum.value) > resolution for kept in distinct):
                distinct.append(candidate)
        alive = [member for member in distinct if member.n_failures < self.max_failures]
        return sorted(alive, key=lambda member: member.minimum.value)[: self.population]

    def _trial(self, problem: PackingProblem, task: _Task) -> Iterator[Report]:
        """One walk, with its local searches gathered into reports."""
        best = task.origin if isinstance(task.origin, Minimum) else Minimum(math.inf, np.empty(0))
        unreported: list[Minimum] = []
        for n_searches, reached in zip(count(1), self._walk(problem, *task)):
            unreported.append(reached)
            step = "reject"
            if reached.value < best.value - problem.resolution:
                step, best = "start" if n_searches == 1 else "accept", reached
            if step != "reject" or len(unreported) >= problem.searches_per_report:
                yield Report(step, tuple(unreported), Trial(best, n_local_searches=n_searches))
                unreported.clear()
        yield Report("end", tuple(unreported), Trial(best, n_local_searches=n_searches))

    def _walk(
        self, problem: PackingProblem, origin: Minimum | Start, rng: np.random.Generator
    ) -> Iterator[Minimum]:
        """Hop among the minima of the overlap energy, accepting any that is not much worse.

        Only those that promise a larger radius are polished. The others are reported with an infinite value.
        """
        squeezes = _LATER_SQUEEZES
        if not isinstance(origin, Minimum):
            origin, squeezes = (yield from _best_start(problem, origin, rng)), _NEW_SQUEEZES
        squeeze = math.exp(rng.uniform(*np.log(squeezes)))
        diameter = spacing(origin.point.ravel())
        discs = problem.soften(diameter + squeeze)
        current = origin.point.copy()
        energy, n_evaluations = relax(discs, current.ravel(), 3e-3 * squeeze, 1000)
        yield Minimum(math.inf, current, n_evaluations)
        lowest, seen = energy, set()
        for _ in range(self.n_hops):
            point = MOVES[rng.integers(len(MOVES))](problem.region, current, rng)
            reached, n_evaluations = relax(discs, point.ravel(), 3e-2 * squeeze, 300)
            if reached < 1.5 * energy:
                reached, n_more = relax(discs, point.ravel(), 3e-3 * squeeze, 1000)
                n_evaluations += n_more
            minimum = Minimum(math.inf, point, n_evaluations)
            level = round(2000 * math.log(reached + 1e-30))
            promise = discs.diameter - discs.squeeze[0]
            if level not in seen and reached < 1.1 * lowest and promise > diameter - 0.02 * squeeze:
                seen.add(level)
                minimum = problem.harden(discs, point, n_evaluations)
                diameter = max(diameter, spacing(minimum.point.ravel()))
            yield minimum
            if reached < energy * (1 + _THRESHOLD * rng.exponential()):
                current, energy, lowest = point, reached, min(lowest, reached)


def _best_start(
    problem: PackingProblem, start: Start, rng: np.random.Generator
) -> Generator[Minimum, None, Minimum]:
    """Relax several starts of one kind, and polish the first and each that has less overlap."""
    discs = problem.soften(problem.tight_diameter)
    lowest, polished = math.inf, []
    for _ in range(_N_STARTS):
        point = start(problem.region, problem.n, rng)
        energy, n_evaluations = relax(discs, point.ravel(), 1e-4, 1000)
        if energy < 0.999 * lowest:
            lowest = energy
            polished.append(problem.harden(discs, point, n_evaluations))
            yield polished[-1]
        else:
            yield Minimum(math.inf, point, n_evaluations)
    return min(polished, key=lambda minimum: minimum.value)
