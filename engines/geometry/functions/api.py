"""The global minimum of your own function in a box (4.15)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.core.executors import make_executor
from interplay.engines.core.runs import drained
from interplay.engines.geometry.functions.problem import N_PROBES, BoxProblem
from interplay.engines.geometry.search.budget import Budget
from interplay.engines.geometry.search.driver import SearchState, iter_search
from interplay.engines.geometry.search.mlsl import MLSL
from interplay.engines.geometry.search.problem import Method
from interplay.engines.geometry.search.rows import checked_rows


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
    problem, budget = BoxProblem(function, gradient, box), Budget(max_seconds, max_local_searches, target)
    states = iter_search(problem, method or MLSL(), None, seed, budget, make_executor(n_jobs))
    return (
        BoxResult(**vars(replace(state, n_evaluations=state.n_evaluations + N_PROBES))) for state in states
    )


minimize_in_box = drained(iter_minimize_in_box)
