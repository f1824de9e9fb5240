"""A cluster under any ASE calculator."""

from typing import Any

import numpy as np
from ase import Atoms

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.geometry.clusters.lattices import close_packed, nearest_first
from interplay.engines.geometry.clusters.potentials import LennardJones, PairPotential
from interplay.engines.geometry.clusters.problem import ClusterProblem
from interplay.engines.geometry.search.problem import Minimum
from interplay.engines.geometry.search.scipy_descent import lbfgsb

_MAX_STEPS = 3000
_LOOSEST_FORCE = 1e-3  # eV/Å; a calculator's own noise often stops L-BFGS short of the tolerance
_TRIAL_BOND_LENGTHS = np.geomspace(6, 0.5, 43)  # Å


class CalculatorProblem(ClusterProblem):
    """The calculator judges; a Lennard-Jones model of the same bond length proposes the moves."""

    def __init__(self, atoms: Atoms, calculator: Any, r0: float | None = None) -> None:
        self._atoms = atoms.copy()
        self._atoms.calc = calculator
        self.has_pair_forces = isinstance(calculator, PairPotential)
        model = calculator if self.has_pair_forces else LennardJones(r0=r0 or self._best_bond_length())
        super().__init__(len(atoms), model, tuple(atoms.symbols))
        self.searches_per_report = 1

    def _best_bond_length(self) -> float:
        """Shrink a piece of crystal until it is no longer bound."""
        n = len(self._atoms)
        crystal = nearest_first(close_packed(n, twin_planes=()), np.zeros(3))[:n]
        energies: list[float] = []
        for length in _TRIAL_BOND_LENGTHS:
            energies.append(self._energy_and_gradient(length * crystal)[0])
            if min(energies) < energies[0] < energies[-1]:
                break
        return float(_TRIAL_BOND_LENGTHS[np.argmin(energies)])

    def _place(self, x: Floats) -> None:
        """Move the atoms as far as their constraints allow."""
        try:
            self._atoms.set_positions(x.reshape(-1, 3))
        except (RuntimeError, ValueError) as error:  # fixed lengths and angles are met by iteration
            names = ", ".join(type(constraint).__name__ for constraint in self._atoms.constraints)
            raise InputError(
                f"{names} cannot follow steps as long as these. Relax with ASE's own optimiser, such as BFGS."
            ) from error

    def _energy_and_gradient(self, x: Floats) -> tuple[float, Floats]:
        self._place(x)
        gradient = -self._atoms.get_forces().ravel()  # first, since it yields the energy too
        return float(self._atoms.get_potential_energy()), gradient

    def perturb(self, point: Floats, rng: np.random.Generator, size: float | None) -> Floats:
        """In an alloy, half of the moves swap two unlike atoms."""
        elements = self._atoms.numbers
        first = rng.integers(self.n)
        unlike = np.flatnonzero(elements != elements[first])
        if not unlike.size or rng.random() < 0.5:
            return super().perturb(point, rng, size)
        swapped, second = point.copy(), rng.choice(unlike)
        swapped[[first, second]] = point[[second, first]]
        return swapped

    def relax(self, point: Floats, tolerance: float, max_steps: int) -> tuple[Minimum, bool]:
        options = {"gtol": tolerance, "ftol": 0, "maxiter": min(max_steps, _MAX_STEPS), "maxcor": 20}
        end = lbfgsb(self._energy_and_gradient, point.ravel(), self.halt, jac=True, options=options)
        if not np.isfinite(end.fun):
            raise InputError(f"The calculator gave an energy of {end.fun}.")
        converged = np.sqrt(np.mean(end.jac**2)) <= max(tolerance, _LOOSEST_FORCE)
        self._place(end.x)
        return Minimum(float(end.fun), self._atoms.get_positions(), end.nfev), converged
