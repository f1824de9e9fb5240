"""What a search for a packing has reached."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from interplay.engines.core.arrays import Bools, Floats, Ints
from interplay.engines.geometry.packing.contacts import Packing
from interplay.engines.geometry.packing.filling import FillingProblem
from interplay.engines.geometry.packing.problem import PackingProblem
from interplay.engines.geometry.search.driver import SearchState


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class _Result(SearchState):
    problem: Any

    @cached_property
    def packing(self) -> Packing:
        """The best one."""
        return self.problem.packing(self.lowest[0].point)

    @property
    def radius(self) -> float:
        return self.packing.radius

    @property
    def radii(self) -> Floats:
        return self.packing.radii

    @property
    def centers(self) -> Floats:
        return self.packing.centers

    @property
    def contacts(self) -> Ints:
        return self.packing.contacts

    @property
    def rattlers(self) -> Bools:
        return self.packing.rattlers

    @property
    def waste(self) -> float:
        """The share of the container that no disc covers."""
        return 1 - self.packing.density

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.packing!r}, n_local_searches={self.n_local_searches})"

    def _repr_svg_(self) -> str:
        return self.packing._repr_svg_()


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PackingResult(_Result):
    """A search so far. Its values are minus the radius, and the `detail` of trials is a `HoppingState`."""

    problem: PackingProblem

    @cached_property
    def minima(self) -> tuple[Packing, ...]:
        """The best distinct packings, best first. A rotation or mirror image is not distinct."""
        return tuple(self.problem.packing(minimum.point) for minimum in self.lowest if minimum.value < 0)

    @property
    def scale(self) -> float:
        """The factor by which the given sizes fit the given container. Equal discs have the size 1."""
        shrinking = self.problem.container.size / self.packing.container.size
        return shrinking * self.radius / float(self.problem.sizes.max())

    @property
    def summary(self) -> str:
        """Such as "14 discs fit in a circle of diameter 48.2; 21% waste"."""
        if self.problem.keep_sizes or not self.problem.container.is_unit:
            return self.packing.describe(self.problem.container if self.problem.keep_sizes else None)
        size = f"scale {self.scale:.12g}" if np.ptp(self.radii) else f"radius {self.radius:.12f}"
        return f"{self.problem.n} discs in {self.problem.container}: {size}"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FillResult(_Result):
    """A filling so far. Its values are minus the number of discs."""

    problem: FillingProblem

    @property
    def n(self) -> int:
        return len(self.lowest[0].point)

    @property
    def patterns(self) -> dict[str, int]:
        """How many fit in the best "honeycomb", "grid" and "mix of rows"."""
        return {name: len(centers) for name, centers in self.problem.patterns.items()}

    @property
    def gain(self) -> int:
        """How many more fit than in the best of the `patterns`."""
        return self.n - max(self.patterns.values())

    @property
    def summary(self) -> str:
        """Such as "412 fit, 9 more than a honeycomb; 21% waste"."""
        name, count = max(self.patterns.items(), key=lambda pattern: pattern[1])
        if self.gain:
            how = f", {self.gain:,} more than a {name}"
        elif lead := count - self.patterns["honeycomb"]:
            how = f" in a {name}, {lead:,} more than a honeycomb"
        else:
            how = ", as many as in a honeycomb" if count > 1 else "s"
        return f"{self.n:,} fit{how}; {self.waste:.0%} waste"
