"""A cluster under a many-body potential."""

import math
from copy import copy
from typing import Any, Self

import numpy as np
from ase import Atoms

from interplay.engines.core.arrays import Floats
from interplay.engines.geometry.clusters.embedding import descend, vibrate
from interplay.engines.geometry.clusters.energy import MAX_ITERATIONS
from interplay.engines.geometry.clusters.metals import MetalPotential
from interplay.engines.geometry.clusters.neighbours import pairs_within
from interplay.engines.geometry.clusters.potentials import LennardJones
from interplay.engines.geometry.clusters.problem import ClusterProblem
from interplay.engines.geometry.search.problem import Minimum

_REACH = 1.8  # bond lengths; of the pairs that a guess at a swap counts
_ROUGH_TOLERANCE, _ROUGH_RESOLUTION = 6e-3, 1e-3  # an RMS gradient, and the error of energy that it leaves


def _with_more_work(minimum: Minimum, n_evaluations: int) -> Minimum:
    return Minimum(minimum.value, minimum.point, minimum.n_evaluations + n_evaluations)


class MetalProblem(ClusterProblem):
    def __init__(self, n: int, potential: MetalPotential, atoms: Atoms | None = None) -> None:
        self._tables = tables = potential.tables(n, None if atoms is None else atoms.symbols)
        super().__init__(n, LennardJones(epsilon=tables.epsilon, r0=tables.r0), atoms)
        self.potential, self.kinds = potential, tables.kinds
        self.resolution = 1e-6 * potential.parameters.get("epsilon", 1)
        self.searches_per_report = max(1, self.searches_per_report // 2)
        self._ceiling = math.inf

    def below(self, ceiling: float) -> Self:
        """A copy that leaves a relaxation unfinished once it is clear that it will end above the ceiling."""
        screened = copy(self)
        screened._ceiling, screened.resolution = ceiling, _ROUGH_RESOLUTION * self.model.epsilon
        return screened

    def descend(self, point: Floats) -> Minimum:
        if self._ceiling == math.inf:
            return super().descend(point)
        energy, _, positions, spent = self._minimize(point, 0.0, _ROUGH_TOLERANCE, MAX_ITERATIONS)
        rough = Minimum(self.model.epsilon * energy, positions, spent)
        if rough.value > self._ceiling + self.resolution:
            return rough
        return _with_more_work(super().descend(positions), spent)

    def _minimize(
        self, point: Floats, pressure: float, tolerance: float, max_steps: int
    ) -> tuple[float, float, Floats, int]:
        return descend(point, *self._tables[:4], pressure, tolerance, max_steps, self.halt)

    def heat(self, point: Floats, temperatures: Floats, rng: np.random.Generator) -> Minimum:
        """Molecular dynamics, one step at each temperature, and then a relaxation. Temperatures are in ε."""
        moved = vibrate(point, *self._tables[:4], rng.standard_normal(point.shape), temperatures, self.halt)
        return _with_more_work(self.descend(moved), len(temperatures))

    def transmutations(self, point: Floats, rng: np.random.Generator) -> Floats:
        """From the site energies of the atom and its neighbours, whose bonds give way by a random share."""
        r0, kinds, table, _, _, lengths = self._tables
        pairs = pairs_within(point, _REACH * r0)
        atom, other = np.vstack([pairs, pairs[:, ::-1]]).T
        distances = np.linalg.norm(point[atom] - point[other], axis=1) / r0
        distances = distances + rng.uniform(0, 0.6) * (
            lengths[:, kinds[other]] - lengths[kinds[atom], kinds[other]]
        )
        a, b, c, d = table[:, :, other].swapaxes(0, 1)
        repulsions, densities = np.exp(a - b * distances), np.exp(c - d * distances)
        present = densities[kinds[atom], np.arange(len(atom))]
        others_rest = abs(np.bincount(atom, present, self.n)[other] - present)
        shares = 2 * repulsions - np.sqrt(others_rest + densities)
        energies = [
            np.bincount(atom, share, self.n) - np.sqrt(np.bincount(atom, density, self.n))
            for share, density in zip(shares, densities, strict=True)
        ]
        return np.transpose(energies)


def compiled_problem(n: int, potential: Any, atoms: Atoms | None) -> ClusterProblem:
    return (MetalProblem if isinstance(potential, MetalPotential) else ClusterProblem)(n, potential, atoms)
