"""The default search: a small population of packings, each improved by threshold walks among soft discs."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, cycle, islice, repeat
from typing import NamedTuple

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.executors import Executor
from interplay.engines.core.settings import Checked, whole
from interplay.engines.geometry.packing.exchanges import exchanges
from interplay.engines.geometry.packing.moves import FOR_GROWING, Move, tremble
from interplay.engines.geometry.packing.overlap import SoftDiscs, relax, relax_below
from interplay.engines.geometry.packing.problem import PackingProblem
from interplay.engines.geometry.packing.space import Space
from interplay.engines.geometry.packing.starts import STARTS
from interplay.engines.geometry.search.mbh import HoppingState, Trial
from interplay.engines.geometry.search.problem import Minimum, Report, Reports

_N_STARTS = 10
_THRESHOLD = 0.03  # the share by which a hop may raise the energy, on average
# By how much soft discs are too large, in diameters. A walk draws its own from such a range.
_NEW_SQUEEZES = (3e-3, 4e-2)
_LATER_SQUEEZES = (3e-4, 4e-2)
_UNEQUAL_SQUEEZES = (0.015, 0.06)
_FINE_SQUEEZE = 3e-5
_MOST_REFINEMENTS = 100

Start = Callable[[Space, int, np.random.Generator], Floats]


class _Member(NamedTuple):
    minimum: Minimum
    n_failures: int = 0


class _Task(NamedTuple):
    origin: Minimum | Start
    rng: np.random.Generator
    is_leader: bool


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
            tasks = map(_Task, origins, rng.spawn(len(origins)), chain([True], repeat(False)))
            for report in executor.stream(self._trial, problem, tasks):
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
        self, problem: PackingProblem, origin: Minimum | Start, rng: np.random.Generator, is_leader: bool
    ) -> Iterator[Minimum]:
        """Hop among the minima of the overlap energy. A member then has its finest detail settled."""
        is_new = not isinstance(origin, Minimum)
        best = origin if isinstance(origin, Minimum) else (yield from _best_start(problem, origin, rng))
        squeezes = (_NEW_SQUEEZES if is_new else _LATER_SQUEEZES) if problem.is_equal else _UNEQUAL_SQUEEZES
        squeeze = math.exp(rng.uniform(*np.log(squeezes)))
        for reached in islice(_squeezed(problem, best, squeeze, rng), self.n_hops):
            best = reached if reached.value < best.value else best
            yield reached
        if not is_new:
            yield from _refine(problem, best, problem.n // (2 if is_leader else 12), rng)


def _squeezed(
    problem: PackingProblem, origin: Minimum, squeeze: float, rng: np.random.Generator
) -> Iterator[Minimum]:
    """Hops among discs that are `squeeze` too large, and swell again once the walk has made room for them.

    Only those that promise a larger radius are polished. The others are reported with an infinite value.
    """
    walk, diameter = hops if problem.is_equal else exchanges, problem.diameter_at(origin.point)
    while True:
        discs, lowest, seen = problem.soften(max(diameter, 0.0) + squeeze), math.inf, set()
        for hop in walk(problem.space, discs, origin.point.copy(), 3e-3 * squeeze, rng):
            minimum = Minimum(math.inf, hop.point, hop.n_evaluations)
            level, lowest = round(2000 * math.log(hop.value + 1e-30)), min(lowest, hop.value)
            promise = discs.diameter - discs.squeeze[0]
            if level not in seen and hop.value <= 1.1 * lowest and promise > diameter - 0.02 * squeeze:
                seen.add(level)
                minimum = problem.harden(discs, hop.point, hop.n_evaluations, to_beat=diameter)
                if minimum.value < origin.value:
                    origin, diameter = minimum, problem.diameter_at(minimum.point)
            yield minimum
            if diameter > discs.diameter - squeeze / 2:
                break


def _refine(
    problem: PackingProblem, best: Minimum, patience: int, rng: np.random.Generator
) -> Iterator[Minimum]:
    """Soft discs cannot tell apart optima that differ in a few contacts, so these are nearly hard."""
    n_failures = 0
    while n_failures < min(patience, _MOST_REFINEMENTS):
        discs = problem.soften(problem.diameter_at(best.point) + _FINE_SQUEEZE)
        point = tremble(problem.space, best.point, rng)
        n_evaluations = relax(discs, point.ravel(), 1e-6, 300)[1]
        yield (reached := problem.polished(point, max(discs.squeeze[0] / 4, 1e-5), n_evaluations))
        n_failures += 1
        if reached.value < best.value - problem.resolution:
            best, n_failures = reached, 0


def hops(
    space: Space,
    discs: SoftDiscs,
    point: Floats,
    tolerance: float,
    rng: np.random.Generator,
    moves: Sequence[Move] = FOR_GROWING,
) -> Iterator[Minimum]:
    """The point, relaxed in place, then each hop of a walk that goes on from any that is not much worse."""
    current = Minimum(math.inf, point)
    while True:
        bar = current.value * (1 + _THRESHOLD * rng.exponential())
        energy, n_evaluations = relax_below(discs, point.ravel(), bar, tolerance, 1000)
        yield (hop := Minimum(energy, point, n_evaluations))
        current = hop if energy < bar else current
        point = moves[int(rng.random() * len(moves))](space, current.point, rng)


def _best_start(
    problem: PackingProblem, start: Start, rng: np.random.Generator
) -> Generator[Minimum, None, Minimum]:
    """Relax several starts of one kind, and polish the first and each that has less overlap."""
    discs = problem.soften(problem.tight_diameter)
    lowest, polished = math.inf, []
    for _ in range(_N_STARTS):
        point = start(problem.space, problem.n, rng)
        energy, n_evaluations = relax(discs, point.ravel(), 1e-4, 1000)
        if energy < 0.999 * lowest:
            lowest = energy
            polished.append(problem.harden(discs, point, n_evaluations))
            yield polished[-1]
        else:
            yield Minimum(math.inf, point, n_evaluations)
    return min(polished, key=lambda minimum: minimum.value)
