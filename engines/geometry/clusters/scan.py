"""The lowest clusters of a series of sizes or compositions, and which of them stand out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import gcd
from typing import TYPE_CHECKING, Any

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.display import Drawable
from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import Snapshot, StopReason, drained
from interplay.engines.data.structures import atoms_of_formula
from interplay.engines.geometry.clusters.api import MAX_ATOMS, default_potential, iter_find_cluster
from interplay.engines.geometry.clusters.results import Cluster, ClusterResult

if TYPE_CHECKING:
    import pandas as pd

_NAMELESS = ""


def _composition(system: int | str) -> Counter[str]:
    if isinstance(system, str) and not system.isdecimal():
        return Counter(atoms_of_formula(system, MAX_ATOMS).symbols)
    return Counter({_NAMELESS: int(system) if isinstance(system, str) else system})


def series(text: str, max_atoms: int = MAX_ATOMS) -> list[int | str]:
    """The even steps of "10..20", "Au10..Au20" or "Cu13..Au13". Without the dots, the one system."""
    ends = [end.strip() for end in text.split("..")]
    if len(ends) > 2 or not all(ends) or len({end.isdecimal() for end in ends}) > 1:
        raise InputError(f"{text!r} is not a size or a formula, nor a range such as 10..20 or Cu13..Au13.")
    first, last = _composition(ends[0]), _composition(ends[-1])
    changes = {element: last[element] - first[element] for element in first | last}
    if max(first.total(), last.total()) > max_atoms:
        raise InputError(f"A cluster can have up to {max_atoms:,} atoms.")
    n_steps = gcd(*changes.values())
    steps = [
        {element: first[element] + change * step // (n_steps or 1) for element, change in changes.items()}
        for step in range(n_steps + 1)
    ]
    if ends[0].isdecimal():
        return [counts.get(_NAMELESS, 0) for counts in steps]
    return ["".join(f"{element}{count}" for element, count in counts.items() if count) for counts in steps]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Scan(Drawable, Snapshot):
    """A scan so far. Its arrays have an entry for each of `results`, which is NaN where it is not defined."""

    systems: tuple[int | str, ...]
    results: tuple[ClusterResult, ...]
    """The searches of the systems, as far as they have come."""

    drawn_by = "clusters"

    @property
    def elements(self) -> list[str]:
        """In the order in which the formulas name them."""
        return list(sum(map(_composition, self.systems), Counter()))

    @property
    def clusters(self) -> tuple[Cluster, ...]:
        return tuple(result.cluster for result in self.results)

    @property
    def energies(self) -> Floats:
        return np.array([result.energy for result in self.results])

    @cached_property
    def counts(self) -> Floats:
        """System × element."""
        compositions, elements = list(map(_composition, self.systems)), self.elements
        return np.array([[each[name] for name in elements] for each in compositions[: len(self.results)]])

    @property
    def second_differences(self) -> Floats:
        """E(before) + E(after) − 2E, between even steps. A magic number is a peak."""
        is_even = ~np.diff(self.counts, 2, axis=0).any(axis=1)
        differences = np.full(len(self.results), np.nan)
        differences[1:-1] = np.where(is_even, np.diff(self.energies, 2), np.nan)
        return differences

    @property
    def mixing_energies(self) -> Floats:
        """E less each element's share of its pure cluster of that size. It needs those in the scan."""
        counts, energies = self.counts, self.energies
        pure = {
            (row.argmax(), row.sum()): e
            for row, e in zip(counts, energies, strict=True)
            if max(row) == sum(row)
        }
        unmixed = [
            sum(row[i] / row.sum() * pure.get((i, row.sum()), np.nan) for i in np.flatnonzero(row))
            for row in counts
        ]
        return energies - unmixed if counts.shape[1] > 1 else np.nan * energies

    @property
    def is_of_compositions(self) -> bool:
        return len({_composition(system).total() for system in self.systems}) == 1 < len(self.systems)

    @property
    def highlight(self) -> int:
        """The place of the alloy that mixes best, or else of the most magic cluster."""
        mixing = self.mixing_energies
        merits = -mixing if np.nan_to_num(mixing).min() < 0 else self.second_differences
        return int(np.nan_to_num(merits, nan=-np.inf).argmax())

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd  # slow to import

        sizes = self.counts.sum(axis=1)
        columns = {
            "cluster": list(map(str, self.systems[: len(sizes)])),
            "atoms": sizes,
            "energy": self.energies,
            "energy per atom": self.energies / sizes,
            "second difference": self.second_differences,
            "mixing energy": self.mixing_energies,
            "point group": [cluster.point_group for cluster in self.clusters],
            "motif": [cluster.motif for cluster in self.clusters],
        }
        return pd.DataFrame(columns).join(pd.DataFrame([cluster.provenance for cluster in self.clusters]))

    def __repr__(self) -> str:
        return f"Scan({self.systems[0]} to {self.systems[-1]}, {len(self.results)} of {len(self.systems)})"


def iter_scan_clusters(
    systems: str | Iterable[int | str], potential: Any = None, **options: Any
) -> Iterator[Scan]:
    """Search for each of some sizes or formulas, or of a range such as "Au10..Au20" or "Cu13..Au13".

    The options are those of `find_cluster`, and the budget is for each search.
    """
    chosen = tuple(series(systems) if isinstance(systems, str) else systems)
    if not chosen:
        raise InputError("A scan needs at least one size or formula.")
    if single := [name for name in ("start", "target", "checkpoint") if options.get(name) is not None]:
        raise InputError(f"A {single[0]} belongs to one cluster, so a scan takes none.")
    if potential is None:
        potential = default_potential({name for each in chosen for name in _composition(each) if name})
    # All are set up first, so that a mistake in the last does not wait for the others.
    return _one_by_one(chosen, [iter_find_cluster(system, potential, **options) for system in chosen])


def _one_by_one(systems: tuple[int | str, ...], searches: list[Iterator[ClusterResult]]) -> Iterator[Scan]:
    done: tuple[ClusterResult, ...] = ()
    for search in searches:
        for result in search:
            is_last = result.stop_reason and search is searches[-1]
            yield Scan(
                step=result.step,
                progress=(len(done) + result.progress) / len(systems),
                stop_reason=StopReason.FINISHED if is_last else None,
                systems=systems,
                results=(*done, result),
            )
        done += (result,)


scan_clusters = drained(iter_scan_clusters)
