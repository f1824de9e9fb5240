"""Move one disc by hand, and follow the local search that comes after."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.runs import Snapshot, StopReason
from interplay.engines.geometry.packing.contacts import Packing
from interplay.engines.geometry.packing.overlap import relax
from interplay.engines.geometry.packing.problem import PackingProblem

_N_FRAMES = 24
_SWELLING = 1.005


@dataclass(frozen=True, kw_only=True, eq=False)
class Settling(Snapshot):
    centers: Floats
    """Until the last snapshot the discs overlap."""
    packing: Packing
    """The packing before the move; in the last snapshot, the new one."""


def iter_settle(
    packing: Packing, disc: int, position: tuple[float, float], keep_sizes: bool = False
) -> Iterator[Settling]:
    """Put a disc at `position`, let soft discs push each other apart ("relax"), then "polish"."""
    problem = PackingProblem(
        packing.radii, packing.container, packing.gap, packing.margin, keep_sizes, packing.names
    )
    space = problem.space
    point = space.inward(packing.centers) + problem.nudge
    point[disc] = space.inward(np.clip(position, *packing.container.bounds))
    discs = problem.soften(2 * (packing.radii.mean() + keep_sizes * packing.gap / 2) / space.unit * _SWELLING)
    for frame in range(_N_FRAMES):
        yield Settling(
            step="relax", progress=frame / _N_FRAMES, centers=space.outward(point), packing=packing
        )
        relax(discs, point.ravel(), 1e-5, 1 + frame**3 // 200)  # slowly at first, when most happens
    packing = problem.packing(problem.harden(discs, point, 0).point)
    yield Settling(
        step="polish", progress=1.0, stop_reason=StopReason.FINISHED, centers=packing.centers, packing=packing
    )
