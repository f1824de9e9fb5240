"""A packing, and what holds it together: contacts, rattlers and the fingerprint of thesis §4.1.3."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from interplay.engines.core.arrays import Bools, Floats, Ints
from interplay.engines.core.display import from_dashboard
from interplay.engines.geometry.packing.containers import Container
from interplay.engines.geometry.packing.links import Region, measure_links

if TYPE_CHECKING:
    import pandas as pd

CONTACT_TOLERANCE = 1e-9
_COUNTED_CLASSES = ("3 contacts", "4 contacts", "5 contacts", "wall + 2", "wall + 3")
FINGERPRINT_FEATURES = ("shape factor", "rattlers", *_COUNTED_CLASSES)
_STRAIGHT = math.pi - 1e-10
_WIDER_GAPS = (1e-6, 1e-5, 1e-4, 1e-3)  # in radii


class _Touches(NamedTuple):
    """Every touch as each disc sees it, sorted by disc and then by direction. A wall is negative."""

    disc: Ints
    other: Ints
    angle: Floats

    def between(self, fixed: Bools) -> Bools:
        return fixed[self.disc] & ((self.other < 0) | fixed[self.other.clip(0)])


@dataclass(frozen=True, eq=False, repr=False)
class Packing:
    """Equal discs that do not overlap, in a container centred on the origin."""

    centers: Floats
    radius: float
    container: Container
    tolerance: float = CONTACT_TOLERANCE
    """The widest gap that counts as a contact, in the container's units."""

    @property
    def density(self) -> float:
        return len(self.centers) * math.pi * self.radius**2 / self.container.area

    @property
    def rattlers(self) -> Bools:
        """For each disc, whether it is free to move."""
        return np.isfinite(self._freed_in_round)

    @property
    def contacts(self) -> Ints:
        """For each disc, its contacts with walls and fixed discs. A rattler has none."""
        return np.bincount(self._touches.disc[self._bearing], minlength=len(self.centers))

    @property
    def wall_contacts(self) -> Ints:
        disc, other, _ = self._touches
        return np.bincount(disc[self._bearing & (other < 0)], minlength=len(self.centers))

    @property
    def pairs(self) -> Ints:
        """The contact graph: one row (i, j) for two fixed discs that touch."""
        disc, other, _ = self._touches
        return np.c_[disc, other][self._bearing & (other > disc)]

    @property
    def n_contacts(self) -> int:
        """Each contact once, those with the wall included."""
        return len(self.pairs) + int(self.wall_contacts.sum())

    @cached_property
    def classes(self) -> list[str]:
        """For each disc, its class in Figure 4.1: "rattler", "4 contacts", "wall + 2" and so on."""
        return list(map(_class_name, self.contacts.tolist(), self.wall_contacts.tolist()))

    @property
    def fingerprint(self) -> Floats:
        """The seven `FINGERPRINT_FEATURES`."""
        least, greatest = np.linalg.eigvalsh(self.centers.T @ self.centers)
        counts = [self.classes.count(name) for name in _COUNTED_CLASSES]
        return np.array([max(least, 0.0) / greatest if greatest else 1.0, self.rattlers.sum(), *counts])

    @property
    def hulls(self) -> tuple[Ints, Floats]:
        """The polygons of Figure 4.2, corner by corner: whose each corner is, and where.

        The corners are the neighbours that a disc was last tested against; a wall is the disc's mirror image.
        """
        disc, other, angle = self._touches
        freed = self._freed_in_round
        tested = (other < 0) | (freed[other.clip(0)] >= freed[disc])
        corners = self.centers[disc] + 2 * self.radius * np.c_[np.cos(angle), np.sin(angle)]
        return disc[tested], corners[tested]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd  # slow to import

        x, y = self.centers.T
        return pd.DataFrame(
            {"x": x, "y": y, "radius": self.radius, "contacts": self.contacts, "rattler": self.rattlers}
        )

    def to_svg(self) -> str:
        return from_dashboard("components.packing_svg:to_svg")(self)

    _repr_svg_ = to_svg

    def __repr__(self) -> str:
        return f"Packing(n={len(self.centers)}, radius={self.radius:.12f}, container={self.container.name!r})"

    @cached_property
    def _network(self) -> tuple[_Touches, Floats]:
        """The touches, and the round of the hull test in which each disc was freed."""
        n = len(self.centers)
        touches = self._touches_within(self.tolerance)
        freed = _peel(touches, n)
        # Beside a straight chain of discs, rounding leaves gaps of its own square root. One of those can free
        # the chain and then every disc, so a whole network that falls apart is tried with wider gaps.
        if np.isfinite(freed).all() and touches.disc.size >= 2 * n:
            for gap in _WIDER_GAPS:
                wider = self._touches_within(max(gap * self.radius, self.tolerance))
                if np.isinf(held := _peel(wider, n)).any():
                    return wider, held
        return touches, freed

    @property
    def _touches(self) -> _Touches:
        return self._network[0]

    @property
    def _freed_in_round(self) -> Floats:
        return self._network[1]

    def _touches_within(self, gap: float) -> _Touches:
        container = self.container
        scale = container.region(len(self.centers)).extent / container.half_width
        region = Region(container.is_square, scale * (container.half_width - self.radius))
        x, diameter = scale * self.centers.ravel(), 2 * scale * self.radius
        links, geometry = measure_links(region, x, diameter, 4 * scale * gap)
        close = geometry[:, 0] <= scale * gap
        (i, j), away = links[close].T, geometry[close, 1] + 1j * geometry[close, 2]
        disc, other, angle = np.append(i, j[j >= 0]), np.append(j, i[j >= 0]), np.append(-away, away[j >= 0])
        order = np.lexsort((np.angle(angle), disc))
        return _Touches(disc[order], other[order], np.angle(angle[order]))

    @cached_property
    def _bearing(self) -> Bools:
        return self._touches.between(~self.rattlers)


def _peel(touches: _Touches, n: int) -> Floats:
    """When each disc failed the hull test, which is repeated without the rattlers so far; else ∞."""
    freed = np.full(n, np.inf)
    if n <= 2 and touches.disc.size >= n * n:
        return freed  # held by the curve of the wall, which the hull test cannot see
    for round_ in range(n):
        left = touches.between(np.isinf(freed))
        loose = np.isinf(freed) & ~_surrounded(touches.disc[left], touches.angle[left], n)
        if not loose.any():
            break
        freed[loose] = round_
    return freed


def _class_name(n_contacts: int, n_walls: int) -> str:
    """Only a wide tolerance can give more neighbours than the last classes name."""
    if not n_contacts:
        return "rattler"
    return f"wall + {min(n_contacts - n_walls, 4)}" if n_walls else f"{min(n_contacts, 6)} contacts"


def _surrounded(disc: Ints, angle: Floats, n: int) -> Bools:
    """A centre is strictly inside the hull of its neighbours if no half-turn around it is empty."""
    opening = np.diff(angle, append=0.0)
    is_last = np.diff(disc, append=n) > 0
    opening[is_last] = angle[np.searchsorted(disc, disc[is_last])] + 2 * math.pi - angle[is_last]
    return (np.bincount(disc, minlength=n) > 0) & (np.bincount(disc[opening > _STRAIGHT], minlength=n) == 0)
