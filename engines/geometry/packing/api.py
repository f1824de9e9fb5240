"""Find a packing, or look into one that you have."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from numpy.typing import ArrayLike

from interplay.engines.core.arrays import Bools, Floats, Ints
from interplay.engines.core.errors import InputError
from interplay.engines.core.executors import make_executor
from interplay.engines.core.runs import drained
from interplay.engines.core.settings import NONE, POSITIVE, require, whole
from interplay.engines.geometry.packing.contacts import CONTACT_TOLERANCE, Packing
from interplay.engines.geometry.packing.containers import container_named
from interplay.engines.geometry.packing.coordinates import MAX_DISCS
from interplay.engines.geometry.packing.problem import PackingProblem
from interplay.engines.geometry.packing.threshold import ThresholdSearch
from interplay.engines.geometry.search.budget import Budget
from interplay.engines.geometry.search.driver import SearchState, iter_search
from interplay.engines.geometry.search.multistart import Multistart
from interplay.engines.geometry.search.problem import Method


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PackingResult(SearchState):
    """A search so far. Its values are minus the radius, and the `detail` of trials is a `HoppingState`."""

    problem: PackingProblem

    @cached_property
    def packing(self) -> Packing:
        """The best one."""
        return self.problem.packing(self.lowest[0].point)

    @cached_property
    def minima(self) -> tuple[Packing, ...]:
        """The best distinct packings, best first. A rotation or mirror image is not distinct."""
        return tuple(self.problem.packing(minimum.point) for minimum in self.lowest)

    @property
    def radius(self) -> float:
        return self.packing.radius

    @property
    def centers(self) -> Floats:
        return self.packing.centers

    @property
    def contacts(self) -> Ints:
        return self.packing.contacts

    @property
    def rattlers(self) -> Bools:
        return self.packing.rattlers

    def __repr__(self) -> str:
        return f"PackingResult({self.packing!r}, n_local_searches={self.n_local_searches})"

    def _repr_svg_(self) -> str:
        return self.packing.to_svg()


def iter_pack_circles(
    n: int,
    container: str = "circle",
    *,
    method: Method | None = None,
    seed: int | None = 0,
    max_seconds: float | None = None,
    max_local_searches: int | None = None,
    target: float | None = None,
    start: ArrayLike | None = None,
    n_jobs: int | None = 1,
    spark: bool | str | None = None,
) -> Iterator[PackingResult]:
    """Search for the largest n equal discs in the unit circle or square.

    With neither budget, it takes n/5 seconds and at most 10. `target` stops it at that radius, to 1e-11.
    `start` is n × 2 centres on any scale, a table of them, or an earlier result.
    """
    require("n", n, whole(1, MAX_DISCS))
    require("target", target, POSITIVE | NONE)
    problem = PackingProblem(int(n), container_named(container))
    first = None if start is None else problem.container.adopt(start)
    if first is not None and len(first) != n:
        raise InputError(f"start has {len(first)} centres, but n is {n}.")
    if n == 1:
        method = Multistart(max_starts=1)
    budget = Budget(max_seconds, max_local_searches, None if target is None else -target, size=n)
    states = iter_search(
        problem, method or ThresholdSearch(), first, seed, budget, make_executor(n_jobs, spark)
    )
    return (PackingResult(problem=problem, **vars(state)) for state in states)


pack_circles = drained(iter_pack_circles)


def analyze_packing(
    centers: ArrayLike,
    container: str = "circle",
    *,
    polish: bool = True,
    tolerance: float = CONTACT_TOLERANCE,
) -> Packing:
    """Contacts and rattlers of N × 2 centres, given in any unit and about any origin.

    Rounded centres touch nothing to nine digits, so they are first moved to the nearest local optimum,
    unless `polish` is false. Centres that are already there stay as they are.
    """
    require("tolerance", tolerance, POSITIVE)
    shape = container_named(container)
    points = shape.adopt(centers)
    problem = PackingProblem(len(points), shape)
    packing = problem.packing(points)
    if polish:
        polished = problem.packing(problem.descend(points).point)
        packing = polished if polished.radius > packing.radius + 1e-13 else packing
    if not packing.radius:
        raise InputError("Two centres coincide, so the discs have no radius unless they are polished.")
    if tolerance >= packing.radius:
        raise InputError(f"The tolerance, {tolerance:g}, must be below the radius, {packing.radius:g}.")
    return replace(packing, tolerance=tolerance)
