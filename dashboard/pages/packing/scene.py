"""What the packing page shows at one moment."""

from dataclasses import dataclass, replace
from functools import lru_cache

from interplay.engines.core.arrays import Floats
from interplay.engines.core.runs import Snapshot
from interplay.engines.geometry import FillResult, Packing, PackingResult
from interplay.engines.geometry.packing.filling import FillingProblem
from interplay.engines.geometry.packing.problem import PackingProblem
from interplay.engines.geometry.search.problem import Minimum


@dataclass(frozen=True, kw_only=True, eq=False)
class Scene(Snapshot):
    search: PackingResult | FillResult | None = None
    by_hand: Packing | None = None
    """A packing that the user uploaded or disturbed."""
    moving: Floats | None = None
    """Its centres while it settles."""


# Frame after frame shows the same packings: remembering them spares both the analysis and the repaint.
@lru_cache(256)
def packing_of(problem: PackingProblem | FillingProblem, minimum: Minimum) -> Packing:
    return problem.packing(minimum.point)


@lru_cache(8)
def patterns_of(problem: FillingProblem) -> dict[str, Packing]:
    return {name: problem.packing(centers) for name, centers in problem.patterns.items()}


@lru_cache(64)
def with_tolerance(packing: Packing, tolerance: float) -> Packing:
    return replace(packing, tolerance=min(tolerance, packing.radius / packing.container.size / 2))
