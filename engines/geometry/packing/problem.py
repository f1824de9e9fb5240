"""Packing as a search problem. A point is N × 2 centres in its `space`; its value is minus the radius."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from interplay.engines.core.arrays import Bools, Floats
from interplay.engines.core.errors import InputError
from interplay.engines.geometry.packing.contacts import Packing
from interplay.engines.geometry.packing.containers import Container, most_centers
from interplay.engines.geometry.packing.links import largest_diameter, pair_limit, region_of
from interplay.engines.geometry.packing.overlap import SoftDiscs, relax, soft_discs
from interplay.engines.geometry.packing.polish import polish
from interplay.engines.geometry.packing.space import Space
from interplay.engines.geometry.packing.starts import scattered
from interplay.engines.geometry.search.problem import Minimum, new_flag

_STEP_SIZE = 0.6
_NEARLY_JAMMED = 0.8
_FORCE_PER_SQUEEZE = 3e-3
_LEAST_DOUBTFUL = 1e-3  # under a smaller squeeze, soft discs keep their promise


@dataclass(frozen=True, eq=False)
class PackingProblem:
    """The largest scale at which discs of these sizes fit. "The radius" is that of the largest disc."""

    sizes: Floats
    container: Container
    gap: float = 0.0
    margin: float = 0.0
    keep_sizes: bool = False
    """Packings are given with the container resized, not the discs. Gap and margin are in their unit."""
    names: tuple[str, ...] = ()
    halt: Bools = field(default_factory=new_flag)

    @property
    def n(self) -> int:
        return len(self.sizes)

    @cached_property
    def is_equal(self) -> bool:
        return not np.ptp(self.sizes)

    @property
    def resolution(self) -> float:
        return 1e-11 * self.container.size

    @cached_property
    def needs(self) -> tuple[Floats, Floats, float, float]:
        """The room that each disc needs towards others and towards walls at scale 1, then the fixed room."""
        if self.keep_sizes:
            return self.sizes + self.gap / 2, self.sizes + self.margin, 0.0, 0.0
        return self.sizes, self.sizes, self.gap, self.margin

    @cached_property
    def space(self) -> Space:
        """Its unit is the distance between neighbours if Oler's bound were tight."""
        sizes, to_wall, gap, margin = self.needs
        typical, typical_to_wall = np.sqrt(np.mean(np.square([sizes, to_wall]), axis=1))
        high = (self.container.largest_disc[1] - margin) / to_wall.max()
        if high <= 0:
            raise InputError(f"A margin of {margin:g} leaves no room in the container.")
        if gap and self.n > most_centers(self.container.inset(margin), gap):
            raise InputError(f"{self.n:,} discs do not fit with a gap of {gap:g}, however small they are.")
        low = 1e-4 * high
        while high > 1.002 * low:
            scale = math.sqrt(low * high)
            inset = self.container.inset(scale * typical_to_wall + margin)
            fits = most_centers(inset, 2 * scale * typical + gap) >= self.n
            low, high = (scale, high) if fits else (low, scale)
        mean = 2 * sizes.mean()
        unit = low * mean + gap
        region = region_of(self.container, unit, sizes / mean, to_wall / mean, gap, margin)
        return Space(self.container, unit, region, low * mean / unit)

    @property
    def searches_per_report(self) -> int:
        return math.ceil(15 / ((0.1 if self.is_equal else 3) + (self.n / 80) ** 1.5))

    @property
    def tight_diameter(self) -> float:
        """A per cent or two more than usually fits."""
        return self.space.diameter - min(0.2 / math.sqrt(self.n), 0.05)

    def sample(self, rng: np.random.Generator) -> Floats:
        return scattered(self.space, self.n, rng)

    def perturb(self, point: Floats, rng: np.random.Generator, size: float | None) -> Floats:
        """Every coordinate moves by up to `size`, which is roughly in diameters. Unequal discs swap too."""
        if not self.is_equal:
            pair, point = rng.choice(self.n, 2, replace=False), point.copy()
            point[pair] = point[pair[::-1]]
        return point + rng.uniform(-1, 1, point.shape) * (size or _STEP_SIZE)

    def soften(self, diameter: float) -> SoftDiscs:
        return soft_discs(self.space.region, self.n, diameter, self.halt)

    def diameter_at(self, point: Floats) -> float:
        return largest_diameter(self.space.region, point.ravel())

    def descend(self, point: Floats) -> Minimum:
        """Let soft discs push each other apart, then harden them. A nearly jammed one is only polished."""
        if self.diameter_at(point) > _NEARLY_JAMMED * self.tight_diameter:
            return self.polished(point, 1e-5)
        discs = self.soften(self.tight_diameter)
        point = point + self.nudge
        n_evaluations = relax(discs, point.ravel(), 1e-4, 2000)[1]
        return self.harden(discs, point, n_evaluations)

    def harden(
        self, discs: SoftDiscs, point: Floats, n_evaluations: int, to_beat: float = -math.inf
    ) -> Minimum:
        """From relaxed soft discs to a polished optimum, easing them off in stages first.

        Once they no longer promise the diameter `to_beat`, they are left, and have an infinite value.
        """
        point, least = point.copy(), 1.5 / self.n if to_beat == -math.inf else _LEAST_DOUBTFUL
        while least < (squeeze := discs.squeeze[0]) < discs.diameter and not self.halt[0]:
            discs = self.soften(discs.diameter - 0.85 * squeeze)
            n_evaluations += relax(discs, point.ravel(), 0.15 * squeeze * _FORCE_PER_SQUEEZE, 2000)[1]
            if discs.squeeze[0] > 0.01 * squeeze and discs.diameter - 0.98 * discs.squeeze[0] < to_beat:
                return Minimum(math.inf, point, n_evaluations)
        return self.polished(point, max(squeeze / 4, 5e-5), n_evaluations)

    def polished(self, point: Floats, gap: float, n_evaluations: int = 0) -> Minimum:
        if self.n == 1:
            point = self.space.core[0][None]
        if self.n > 1 or self.container.name == "outline":
            point, n_steps = polish(self.space.region, point, gap, self.halt)
            n_evaluations += n_steps
        scale = self.diameter_at(point) * self.space.unit / (2 * self.needs[0].mean())
        return Minimum(-scale * self.sizes.max(), point, n_evaluations)

    def fingerprint(self, point: Floats) -> Floats:
        return self.packing(point).fingerprint

    def outline(self, point: Floats) -> Floats:
        """For optima of one radius: each fixed disc's distance out, its contacts, and its neighbours'.

        Rattlers are left out, and so are angles, since a ring of discs may be free to turn.
        """
        packing = self.packing(point)
        contacts, pairs = packing.contacts, packing.pairs
        nearby = np.bincount(pairs.ravel(), contacts[pairs[:, ::-1]].ravel(), self.n)
        out = np.hypot(*point.T) * self.space.unit / self.container.size
        return np.sort((contacts > 0) * (out + 2 * contacts + 20 * nearby))

    def packing(self, point: Floats) -> Packing:
        return self.packing_at(self.space.outward(point))

    def packing_at(self, centers: Floats) -> Packing:
        """The largest discs at these centres. They are measured anew, and leave room for rounding."""
        sizes, to_wall, gap, margin = self.needs
        container, spare = self.container, self.container.rounding * (1 + 3 * self.keep_sizes)
        limit = ((container.depth(centers) - margin - spare) / to_wall).min()
        scale = max(pair_limit(centers.ravel(), sizes, gap + 2 * spare, limit), 0.0)
        if self.keep_sizes and scale:
            centers, container, scale = centers / scale, container.scaled(1 / scale), 1.0
        return Packing(centers, scale * self.sizes, container, self.gap, self.margin, self.names)

    @cached_property
    def nudge(self) -> Floats:
        """Discs that coincide, or lie in a line, would never part without it."""
        return np.random.default_rng(0).normal(0, 1e-4, (self.n, 2))
