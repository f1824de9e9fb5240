"""The room in which a search moves its discs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from shapely import affinity

from interplay.engines.core.arrays import Floats
from interplay.engines.geometry.packing.containers import Container
from interplay.engines.geometry.packing.links import Region
from interplay.engines.geometry.packing.walls import depths

_PLACES_PER_DISC = 30


@dataclass(frozen=True, eq=False)
class Space:
    """A container in the kernels' coordinates, for discs of about this mean diameter."""

    container: Container
    unit: float
    region: Region
    diameter: float

    def inward(self, centers: Floats) -> Floats:
        return np.ascontiguousarray(centers - self.container.center) / self.unit

    def outward(self, points: Floats) -> Floats:
        return self.unit * points + self.container.center

    def depths(self, points: Floats) -> Floats:
        return depths(self.region.walls, points.ravel())

    @cached_property
    def clearance(self) -> float:
        """How far from the walls the smallest disc keeps its centre."""
        return self.diameter * self.region.to_wall.min() + self.region.margin

    @cached_property
    def core(self) -> tuple[Floats, float]:
        """The middle and the radius of the largest circle of centres."""
        middle, radius = self.container.largest_disc
        return self.inward(middle), max(radius / self.unit - self.clearance, 0.0)

    @cached_property
    def inset(self) -> Any:
        """Where centres may lie, with a little to spare, as a Shapely shape."""
        distance = min(self.unit * (self.clearance - 0.02), 0.98 * self.container.largest_disc[1])
        return shapely.transform(self.container.inset(max(distance, 0.0)), self.inward).simplify(0.005)

    @cached_property
    def places(self) -> Floats:
        """Many points spread evenly over the inset, then points along its edge."""
        triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(self.inset))
        corners, areas = shapely.get_coordinates(triangles).reshape(-1, 4, 2), shapely.area(triangles)
        rng, count = np.random.default_rng(0), 500 + _PLACES_PER_DISC * len(self.region.sizes)
        chosen = corners[rng.choice(len(areas), count, p=areas / areas.sum()), :3]
        inside = (rng.dirichlet(np.ones(3), count)[..., None] * chosen).sum(axis=1)
        return np.r_[inside, shapely.get_coordinates(self.inset.boundary.segmentize(0.15))]

    @cached_property
    def place_depths(self) -> Floats:
        return self.depths(self.places)

    @cached_property
    def symmetries(self) -> list[int]:
        """The orders of the rotations that leave the container as it is."""
        turned = {order: affinity.rotate(self.inset, 360 / order, (0, 0)) for order in (2, 3, 4, 5, 6)}
        return [order for order in turned if (turned[order] - self.inset).area < 0.01 * self.inset.area]
