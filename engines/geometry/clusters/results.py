"""A structure with its energy, and the state of a search for one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from ase import Atoms

from interplay.engines.core.arrays import Bools, Floats, Ints
from interplay.engines.core.display import Drawable
from interplay.engines.data.structures import make_atoms
from interplay.engines.geometry.clusters.fingerprint import fingerprint
from interplay.engines.geometry.clusters.neighbours import (
    FULL_SHELL,
    Signature,
    bond_signatures,
    count_contacts,
    find_bonds,
    local_structure,
    name_motif,
)
from interplay.engines.geometry.clusters.potentials import PairPotential
from interplay.engines.geometry.clusters.problem import ClusterProblem
from interplay.engines.geometry.search.driver import SearchState
from interplay.engines.geometry.search.problem import Minimum


@dataclass(frozen=True, eq=False, repr=False)
class Cluster(Drawable):
    energy: float
    positions: Floats
    potential: PairPotential
    """Under an ASE calculator: a Lennard-Jones model of its bond length."""
    symbols: Sequence[str] | None = None
    n_evaluations: int = 0
    """Of the gradient, in the relaxation that gave this structure."""

    drawn_by = "clusters"

    @classmethod
    def at(cls, minimum: Minimum, problem: ClusterProblem) -> Self:
        return cls(minimum.value, minimum.point, problem.model, problem.symbols, minimum.n_evaluations)

    @cached_property
    def atom_energies(self) -> Floats:
        """Under the pair potential."""
        return self.potential.atom_energies(self.positions)

    @cached_property
    def bonds(self) -> Ints:
        """The pairs of atoms in contact, one a row."""
        return find_bonds(self.positions)

    @property
    def contacts(self) -> Ints:
        return count_contacts(self.bonds, len(self.positions))

    @property
    def core(self) -> Bools:
        """The atoms with a full shell of neighbours."""
        return self.contacts >= FULL_SHELL

    @cached_property
    def _signatures(self) -> list[Counter[Signature]]:
        return bond_signatures(self.bonds, len(self.positions))

    @property
    def local_structure(self) -> list[str]:
        """For each atom: "fcc", "hcp", "five-fold" or "other"."""
        return list(map(local_structure, self._signatures))

    @property
    def motif(self) -> str:
        """The family, such as "icosahedral", "decahedral" or "fcc"."""
        return name_motif(self._signatures)

    @cached_property
    def _fingerprints(self) -> Floats:
        return np.array([fingerprint(self.positions, self.potential, core) for core in (False, True)])

    def fingerprint(self, core: bool = False) -> Floats:
        """The 13 features of FEATURE_NAMES."""
        return self._fingerprints[int(core)].copy()

    def to_ase(self, symbol: str | None = None) -> Atoms:
        """With the energy. The atoms are of `symbol`, else of the cluster's own elements, else argon."""
        return make_atoms(self.positions, symbol or self.symbols or "Ar", self.energy)

    def __repr__(self) -> str:
        return f"Cluster({len(self.positions)} atoms, energy={self.energy:.6f})"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ClusterResult(Drawable, SearchState):
    """A search so far."""

    problem: ClusterProblem

    drawn_by = "clusters"

    @cached_property
    def minima(self) -> tuple[Cluster, ...]:
        """The lowest isomers of distinct energy, best first."""
        return tuple(Cluster.at(minimum, self.problem) for minimum in self.lowest)

    @property
    def cluster(self) -> Cluster:
        """The best one."""
        return self.minima[0]

    @property
    def energy(self) -> float:
        return self.lowest[0].value

    @property
    def positions(self) -> Floats:
        return self.lowest[0].point

    @property
    def symbols(self) -> Sequence[str] | None:
        return self.problem.symbols

    def to_ase(self, symbol: str | None = None) -> Atoms:
        return self.cluster.to_ase(symbol)

    def __repr__(self) -> str:
        return f"ClusterResult({self.cluster!r}, n_local_searches={self.n_local_searches})"
