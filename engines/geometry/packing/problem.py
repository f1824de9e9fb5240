"""Packing as a search problem. A point is N × 2 centres in a fixed region; its value is minus the radius."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from interplay.engines.core.arrays import Bools, Floats
from interplay.engines.geometry.packing.contacts import Packing
from interplay.engines.geometry.packing.containers import Container
from interplay.engines.geometry.packing.links import Region, spacing
from interplay.engines.geometry.packing.moves import scattered
from interplay.engines.geometry.packing.overlap import SoftDiscs, relax, soft_discs
from interplay.engines.geometry.packing.polish import polish
from interplay.engines.geometry.search.problem import Minimum, new_flag

_STEP_SIZE = 0.6
_NEARLY_JAMMED = 0.8
_FORCE_PER_SQUEEZE = 3e-3


@dataclass(frozen=True)
class PackingProblem:
    n: int
    container: Container
    halt: Bools = field(default_factory=new_flag, compare=False)
    resolution = 1e-11

    @cached_property
    def region(self) -> Region:
        return self.container.region(self.n)

    @property
    def searches_per_report(self) -> int:
        return math.ceil(15 / (0.1 + (self.n / 80) ** 1.5))

    @property
    def tight_diameter(self) -> float:
        """A per cent or two more than usually fits."""
        return 1 - 0.25 / math.sqrt(self.n)

    def sample(self, rng: np.random.Generator) -> Floats:
        return scattered(self.region, self.n, rng)

    def perturb(self, point: Floats, rng: np.random.Generator, size: float | None) -> Floats:
        """Every coordinate moves by up to `size`, which is roughly in diameters."""
        return point + rng.uniform(-1, 1, point.shape) * (size or _STEP_SIZE)

    def soften(self, diameter: float) -> SoftDiscs:
        return soft_discs(self.region, self.n, diameter, self.halt)

    def descend(self, point: Floats) -> Minimum:
        """Let soft discs push each other apart, then harden them. A nearly jammed one is only polished."""
        if self.n == 1:
            return Minimum(-self.container.half_width, np.zeros((1, 2)))
        if spacing(point.ravel()) > _NEARLY_JAMMED * self.tight_diameter:
            return self._polished(point, 1e-5, 0)
        discs = self.soften(self.tight_diameter)
        point = point + self.nudge
        n_evaluations = relax(discs, point.ravel(), 1e-4, 2000)[1]
        return self.harden(discs, point, n_evaluations)

    def harden(self, discs: SoftDiscs, point: Floats, n_evaluations: int) -> Minimum:
        """From relaxed soft discs to a polished optimum. A large packing is eased off in stages first."""
        point = point.copy()
        while (squeeze := discs.squeeze[0]) > 1.5 / self.n and not self.halt[0]:
            discs = self.soften(discs.diameter - 0.85 * squeeze)
            n_evaluations += relax(discs, point.ravel(), 0.15 * squeeze * _FORCE_PER_SQUEEZE, 2000)[1]
        return self._polished(point, max(squeeze / 4, 5e-5), n_evaluations)

    def fingerprint(self, point: Floats) -> Floats:
        return self.packing(point).fingerprint

    def outline(self, point: Floats) -> Floats:
        """For optima of one radius: each fixed disc's distance out, its contacts, and its neighbours'.

        Rattlers are left out, and so are angles, since a ring of discs may be free to turn.
        """
        packing = self.packing(point)
        contacts, pairs = packing.contacts, packing.pairs
        nearby = np.bincount(pairs.ravel(), contacts[pairs[:, ::-1]].ravel(), self.n)
        return np.sort((contacts > 0) * (np.hypot(*packing.centers.T) + 2 * contacts + 20 * nearby))

    def packing(self, point: Floats) -> Packing:
        return Packing(*self.container.fit(point), self.container)

    def _polished(self, point: Floats, gap: float, n_evaluations: int) -> Minimum:
        point, n_steps = polish(self.region, point, gap, self.halt)
        return Minimum(-self.container.radius_for(point), point, n_evaluations + n_steps)

    @cached_property
    def nudge(self) -> Floats:
        """Discs that coincide, or lie in a line, would never part without it."""
        return np.random.default_rng(0).normal(0, 1e-4, (self.n, 2))
