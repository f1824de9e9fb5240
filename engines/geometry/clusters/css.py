"""Cluster surface smoothing (thesis §4.3.3), alone, from many starts, and within MLSL (Algorithm 8)."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import count
from typing import ClassVar

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.geometry.clusters.coordinates import bond_length
from interplay.engines.geometry.clusters.neighbours import FULL_SHELL
from interplay.engines.geometry.clusters.problem import ClusterProblem
from interplay.engines.geometry.clusters.sites import MAX_SITES, Lattice, count_neighbours, vacant_sites
from interplay.engines.geometry.search.mlsl import MLSL
from interplay.engines.geometry.search.multistart import Multistart
from interplay.engines.geometry.search.problem import Minimum

Descent = Generator[Minimum, None, Minimum]
"""Yields the end of each relaxation, and returns the lowest minimum."""

# Site energies flatter the atoms' present places, which have relaxed. A penalty on staying (unrest) makes
# a glassy surface regrow on the order beneath it; with none, a crystal's surface is only tidied.
THOROUGH = (2.0, 1.0, 0.5, 0.0)
QUICK = (1.0, 0.3)
_FIRM = 7  # contacts; the place of an atom with fewer may overlap a site
_MOVES_PER_ATOM = 8


def _rearrangements(
    point: Floats, rho: float, unrest: tuple[float, ...], rng: np.random.Generator
) -> Iterator[Floats]:
    """New places for the surface atoms, among the vacant sites around the cluster."""
    bond = 1.02 * bond_length(point)
    atoms = point / bond
    contacts = count_neighbours(atoms, atoms) - 1
    exposed = contacts < FULL_SHELL
    vacant = vacant_sites(atoms, exposed, contacts >= _FIRM)
    vacant = vacant[np.argsort(-count_neighbours(vacant, atoms), kind="stable")]
    movable, fixed = np.split(np.argsort(contacts, kind="stable"), [min(exposed.sum(), MAX_SITES // 3)])
    lattice = Lattice(np.vstack([atoms[movable], vacant]), len(movable), atoms[fixed], rho)
    seen = {frozenset(range(len(movable)))}
    for penalty in unrest:
        places = lattice.anneal(rng, _MOVES_PER_ATOM * len(movable), penalty)
        if (occupied := frozenset(places.tolist())) not in seen:
            seen.add(occupied)
            moved = point.copy()
            moved[movable] = bond * lattice.sites[places]
            yield moved


def smooth(
    problem: ClusterProblem,
    current: Minimum,
    rng: np.random.Generator,
    n_steps: int | None = None,
    unrest: tuple[float, ...] = THOROUGH,
) -> Descent:
    """CSS. A step relaxes rearrangements of the surface until one is better; if none is, CSS ends."""
    for _ in count() if n_steps is None else range(n_steps):
        for rearranged in _rearrangements(current.point, problem.model.rho, unrest, rng):
            reached = problem.descend(rearranged)
            yield reached
            if reached.value < current.value - problem.resolution:
                current = reached
                break
        else:
            break
    return current


@dataclass(frozen=True, kw_only=True)
class MultiCSS(Multistart):
    """Full CSS from one random start after another."""

    needs = "model"

    def _improve(
        self, problem: ClusterProblem, relaxed: Minimum, rng: np.random.Generator
    ) -> Iterator[Minimum]:
        return smooth(problem, relaxed, rng)


@dataclass(frozen=True, kw_only=True)
class CSS(MultiCSS):
    """One run of CSS, from `start` or from a random cluster."""

    max_starts: int | None = 1


@dataclass(frozen=True, kw_only=True)
class MLSLCSS(MLSL):
    """Algorithm 8: MLSL among fingerprints. It concentrates by relaxing and `n_steps` steps of CSS.

    With the same seed it has the starts of `MultiCSS`, and a point that it selects ends where that would.
    """

    sigma: float = 0.07
    n_steps: int = 1
    n_batches: int | None = None
    core: bool = True
    """Whether to take the fingerprint of the core, or of the whole cluster."""

    needs = "model"
    _concentrates_to_minima: ClassVar[bool] = True

    def _concentrate(
        self, problem: ClusterProblem, point: Floats, rng: np.random.Generator
    ) -> Iterator[Minimum]:
        relaxed = problem.descend(point)
        yield relaxed
        yield from smooth(problem, relaxed, rng, self.n_steps)

    def _optimize(
        self, problem: ClusterProblem, seed: Minimum, rng: np.random.Generator
    ) -> Iterator[Minimum]:
        return smooth(problem, seed, rng)

    def _features(self, problem: ClusterProblem, point: Floats) -> Floats:
        return problem.fingerprint(point, self.core)
