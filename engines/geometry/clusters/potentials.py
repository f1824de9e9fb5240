"""What our potentials share, and the pair potentials. Each is also an ASE calculator."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from ase.calculators.calculator import BaseCalculator
from numpy.typing import ArrayLike

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import SettingError
from interplay.engines.core.settings import POSITIVE, require
from interplay.engines.geometry.clusters.coordinates import bond_length, checked_positions
from interplay.engines.geometry.clusters.energy import LENNARD_JONES, atom_energies, energy_and_gradient, pair

_MAX_RHO = 100


class Potential(BaseCalculator):
    """A compiled energy. Its methods take N × 3 coordinates, or anything with `.positions`."""

    implemented_properties = ["energy", "free_energy", "energies", "forces"]
    knows_elements = False

    def _keep_as_parameters(self, *positive: str) -> None:
        for name in positive:
            require(name, getattr(self, name), POSITIVE)
            setattr(self, name, float(getattr(self, name)))  # any other type would compile the kernels anew
        super().__init__(parameters=dict(vars(self)))

    @property
    def unit(self) -> str:
        """Of energy. An ε other than 1 is in eV, as everywhere in ASE."""
        return "ε" if self.parameters.get("epsilon") == 1 else "eV"

    @property
    def title(self) -> str:
        return type(self).__name__

    def parameters_for(self, symbols: Sequence[str] | None) -> dict[str, Any]:
        return dict(self.parameters)

    def energy_and_gradient(self, positions: Any) -> tuple[float, Floats]:
        raise NotImplementedError

    def atom_energies(self, positions: Any) -> Floats:
        """They add up to the cluster's."""
        raise NotImplementedError

    def calculate(self, atoms: Any, properties: Any, system_changes: Any) -> None:
        energy, gradient = self.energy_and_gradient(atoms)
        self.results = {"energy": energy, "free_energy": energy, "forces": -gradient}
        if "energies" in properties:
            self.results["energies"] = self.atom_energies(atoms)


class PairPotential(Potential):
    """A well of depth `epsilon` at the distance `r0`."""

    epsilon: float
    r0: float
    rho: float

    def __post_init__(self) -> None:
        self._keep_as_parameters(*vars(self))

    def __call__(self, distances: ArrayLike) -> Floats:
        """V(r)."""
        squared = (np.asarray(distances, dtype=float) / self.r0) ** 2
        return -self.epsilon * pair(squared, self.rho or None)[0]

    def energy_and_gradient(self, positions: Any) -> tuple[float, Floats]:
        energy, gradient = energy_and_gradient(checked_positions(positions) / self.r0, self.rho)
        return self.epsilon * energy, self.epsilon / self.r0 * gradient

    def atom_energies(self, positions: Any) -> Floats:
        """Half of the energy of each atom's pairs."""
        return self.epsilon * atom_energies(checked_positions(positions) / self.r0, self.rho)

    def fitted_to(self, positions: Any) -> Self:
        """This potential with the r₀ that gives a structure its lowest energy, whatever its length unit."""
        from scipy.optimize import minimize_scalar  # slow to import

        points = checked_positions(positions)
        bond = bond_length(points)
        fit = minimize_scalar(
            lambda ratio: energy_and_gradient(points / (ratio * bond), self.rho)[0],
            bounds=(0.6, 1.6),
            options={"xatol": 1e-9},
        )
        return replace(self, r0=fit.x * bond)  # type: ignore[type-var]


@dataclass(kw_only=True, unsafe_hash=True)
class LennardJones(PairPotential):
    """V(r) = ε[(r₀/r)¹² − 2(r₀/r)⁶], thesis (4.5), with no cutoff. The usual σ is r₀ / 2^(1/6)."""

    epsilon: float = 1.0
    r0: float = 1.0
    rho = LENNARD_JONES
    title = "Lennard-Jones"


@dataclass(unsafe_hash=True)
class Morse(PairPotential):
    """V(r) = ε[(1 − exp ρ(1 − r/r₀))² − 1], thesis (4.7). A larger ρ narrows the well."""

    rho: float = 6.0
    _: KW_ONLY
    epsilon: float = 1.0
    r0: float = 1.0

    @property
    def title(self) -> str:
        return f"Morse, ρ = {self.rho:g}"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rho > _MAX_RHO:
            raise SettingError("rho", f"must be at most {_MAX_RHO}, not {self.rho:g}, to avoid overflow.")
