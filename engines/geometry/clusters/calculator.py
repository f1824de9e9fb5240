"""A cluster under any ASE calculator, or under constraints."""

import math
import warnings
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from ase import Atoms
from ase.calculators.calculator import CalculationFailed
from ase.data import covalent_radii

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.geometry.clusters.coordinates import bond_length
from interplay.engines.geometry.clusters.lattices import close_packed, nearest_first
from interplay.engines.geometry.clusters.metal_problem import compiled_problem
from interplay.engines.geometry.clusters.metals import Gupta
from interplay.engines.geometry.clusters.potentials import LennardJones, PairPotential, Potential
from interplay.engines.geometry.clusters.problem import ClusterProblem
from interplay.engines.geometry.search.problem import Minimum
from interplay.engines.geometry.search.scipy_descent import lbfgsb

_MAX_STEPS = 3000
_LOOSEST_FORCE = 1e-3  # eV/Å; a calculator's own noise often stops L-BFGS short of the tolerance
_RESOLUTION = 1e-4  # eV; what that force leaves open
_LENGTH_STEP, _MOST_LENGTH_STEPS = 1.06, 25
_ALIKE = 0.15  # a bond within this share of Gupta's is a metal's
_TRUST = 0.7  # the share of guesses at swaps that are the guide's
_NO_ROOM = "an atom would leave the cell"
_HOPELESS = 20  # failed relaxations with no success


class CalculatorProblem(ClusterProblem):
    """The calculator judges. The nearest of our potentials, the `guide`, proposes the moves."""

    is_compiled = False

    def __init__(self, atoms: Atoms, calculator: Any, r0: float | None = None) -> None:
        self._atoms = atoms.copy()
        self._atoms.calc = calculator
        is_ours = isinstance(calculator, Potential)
        nearest = calculator if is_ours else self._nearest_potential(r0)
        self.guide = compiled_problem(len(atoms), nearest, Atoms(atoms.numbers))
        super().__init__(len(atoms), self.guide.model, atoms)
        self.potential, self.halt, self.searches_per_report = calculator, self.guide.halt, 1
        self.has_pair_forces = isinstance(calculator, PairPotential)
        self.resolution = self.guide.resolution if is_ours else _RESOLUTION
        self.kinds = self.guide.kinds if is_ours else np.unique(atoms.symbols, return_inverse=True)[1]
        self._n_failures, self._has_succeeded = 0, False

    def _nearest_potential(self, r0: float | None) -> Potential:
        """Gupta's if it knows the elements and gives about the same bonds, and else Lennard-Jones's."""
        gupta, symbols = Gupta(), tuple(self._atoms.symbols)
        if not gupta.covers(symbols):
            return LennardJones(
                r0=r0 or self._best_bond_length(2 * covalent_radii[self._atoms.numbers].mean())
            )
        expected = gupta.tables(len(symbols), symbols).r0
        r0 = r0 or self._best_bond_length(expected)
        return gupta if abs(r0 / expected - 1) < _ALIKE else LennardJones(r0=r0)

    def _best_bond_length(self, guess: float) -> float:
        """Stretch or shrink a piece of crystal for as long as that binds it better."""
        if self._atoms.constraints:  # they would keep the atoms from the crystal's sites
            return bond_length(self._atoms.positions)
        sites = nearest_first(close_packed(len(self._atoms), twin_planes=()))[: len(self._atoms)]
        middle = self._atoms.cell.sum(axis=0) / 2

        @cache
        def energy(step: int) -> float:
            with suppress(CalculationFailed):
                return self._calculate(middle + guess * _LENGTH_STEP**step * (sites - sites.mean(axis=0)))[0]
            return math.inf

        if energy(0) == math.inf:
            return guess
        step, direction = 0, 1 if energy(1) < energy(0) else -1
        while abs(step) < _MOST_LENGTH_STEPS and energy(step + direction) <= energy(step):
            step += direction
        return guess * _LENGTH_STEP**step

    def _place(self, x: Floats) -> None:
        """Move the atoms as far as their constraints allow."""
        try:
            self._atoms.set_positions(x.reshape(-1, 3))
        except (RuntimeError, ValueError) as error:  # fixed lengths and angles are met by iteration
            names = ", ".join(type(constraint).__name__ for constraint in self._atoms.constraints)
            raise InputError(
                f"{names} cannot follow steps as long as these. Relax with ASE's own optimiser, such as BFGS."
            ) from error

    def _calculate(self, x: Floats) -> tuple[float, Floats]:
        self._place(x)
        if self._has_left_cell(self._atoms.positions):
            raise CalculationFailed(_NO_ROOM)
        gradient = -self._atoms.get_forces().ravel()  # first, since it yields the energy too
        energy = float(self._atoms.get_potential_energy())
        if not np.isfinite(energy + gradient.sum()):
            raise CalculationFailed(f"the calculator gave an energy of {energy}, or no finite forces")
        return energy, gradient

    def transmutations(self, point: Floats, rng: np.random.Generator) -> Floats:
        """The guide may be wrong about this calculator's elements, so it is not always asked."""
        if self.guide.is_alloy and rng.random() < _TRUST:
            return self.guide.transmutations(point, rng)
        return super().transmutations(point, rng)

    def advance(self, point: Floats, n_steps: int) -> Minimum:
        """A failed calculation costs the search this one relaxation."""
        try:
            reached = super().advance(point, n_steps)
        except CalculationFailed as error:
            self._n_failures += 1
            if self._n_failures == _HOPELESS and not self._has_succeeded:
                raise InputError(f"All {_HOPELESS} relaxations so far have failed: {error}") from error
            if self._n_failures == 1:
                warnings.warn(f"The search skips relaxations that fail, as one did: {error}", stacklevel=2)
            return Minimum(math.inf, point)
        self._has_succeeded = True
        return reached

    def relax(self, point: Floats, tolerance: float, max_steps: int) -> tuple[Minimum, bool]:
        inside: tuple[float, Floats] | None = None
        is_walled = False

        def objective(x: Floats) -> tuple[float, Floats]:
            nonlocal inside, is_walled
            if inside and self._has_left_cell(x.reshape(-1, 3)):
                is_walled = True
                return inside[0] + 1, -inside[1]  # so that the line search steps back
            inside = self._calculate(x)
            return inside

        options = {"gtol": tolerance, "ftol": 0, "maxiter": min(max_steps, _MAX_STEPS), "maxcor": 20}
        end = lbfgsb(objective, point.ravel(), self.halt, jac=True, options=options)
        converged = np.sqrt(np.mean(end.jac**2)) <= max(tolerance, _LOOSEST_FORCE)
        if is_walled and not converged:
            raise CalculationFailed(_NO_ROOM)
        self._place(end.x)
        return Minimum(float(end.fun), self._atoms.get_positions(), end.nfev), converged
