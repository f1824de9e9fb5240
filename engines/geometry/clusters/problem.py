"""A cluster as the search methods see it."""

from functools import cached_property
from typing import Any

import numpy as np
from ase import Atoms
from ase.cell import Cell

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.geometry.clusters.coordinates import free_atoms
from interplay.engines.geometry.clusters.energy import MAX_ITERATIONS, descend
from interplay.engines.geometry.clusters.fingerprint import fingerprint
from interplay.engines.geometry.clusters.potentials import PairPotential
from interplay.engines.geometry.search.problem import Minimum, new_flag

TOLERANCE = 1e-6
_SHAKE = 0.38
_ROUNDING = 1e-11  # the smallest gradient that float64 resolves, in ε/r₀


def ball_radius(n: int) -> float:
    """Of n atoms at the density of the solid, in bond lengths."""
    return 0.55 * n ** (1 / 3)


def scatter(n: int, radius: float, rng: np.random.Generator) -> Floats:
    """n points, uniform in a ball: the first three coordinates of a uniform point on a sphere in five."""
    points = rng.standard_normal((n, 5))
    return radius * points[:, :3] / np.linalg.norm(points, axis=1, keepdims=True)


def _holds(cell: Cell, point: Floats) -> bool:
    return bool(abs(cell.scaled_positions(point) - 0.5).max() < 0.5 - 1e-6)


def random_frame(rng: np.random.Generator) -> Floats:
    return np.linalg.qr(rng.standard_normal((3, 3))).Q


class ClusterProblem:
    """n atoms under a pair potential. Each keeps its element, so to swap elements is to swap places."""

    is_compiled = has_pair_forces = True
    atoms: Atoms | None = None
    _walls: Cell | None = None
    """The user's cell, if it holds their atoms."""
    known: tuple[Minimum, ...] = ()
    """The minima of earlier runs."""

    def __init__(self, n: int, model: PairPotential, atoms: Atoms | None = None) -> None:
        self.n, self.atoms = n, atoms
        self.symbols = None if atoms is None else tuple(atoms.symbols)
        self.model = model
        """Proposes the moves. Under another potential, it is Lennard-Jones's with the same bond length."""
        self.is_constrained = bool(atoms and atoms.constraints)
        self.free = np.arange(n) if atoms is None else free_atoms(atoms)
        """The atoms that may move."""
        self.kinds: Ints = np.zeros(n, np.int64)
        """A number for each atom's element, as far as the potential tells them apart."""
        self.halt = new_flag()
        self.resolution = 1e-6 * model.epsilon
        self.searches_per_report = max(1, 100_000 // (n * n + 500))
        if atoms is not None and atoms.cell.rank == 3 and _holds(atoms.cell, atoms.positions):
            self._walls = atoms.cell

    @cached_property
    def potential(self) -> Any:
        """What gives the energies."""
        return self.model

    @cached_property
    def is_alloy(self) -> bool:
        """Whether there are unlike atoms to swap."""
        return bool(np.ptp(self.kinds[self.free]) if self.free.size else False)

    def sample(self, rng: np.random.Generator) -> Floats:
        return scatter(self.n, self.model.r0 * ball_radius(self.n), rng)

    def perturb(self, point: Floats, rng: np.random.Generator, size: float | None) -> Floats:
        """Move every coordinate by up to `size` bond lengths. In an alloy, half of the moves are swaps."""
        if self.is_alloy and rng.random() < 0.5:
            first = rng.choice(self.free)
            swapped, second = point.copy(), rng.choice(self.free[self.kinds[self.free] != self.kinds[first]])
            swapped[[first, second]] = point[[second, first]]
            return swapped
        return self.shake(point, rng, size or _SHAKE)

    def shake(self, point: Floats, rng: np.random.Generator, size: float) -> Floats:
        return point + self.model.r0 * size * rng.uniform(-1, 1, point.shape)

    def transmutations(self, point: Floats, rng: np.random.Generator) -> Floats:
        """Atom × element: a guess, in ε, at the change of energy if the atom were of that element.

        Here the guess is that some elements gain more than others from a well bound site.
        """
        site_energies = self.model.atom_energies(point) / self.model.epsilon
        return np.outer(site_energies, rng.normal(0, 0.3, self.kinds.max() + 1))

    def fingerprint(self, point: Floats, core: bool = False) -> Floats:
        return fingerprint(point, self.model, core)

    def outline(self, point: Floats) -> Floats:
        """Where the atoms lie about their centre, weighted by element. 1e-4 is a hundredth of a bond."""
        weights = 1.0 + self.kinds
        centred = (point - weights @ point / weights.sum()) / self.model.r0
        spread = (weights * centred.T) @ centred
        reaches = np.sqrt(abs((centred @ spread * centred).sum(axis=1)) / spread.trace())
        return 0.01 * reaches[np.lexsort((reaches, self.kinds))]

    def descend(self, point: Floats) -> Minimum:
        return self.advance(point, MAX_ITERATIONS)

    def advance(self, point: Floats, n_steps: int) -> Minimum:
        return self.relax(self._centred(point), TOLERANCE, n_steps)[0]

    def relax(self, point: Floats, tolerance: float, max_steps: int) -> tuple[Minimum, bool]:
        """Where L-BFGS ends, and whether the RMS gradient is within tolerance, in ε/r₀ and as it stands."""
        epsilon, r0 = self.model.epsilon, self.model.r0
        reduced = max(_ROUNDING, tolerance * min(1.0, r0 / epsilon))
        energy, rms, positions, n_evaluations = self._minimize(point, 0.0, reduced, max_steps)
        return Minimum(epsilon * energy, positions, n_evaluations), rms <= reduced

    def squeeze(self, point: Floats, pressure: float) -> Minimum:
        """The first phase of a two-phase relaxation: the energy plus pressure·Σ|x|²/N^⅔, loosely."""
        weight = pressure / self.n ** (2 / 3)
        enthalpy, _, positions, n_evaluations = self._minimize(point, weight, 0.05, MAX_ITERATIONS)
        return Minimum(enthalpy, positions, n_evaluations)

    def _minimize(
        self, point: Floats, pressure: float, tolerance: float, max_steps: int
    ) -> tuple[float, float, Floats, int]:
        return descend(point, self.model.r0, self.model.rho, pressure, tolerance, max_steps, self.halt)

    def _has_left_cell(self, point: Floats) -> bool:
        return self._walls is not None and not _holds(self._walls, point)

    def _centred(self, point: Floats) -> Floats:
        """In the middle of the user's cell, unless a constraint holds the cluster where it is."""
        if self._walls is None or self.is_constrained:
            return point
        shares = self._walls.scaled_positions(point)
        return point + (0.5 - (shares.min(axis=0) + shares.max(axis=0)) / 2) @ self._walls.array
