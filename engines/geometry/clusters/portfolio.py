"""The default search: short trials from many kinds of start, and a second look at the best of them."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.executors import Executor
from interplay.engines.geometry.clusters import trials
from interplay.engines.geometry.clusters.guided import search_with_guide
from interplay.engines.geometry.clusters.metal_problem import MetalProblem
from interplay.engines.geometry.clusters.problem import ClusterProblem
from interplay.engines.geometry.search.lowest import Lowest
from interplay.engines.geometry.search.problem import Minimum, Report, Reports

Trial = tuple[str, Callable[[ClusterProblem, np.random.Generator], Iterator[Minimum]]]
"""The name of its step, and what it does."""

_N_REVISITS = 4
_STAGES = ((8, 10), (2, 40))  # for a metal: how many of the best go on, and with what patience


@dataclass(frozen=True, kw_only=True)
class Portfolio:
    """Rounds of trials: on a computed "lattice", from "random" starts, or a "revisit" to a low isomer.

    A metal's rounds also "walk" on from their best trials. A calculator's "scout", "refine" and "order".
    """

    lattices: bool = True
    """False searches from random starts alone."""
    symmetry: bool = True
    """Whether a random start may be symmetric."""

    needs = "squeeze"

    def search(
        self, problem: Any, start: Floats | None, rng: np.random.Generator, executor: Executor
    ) -> Reports:
        if not problem.is_compiled:
            scout = self.search(problem.guide, None, rng.spawn(1)[0], executor)
            return search_with_guide(problem, start, scout, rng)
        rounds = self._metal_rounds if isinstance(problem, MetalProblem) else self._pair_rounds
        return rounds(problem, start, _Runner(problem, rng, executor))

    def _pair_rounds(self, problem: ClusterProblem, start: Floats | None, runner: "_Runner") -> Reports:
        random: Trial = "random", partial(trials.tournament, symmetry=self.symmetry)
        # Random starts seldom crystallise beyond a few hundred atoms.
        fresh = [_ON_LATTICE] * 24 + [random] * min(4, 400 // problem.n) if self.lattices else [random] * 48
        if start is None and not self.lattices:  # so that the smallest budget has a minimum to return
            yield Report("random", (problem.descend(problem.sample(runner.rng)),))
        revisited = [] if start is None else [start]
        while True:
            yield from runner.run(problem, [*map(_hop, revisited), *fresh])
            revisited = runner.some_lowest(_N_REVISITS)

    def _metal_rounds(self, problem: MetalProblem, start: Floats | None, runner: "_Runner") -> Reports:
        """The best trials of a round walk on, unless an earlier round has walked from the same minimum."""
        random: Trial = "random", trials.with_symmetry if self.symmetry else trials.from_random
        if start is not None:
            yield from runner.run(problem, [_walk("revisit", start, 2)])
        walked: set[tuple[int, int]] = set()
        for size in count(1):  # the first rounds are short, so that a small budget sees every kind of trial
            fresh = [random] * min(size, 900 // problem.n if self.lattices else 12)
            if self.lattices:
                fresh = [_ON_LATTICE] * (14 if size == 1 else 50) + [("lattice", trials.from_cut)] * 6 + fresh
            ends = yield from runner.run(problem.below(runner.lowest.ceiling), fresh)
            hops = map(_hop, runner.some_lowest(_N_REVISITS))
            yield from runner.run(problem.below(runner.lowest.ceiling), hops)
            for n_chosen, patience in _STAGES:
                screened = problem.below(runner.lowest.ceiling)
                by_level = {(round(end.value / screened.resolution), patience): end for end in ends}
                chosen = sorted(by_level.keys() - walked)[:n_chosen]
                walked.update(chosen)
                walks = [_walk("walk", by_level[level].point, patience) for level in chosen]
                ends = yield from runner.run(screened, walks)
            yield from runner.run(screened, [_walk("revisit", runner.some_lowest(1)[0], patience)])


_ON_LATTICE: Trial = "lattice", trials.on_lattice


def _hop(start: Floats) -> Trial:
    return "revisit", partial(trials.hop_from, start=start)


def _walk(step: str, start: Floats, patience: int) -> Trial:
    return step, partial(trials.walk_from, start=start, patience=patience)


class _Runner:
    """Runs trials, each with its own generator, and remembers the lowest minima."""

    def __init__(self, problem: ClusterProblem, rng: np.random.Generator, executor: Executor) -> None:
        self.rng, self._executor, self.lowest = rng, executor, Lowest(problem.resolution, known=problem.known)
        self._problem = problem

    def run(self, problem: ClusterProblem, chosen: Iterable[Trial]) -> Generator[Report, None, list[Minimum]]:
        """Returns the best minimum of each trial that found one."""
        ends, tasks = [], [(trial, self.rng.spawn(1)[0]) for trial in chosen]
        for piece in self._executor.stream(_run, problem, tasks):
            if isinstance(piece, Minimum):
                ends.append(piece)
            else:
                yield piece
                for minimum in piece.minima:
                    self.lowest.add(minimum)
        return [end for end in ends if end.value < math.inf]

    def some_lowest(self, n: int) -> list[Floats]:
        minima = self.lowest.minima or [Minimum(math.inf, self._problem.sample(self.rng))]
        return [minima[int(rank)].point for rank in len(minima) * self.rng.random(n) ** 2]


def _run(problem: ClusterProblem, task: tuple[Trial, np.random.Generator]) -> Iterator[Report | Minimum]:
    (step, trial), rng = task
    minima, best = trial(problem, rng), Minimum(math.inf, np.empty(0))
    while batch := tuple(islice(minima, problem.searches_per_report)):
        yield Report(step, batch)
        best = min(best, *batch, key=lambda minimum: minimum.value)
    yield best
