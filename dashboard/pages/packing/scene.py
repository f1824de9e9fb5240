"""What the packing page shows at one moment."""

from dataclasses import dataclass, replace
from functools import lru_cache

from interplay.engines.core.arrays import Floats
from interplay.engines.core.runs import Snapshot
from interplay.engines.geometry import Packing, PackingResult
from interplay.engines.geometry.packing.problem import PackingProblem
from interplay.engines.geometry.search.problem import Minimum


@dataclass(frozen=True, kw_only=True, eq=False)
class Scene(Snapshot):
    search: PackingResult | None = None
    by_hand: Packing | None = None
    """A packing that the user uploaded or disturbed, shown in place of the search's."""
    moving: Floats | None = None
    """Its centres while it settles."""


# Frame after frame shows the same packings: remembering them spares both the analysis and the repaint.
@lru_cache(256)
def packing_of(problem: PackingProblem, minimum: Minimum) -> Packing:
    return problem.packing(minimum.point)


@lru_cache(64)
def with_tolerance(packing: Packing, tolerance: float) -> Packing:
    return replace(packing, tolerance=min(tolerance, packing.radius / 2))
