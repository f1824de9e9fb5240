"""The global minimum of your own function in a box (4.15)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from interplay.engines.core.arrays import Bools, Floats
from interplay.engines.core.errors import InputError
from interplay.engines.core.executors import make_executor
from interplay.engines.core.runs import drain
from interplay.engines.geometry.search.budget import Budget
from interplay.engines.geometry.search.driver import SearchState, checked_method, iter_search
from interplay.engines.geometry.search.mbh import MBH, ExpMBH
from interplay.engines.geometry.search.mlsl import MLSL
from interplay.engines.geometry.search.multistart import Multistart
from interplay.engines.geometry.search.problem import Method, Minimum, new_flag
from interplay.engines.geometry.search.scipy_descent import lbfgsb

_MAX_STEPS = 15_000


@dataclass(frozen=True, eq=False)
class BoxProblem:
    function: Callable[[Floats], float]
    gradient: Callable[[Floats], Floats] | None
    bounds: Floats
    halt: Bools = field(default_factory=new_flag)
    resolution = 1e-8
    searches_per_report = 1

    def sample(self, rng: np.random.Generator) -> Floats:
        return rng.uniform(self.bounds[:, 0], self.bounds[:, 1])

    def perturb(self, point: Floats, rng: np.random.Generator, size: float | None) -> Floats:
        """`size` is a share of each side of the box."""
        reach = (size or 0.1) * np.ptp(self.bounds, axis=1)
        return np.clip(point + rng.uniform(-reach, reach), *self.bounds.T)

    def fingerprint(self, point: Floats) -> Floats:
        return (point - self.bounds[:, 0]) / np.ptp(self.bounds, axis=1)

    def descend(self, point: Floats) -> Minimum:
        return self.advance(point, _MAX_STEPS)

    def advance(self, point: Floats, n_steps: int) -> Minimum:
        if n_steps == 0:
            value, n_evaluations = self.function(point), 1
        else:
            options = {"maxiter": n_steps, "ftol": 1e-14, "gtol": 1e-8}
            end = lbfgsb(
                self.function, point, self.halt, jac=self.gradient, bounds=self.bounds, options=options
            )
            value, point, n_evaluations = end.fun, end.x, end.nfev
        if not math.isfinite(value):
            raise InputError(f"The function must be finite in the box, but is {value} at {point.tolist()}.")
        return Minimum(float(value), point, n_evaluations)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BoxResult(SearchState):
    @property
    def value(self) -> float:
        return self.lowest[0].value

    @property
    def x(self) -> Floats:
        return self.lowest[0].point

    def __repr__(self) -> str:
        return f"BoxResult(value={self.value:.9g}, x={self.x}, n_local_searches={self.n_local_searches})"


def iter_minimize_in_box(
    function: Callable[[Floats], float],
    bounds: ArrayLike,
    *,
    gradient: Callable[[Floats], Floats] | None = None,
    method: Method | None = None,
    seed: int | None = 0,
    max_seconds: float | None = None,
    max_local_searches: int | None = None,
    target: float | None = None,
    n_jobs: int | None = 1,
) -> Iterator[BoxResult]:
    """Minimise `function` between `bounds`, one (lower, upper) pair a variable, by `MLSL()` unless told.

    Without `gradient` it takes finite differences. With neither budget, it stops within 10 seconds.
    """
    box = np.array(bounds, dtype=float)
    if box.ndim != 2 or box.shape[1] != 2 or not np.isfinite(box).all() or (box[:, 0] >= box[:, 1]).any():
        raise InputError(
            "bounds must be one finite (lower, upper) pair for each variable, with lower < upper."
        )
    method = checked_method(method, MLSL, MBH, ExpMBH, Multistart)
    problem, budget = BoxProblem(function, gradient, box), Budget(max_seconds, max_local_searches, target)
    states = iter_search(problem, method, None, seed, budget, make_executor(n_jobs))
    return (BoxResult(**vars(state)) for state in states)


def minimize_in_box(function: Callable[[Floats], float], bounds: ArrayLike, **options: Any) -> BoxResult:
    """The lowest minimum that a search finds. It takes the options of `iter_minimize_in_box`."""
    return drain(iter_minimize_in_box(function, bounds, **options))
