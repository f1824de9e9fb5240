"""Multistart (thesis §4.3.2): a local search from one random point after another."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.executors import Executor
from interplay.engines.core.settings import NONE, Checked, whole
from interplay.engines.geometry.search.problem import Minimum, Problem, Report, Reports


class Start(NamedTuple):
    point: Floats | None
    """None asks for a random one."""
    rng: np.random.Generator

    def draw(self, problem: Problem) -> Floats:
        return problem.sample(self.rng) if self.point is None else self.point


def starts(first: Floats | None, rng: np.random.Generator) -> Iterator[Start]:
    """The user's start, if any, and then random ones, each with a generator that no other task shares."""
    return (Start(point, rng.spawn(1)[0]) for point in chain([first], repeat(None)))


@dataclass(frozen=True, kw_only=True)
class Multistart(Checked):
    """Its steps are "start" and, in a subclass that goes on from each minimum, "improve"."""

    max_starts: int | None = None

    rules = {"max_starts": whole() | NONE}

    def search(
        self, problem: Problem, start: Floats | None, rng: np.random.Generator, executor: Executor
    ) -> Reports:
        return executor.stream(self._line, problem, islice(starts(start, rng), self.max_starts))

    def _line(self, problem: Problem, start: Start) -> Iterator[Report]:
        relaxed = problem.descend(start.draw(problem))
        yield Report("start", (relaxed,))
        for minimum in self._improve(problem, relaxed, start.rng):
            yield Report("improve", (minimum,))

    def _improve(self, problem: Any, relaxed: Minimum, rng: np.random.Generator) -> Iterator[Minimum]:
        return iter(())
