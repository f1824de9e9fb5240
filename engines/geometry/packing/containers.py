"""The unit circle and the unit square, both centred on the origin."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.core.settings import one_of, require
from interplay.engines.geometry.packing.coordinates import read_centers
from interplay.engines.geometry.packing.links import Region, spacing, spread


@dataclass(frozen=True)
class Container:
    name: Literal["circle", "square"]
    half_width: float
    area: float

    @property
    def is_square(self) -> bool:
        return self.name == "square"

    def region(self, n: int) -> Region:
        """The region that n centres at distance 1 would need if Oler's bound, 2A/√3 + P/2 + 1, were tight."""
        unit_area = self.area / self.half_width**2  # at extent 1, also half the perimeter
        a = 2 * unit_area / math.sqrt(3)
        return Region(self.is_square, (math.sqrt(unit_area**2 + 4 * a * max(n - 1, 1)) - unit_area) / (2 * a))

    def radius_for(self, points: Floats) -> float:
        """The largest radius that points allow when scaled about the origin: from (4.3) to (4.2)."""
        x = points.ravel()
        return self.half_width / (1 + 2 * spread(self.is_square, x) / spacing(x)) if spacing(x) else 0.0

    def fit(self, points: Floats) -> tuple[Floats, float]:
        """Points scaled to be the centres of the largest discs, and a radius computed from those centres."""
        extent = spread(self.is_square, points.ravel())
        centers = points * ((self.half_width - self.radius_for(points)) / (extent or 1.0))
        x = centers.ravel()
        return centers, min(spacing(x) / 2, self.half_width - spread(self.is_square, x))

    def adopt(self, coordinates: ArrayLike) -> Floats:
        """A user's centres, in any unit and about any origin, moved and scaled to fill `region(N)`."""
        points = read_centers(coordinates)
        points -= (points.min(axis=0) + points.max(axis=0)) / 2
        if len(points) == 1:
            return points
        if not points.any():
            raise InputError("All the centres are the same point.")
        points /= np.abs(points).max()
        if not self.is_square:
            points -= _enclosing_center(points)
        return points * (self.region(len(points)).extent / spread(self.is_square, points.ravel()))


CONTAINERS = {"circle": Container("circle", 1.0, math.pi), "square": Container("square", 0.5, 1.0)}


def container_named(name: str) -> Container:
    require("container", name, one_of(*CONTAINERS))
    return CONTAINERS[name]


def _enclosing_center(points: Floats) -> Floats:
    """The centre c of the smallest enclosing circle: min |c|² + t with t ≥ |p|² − 2p·c for every point."""
    from scipy.optimize import LinearConstraint, minimize  # slow to import

    encloses = LinearConstraint(np.c_[2 * points, np.ones(len(points))], (points**2).sum(axis=1))
    solution = minimize(
        lambda v: (v[0] ** 2 + v[1] ** 2 + v[2], np.array([2 * v[0], 2 * v[1], 1.0])),
        np.array([0.0, 0.0, 2.0]),
        jac=True,
        method="SLSQP",
        constraints=encloses,
        tol=1e-15,
    )
    return solution.x[:2]
