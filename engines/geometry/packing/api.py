"""Find a packing, fill a container, or look into a packing that you have."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from interplay.engines.core.compiling import working_clock
from interplay.engines.core.errors import InputError
from interplay.engines.core.executors import make_executor
from interplay.engines.core.runs import drained
from interplay.engines.core.settings import FINITE, NONE, POSITIVE, Rule, one_of, require, whole
from interplay.engines.data.sizes import MAX_DISCS, Sizes, as_sizes
from interplay.engines.geometry.packing.contacts import CONTACT_TOLERANCE, Packing
from interplay.engines.geometry.packing.containers import as_container
from interplay.engines.geometry.packing.coordinates import placed, sizes_with
from interplay.engines.geometry.packing.filling import FillingProblem, Insertion
from interplay.engines.geometry.packing.problem import PackingProblem
from interplay.engines.geometry.packing.results import FillResult, PackingResult
from interplay.engines.geometry.packing.threshold import ThresholdSearch
from interplay.engines.geometry.search.budget import Budget
from interplay.engines.geometry.search.driver import SearchState, iter_search
from interplay.engines.geometry.search.multistart import Multistart
from interplay.engines.geometry.search.problem import Method

_LENGTH = Rule("a finite number of at least 0", lambda x: FINITE.accepts(x) and x >= 0)
_ROUNDING = 0.02  # in radii: the most that mending moves a fixed disc


def iter_pack_circles(
    n: int | ArrayLike | Sizes,
    container: Any = "circle",
    *,
    gap: float = 0.0,
    margin: float = 0.0,
    keep_sizes: bool = False,
    method: Method | None = None,
    seed: int | None = 0,
    max_seconds: float | None = None,
    max_local_searches: int | None = None,
    target: float | None = None,
    start: ArrayLike | None = None,
    n_jobs: int | None = 1,
    spark: bool | str | None = None,
) -> Iterator[PackingResult]:
    """Search for the largest discs that fit the unit "circle", the unit "square" or a Shapely polygon.

    `n` is a number of equal discs, or radii or a table of sizes, which all grow by one `.scale`.
    With `keep_sizes` the container is resized instead. `gap` is kept between discs, and `margin` at walls.
    With neither budget, it takes n/5 seconds and at most 10. `target` stops it at that radius, to 1e-11.
    `start` is n × 2 centres, a table of them, or an earlier result.
    """
    if isinstance(n, Number):
        require("n", n, whole(1, MAX_DISCS))
    require("target", target, POSITIVE | NONE)
    sizes = Sizes(np.ones(n)) if isinstance(n, int | np.integer) else as_sizes(n)
    for note in sizes.notes:
        warnings.warn(note, stacklevel=2)
    problem = _problem(sizes, container, gap, margin, keep_sizes)
    space = problem.space
    first = None if start is None else space.inward(placed(start, problem))
    if problem.n == 1:
        method = Multistart(max_starts=1)
    budget = Budget(max_seconds, max_local_searches, None if target is None else -target, size=problem.n)
    states = iter_search(
        problem, method or ThresholdSearch(), first, seed, budget, make_executor(n_jobs, spark)
    )
    return _feasible(states, problem)


def _feasible(states: Iterator[SearchState], problem: PackingProblem) -> Iterator[PackingResult]:
    for state in states:
        if state.lowest[0].value < 0:
            yield PackingResult(problem=problem, **vars(state))
        elif state.stop_reason:
            raise InputError(
                f"The search found no room for {problem.n:,} discs with a gap of {problem.gap:g} and a "
                f"margin of {problem.margin:g}. Ask for less, or let it search for longer."
            )


def _problem(
    sizes: Sizes, container: Any, gap: float, margin: float, keep_sizes: bool = False
) -> PackingProblem:
    require("gap", gap, _LENGTH)
    require("margin", margin, _LENGTH)
    return PackingProblem(
        sizes.radii, as_container(container), float(gap), float(margin), keep_sizes, sizes.names
    )


def iter_fill_container(
    container: Any,
    diameter: float,
    *,
    gap: float = 0.0,
    margin: float = 0.0,
    seed: int | None = 0,
    max_seconds: float | None = None,
    max_local_searches: int | None = None,
    target: int | None = None,
    n_jobs: int | None = 1,
    spark: bool | str | None = None,
) -> Iterator[FillResult]:
    """Fit as many discs of this diameter as possible, and never fewer than the best regular pattern holds.

    With neither budget, it takes a second for every five discs and at most 10.
    `target` stops it at that number.
    """
    began = working_clock()
    require("diameter", diameter, POSITIVE)
    require("gap", gap, _LENGTH)
    require("margin", margin, _LENGTH)
    require("target", target, POSITIVE | NONE)
    problem: Any = FillingProblem.of(as_container(container), diameter / 2, float(gap), float(margin))
    budget = Budget(max_seconds, max_local_searches, target and -math.ceil(target), size=problem.most)
    pattern = problem.best_pattern()
    if budget.seconds < np.inf:  # laying the patterns counts too
        budget = replace(budget, max_seconds=max(budget.seconds - (working_clock() - began), 1e-3))
    states = iter_search(problem, Insertion(), pattern, seed, budget, make_executor(n_jobs, spark))
    return (FillResult(problem=problem, **vars(state)) for state in states)


pack_circles = drained(iter_pack_circles)
fill_container = drained(iter_fill_container)


def analyze_packing(
    centers: ArrayLike,
    container: Any = "circle",
    *,
    gap: float = 0.0,
    margin: float = 0.0,
    polish: bool | str = "rounding",
    tolerance: float = CONTACT_TOLERANCE,
) -> Packing:
    """The largest discs at N × 2 centres, with their contacts and rattlers.

    In the unit circle or square the centres may have any unit and origin. A packing, or a table with a
    column of radii, gives unequal discs. Rounded centres touch nothing to nine digits, so by default they
    are mended, if that moves no fixed disc by more than 2% of its radius. `polish=False` moves nothing, and
    `polish=True` goes to the nearest local optimum, however far that is.
    """
    require("polish", polish, one_of(True, False, "rounding"))
    require("tolerance", tolerance, POSITIVE)
    problem = _problem(sizes_with(centers), container, gap, margin)
    packing = problem.packing_at(placed(centers, problem))
    if polish is True:
        polished = problem.packing(problem.descend(problem.space.inward(packing.centers)).point)
        packing = polished if _is_larger(polished, packing) else packing
    elif polish and packing.radius:
        packing = _mended(problem, packing)
    if not packing.radius:
        raise InputError("Two centres coincide, or break the gap or the margin, so the discs have no radius.")
    if tolerance >= (share := packing.radius / problem.container.size):
        raise InputError(f"The tolerance, {tolerance:g}, must be below the radius, {share:g}.")
    return replace(packing, tolerance=tolerance)


def _is_larger(packing: Packing, other: Packing) -> bool:
    return packing.radius > other.radius + 1e-13 * packing.container.size


def _mended(problem: PackingProblem, given: Packing) -> Packing:
    """The optimum of which the packing is a rounded copy, or else the packing itself."""
    polished = problem.packing(problem.polished(problem.space.inward(given.centers), 1e-5).point)
    offsets, rattlers = given.centers - polished.centers, polished.rattlers
    shifts = np.hypot(*offsets.T) / given.radii
    is_near = polished.radius < (1 + _ROUNDING) * given.radius and (shifts[~rattlers] < _ROUNDING).all()
    if not (is_near and _is_larger(polished, given)):
        return given
    for share in (1, 0.99, 0.9, 0.5):  # the polish centres the rattlers, so they go back as far as they can
        mended = problem.packing_at(polished.centers + share * offsets * rattlers[:, None])
        if not _is_larger(polished, mended) and mended.n_contacts == polished.n_contacts:
            return mended
    return polished
