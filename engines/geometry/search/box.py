"""The global minimum of your own function in a box (4.15)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.core.executors import make_executor
from interplay.engines.core.runs import drain
from interplay.engines.geometry.search.budget import Budget
from interplay.engines.geometry.search.driver import SearchState, checked_method, iter_search
from interplay.engines.geometry.search.mbh import MBH, ExpMBH
from interplay.engines.geometry.search.mlsl import MLSL
from interplay.engines.geometry.search.multistart import Multistart
from interplay.engines.geometry.search.problem import Method, Minimum, new_flag
from interplay.engines.geometry.search.rows import checked_rows
from interplay.engines.geometry.search.scipy_descent import lbfgsb

_MAX_STEPS = 15_000
_SIDE = 10.0  # L-BFGS-B's first step and finite differences are absolute, so it sees every box at this size
_N_PROBES = 4


class BoxProblem:
    searches_per_report = 1

    def __init__(
        self, function: Callable[[Floats], float], gradient: Callable[[Floats], Floats] | None, bounds: Floats
    ) -> None:
        self._function, self._gradient, self.halt = function, gradient, new_flag()
        self._lower, self._upper = bounds.T
        self._sides = self._upper - self._lower
        rng = np.random.default_rng(0)
        variation = np.ptp([self._value(self.sample(rng)) for _ in range(_N_PROBES)])
        self._unit = min(1.0, float(variation)) or 1.0  # or a function with tiny values would seem flat
        self.resolution = 1e-8 * self._unit

    def sample(self, rng: np.random.Generator) -> Floats:
        return rng.uniform(self._lower, self._upper)

    def perturb(self, point: Floats, rng: np.random.Generator, size: float | None) -> Floats:
        """`size` is a share of each side of the box."""
        reach = (size or 0.1) * self._sides
        return np.clip(point + rng.uniform(-reach, reach), self._lower, self._upper)

    def fingerprint(self, point: Floats) -> Floats:
        return (point - self._lower) / self._sides

    def descend(self, point: Floats) -> Minimum:
        return self.advance(point, _MAX_STEPS)

    def advance(self, point: Floats, n_steps: int) -> Minimum:
        if n_steps == 0:
            return Minimum(self._value(point), point, 1)
        gradient, stretch = self._gradient, self._sides / _SIDE
        end = lbfgsb(
            lambda scaled: self._value(self._unscaled(scaled)) / self._unit,
            _SIDE * self.fingerprint(point),
            self.halt,
            jac=gradient and (lambda scaled: stretch * gradient(self._unscaled(scaled)) / self._unit),
            bounds=[(0, _SIDE)] * len(point),
            options={"maxiter": n_steps, "ftol": 1e-14, "gtol": 1e-8},
        )
        return Minimum(float(end.fun) * self._unit, self._unscaled(end.x), end.nfev)

    def _unscaled(self, scaled: Floats) -> Floats:
        return np.minimum(self._lower + scaled / _SIDE * self._sides, self._upper)

    def _value(self, point: Floats) -> float:
        value = np.asarray(self._function(point), dtype=float)
        if value.size != 1 or not math.isfinite(value.item()):
            raise InputError(f"The function must give one finite number, not {value} at {point.tolist()}.")
        return value.item()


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
    box = checked_rows(bounds, "bounds", ("lower", "upper"))
    if not box.size or not np.isfinite(box).all() or (box[:, 0] >= box[:, 1]).any():
        raise InputError("bounds must be finite, with lower < upper for each variable.")
    method = checked_method(method, MLSL, MBH, ExpMBH, Multistart)
    problem, budget = BoxProblem(function, gradient, box), Budget(max_seconds, max_local_searches, target)
    states = iter_search(problem, method, None, seed, budget, make_executor(n_jobs))
    return (
        BoxResult(**vars(replace(state, n_evaluations=state.n_evaluations + _N_PROBES))) for state in states
    )


def minimize_in_box(function: Callable[[Floats], float], bounds: ArrayLike, **options: Any) -> BoxResult:
    """The lowest minimum that a search finds. It takes the options of `iter_minimize_in_box`."""
    return drain(iter_minimize_in_box(function, bounds, **options))
