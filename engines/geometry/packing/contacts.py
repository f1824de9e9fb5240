"""A packing, and what holds it together: contacts, rattlers and the fingerprint of thesis §4.1.3."""

import math
from dataclasses import dataclass
from decimal import ROUND_DOWN, ROUND_UP
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from interplay.engines import data
from interplay.engines.core.arrays import Bools, Floats, Ints
from interplay.engines.core.display import from_dashboard
from interplay.engines.core.settings import NONE, one_of, require
from interplay.engines.data.files import LENGTH_UNITS
from interplay.engines.geometry.packing.containers import Container, six_digits
from interplay.engines.geometry.packing.links import measure_links, region_of

if TYPE_CHECKING:
    import pandas as pd

CONTACT_TOLERANCE = 1e-9
_COUNTED_CLASSES = ("3 contacts", "4 contacts", "5 contacts", "wall + 2", "wall + 3")
FINGERPRINT_FEATURES = ("shape factor", "rattlers", *_COUNTED_CLASSES)
_STRAIGHT = math.pi - 1e-10
_UNIT = one_of(*LENGTH_UNITS) | NONE
_SAME_ANGLE = 1e-4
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
    """Discs that keep `gap` from each other and `margin` from the walls, in the container's coordinates."""

    centers: Floats
    radii: Floats
    container: Container
    gap: float = 0.0
    margin: float = 0.0
    names: tuple[str, ...] = ()
    tolerance: float = CONTACT_TOLERANCE
    """The most play that counts as a contact, as a share of the container's `size`."""

    @cached_property
    def radius(self) -> float:
        """Of the largest disc."""
        return float(self.radii.max())

    @property
    def density(self) -> float:
        return math.pi * float(self.radii @ self.radii) / self.container.area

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
        offsets = self.centers - self.container.center
        least, greatest = np.linalg.eigvalsh(offsets.T @ offsets)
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
        beyond = np.where(other < 0, self.radii[disc] + 2 * self.margin, self.radii[other.clip(0)] + self.gap)
        corners = (
            self.centers[disc] + (self.radii[disc] + beyond)[:, None] * np.c_[np.cos(angle), np.sin(angle)]
        )
        return disc[tested], corners[tested]

    def describe(self, given: Container | None = None) -> str:
        """In a sentence. `given` is the container before it was resized to the discs."""
        discs = f"{len(self.radii):,} disc{'s' * (len(self.radii) > 1)}"
        if not np.ptp(self.radii):
            discs += f" of diameter {six_digits(2 * self.radius, ROUND_DOWN)}"
        where = str(self.container)
        if given and given.name == "outline":
            where += f", {six_digits(self.container.size / given.size, ROUND_UP)} times the given one"
        return f"{discs} fit{'s' * (len(self.radii) == 1)} in {where}; {1 - self.density:.0%} waste"

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd  # slow to import

        x, y = self.centers.T
        columns = {"x": x, "y": y, "radius": self.radii, "contacts": self.contacts, "rattler": self.rattlers}
        return pd.DataFrame(columns | ({"name": self.names} if self.names else {}))

    def to_dxf(self, unit: str | None = None) -> str:
        """`unit` says what the numbers mean: "mm", "cm", "m", "in" or "ft". It converts nothing."""
        from interplay.engines.data.dxf import dxf_text  # slow to import

        require("unit", unit, _UNIT)
        container = self.container
        outline = container.size if container.is_circle else container.rings
        return dxf_text(outline, self.centers, self.radii, self.names, unit)

    def to_svg(self, unit: str | None = None) -> str:
        """A drawing to scale, by default in millimetres. The unit circle and square give a picture."""
        require("unit", unit, _UNIT)
        is_picture = unit is None and self.container.is_unit
        return (
            self._repr_svg_() if is_picture else from_dashboard("components.packing_svg:drawing")(self, unit)
        )

    def to_bytes(self, name: str, unit: str | None = None) -> bytes:
        """The content of a file of this name: a DXF or SVG drawing, or a table."""
        if drawing := {".dxf": self.to_dxf, ".svg": self.to_svg}.get(name[-4:].lower()):
            return drawing(unit).encode()
        return data.table_bytes(self.to_frame(), name)

    def _repr_svg_(self) -> str:
        return from_dashboard("components.packing_svg:picture")(self)

    def __repr__(self) -> str:
        return f"Packing(n={len(self.centers)}, radius={self.radius:.12f}, container={self.container.name!r})"

    @cached_property
    def _network(self) -> tuple[_Touches, Floats]:
        """The touches, and the round of the hull test in which each disc was freed."""
        n, play = len(self.centers), self.tolerance * self.container.size + 16 * self.container.rounding
        touches, wedged = self._touches_within(play), self._wedged(play)
        freed = _peel(touches, wedged)
        # Beside a straight chain of discs, rounding leaves gaps of its own square root. One of those can free
        # the chain and then every disc, so a whole network that falls apart is tried with wider gaps.
        if np.isfinite(freed).all() and touches.disc.size >= 2 * n:
            for gap in _WIDER_GAPS:
                wider = self._touches_within(max(gap * self.radius, play))
                if np.isinf(held := _peel(wider, wedged)).any():
                    return wider, held
        return touches, freed

    @property
    def _touches(self) -> _Touches:
        return self._network[0]

    @property
    def _freed_in_round(self) -> Floats:
        return self._network[1]

    def _wedged(self, play: float) -> Bools:
        """One or two discs that span a circle are held by its curve, which the hull test cannot see."""
        largest = np.argsort(self.radii)[-2:]
        span = self.radii[largest].sum() + self.gap / 2 * (len(largest) - 1) + self.margin
        wedged = np.zeros(len(self.radii), bool)
        wedged[largest] = self.container.is_circle and span >= self.container.size - play
        return wedged

    def _touches_within(self, play: float) -> _Touches:
        # A power of two, so that packings of about one radius share their walls.
        unit = 2.0 ** math.frexp(max(2 * self.radii.mean() + self.gap, 1e-4 * self.container.size))[1]
        region = region_of(self.container, unit, self.radii / unit, self.radii / unit, self.gap, self.margin)
        x = (self.centers - self.container.center).ravel() / unit
        links, _, geometry = measure_links(region, x, 1.0, 4 * play / unit)
        close = geometry[:, 0] <= play / unit
        (i, j), away = links[close].T, geometry[close, 1] + 1j * geometry[close, 2]
        disc, other, angle = np.append(i, j[j >= 0]), np.append(j, i[j >= 0]), np.append(-away, away[j >= 0])
        order = np.lexsort((np.angle(angle), disc))
        disc, other, angle = disc[order], other[order], np.angle(angle[order])
        # Both edges of a corner that juts in report the same touch.
        is_new = (np.diff(disc, prepend=-1) > 0) | (np.diff(angle, prepend=0) > _SAME_ANGLE) | (other >= 0)
        return _Touches(disc[is_new], other[is_new], angle[is_new])

    @cached_property
    def _bearing(self) -> Bools:
        return self._touches.between(~self.rattlers)


def _peel(touches: _Touches, wedged: Bools) -> Floats:
    """When each disc failed the hull test, which is repeated without the rattlers so far; else ∞."""
    n = len(wedged)
    freed = np.full(n, np.inf)
    for round_ in range(n):
        left = touches.between(np.isinf(freed))
        loose = np.isinf(freed) & ~wedged & ~_surrounded(touches.disc[left], touches.angle[left], n)
        if not loose.any():
            break
        freed[loose] = round_
    return freed


def _class_name(n_contacts: int, n_walls: int) -> str:
    """Only unequal discs or a wide tolerance can give more neighbours than the last classes name."""
    if not n_contacts:
        return "rattler"
    return f"wall + {min(n_contacts - n_walls, 4)}" if n_walls else f"{min(n_contacts, 6)} contacts"


def _surrounded(disc: Ints, angle: Floats, n: int) -> Bools:
    """A centre is strictly inside the hull of its neighbours if no half-turn around it is empty."""
    opening = np.diff(angle, append=0.0)
    is_last = np.diff(disc, append=n) > 0
    opening[is_last] = angle[np.searchsorted(disc, disc[is_last])] + 2 * math.pi - angle[is_last]
    return (np.bincount(disc, minlength=n) > 0) & (np.bincount(disc[opening > _STRAIGHT], minlength=n) == 0)
