"""A cluster as the search methods see it."""

from collections.abc import Sequence

import numpy as np

from interplay.engines.core.arrays import Floats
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


class ClusterProblem:
    """n atoms under a pair potential."""

    has_pair_forces = True

    def __init__(self, n: int, model: PairPotential, symbols: Sequence[str] | None = None) -> None:
        self.n, self.model, self.symbols = n, model, symbols
        self.halt = new_flag()
        self.resolution = 1e-6 * model.epsilon
        self.searches_per_report = max(1, 100_000 // (n * n + 500))

    def sample(self, rng: np.random.Generator) -> Floats:
        return scatter(self.n, self.model.r0 * ball_radius(self.n), rng)

    def perturb(self, point: Floats, rng: np.random.Generator, size: float | None) -> Floats:
        """Move every coordinate by up to `size` bond lengths."""
        return point + self.model.r0 * (size or _SHAKE) * rng.uniform(-1, 1, point.shape)

    def fingerprint(self, point: Floats, core: bool = False) -> Floats:
        return fingerprint(point, self.model, core)

    def descend(self, point: Floats) -> Minimum:
        return self.advance(point, MAX_ITERATIONS)

    def advance(self, point: Floats, n_steps: int) -> Minimum:
        return self.relax(point, TOLERANCE, n_steps)[0]

    def relax(self, point: Floats, tolerance: float, max_steps: int) -> tuple[Minimum, bool]:
        """Where L-BFGS ends, and whether the RMS gradient is within tolerance, in ε/r₀ and as it stands."""
        epsilon, r0 = self.model.epsilon, self.model.r0
        reduced = max(_ROUNDING, tolerance * min(1.0, r0 / epsilon))
        energy, rms, positions, n_evaluations = descend(
            point, r0, self.model.rho, 0.0, reduced, max_steps, self.halt
        )
        return Minimum(epsilon * energy, positions, n_evaluations), rms <= reduced

    def squeeze(self, point: Floats, pressure: float) -> Minimum:
        """The first phase of a two-phase relaxation: the pair energy plus pressure·Σ|x|²/N^⅔, loosely."""
        weight = pressure / self.n ** (2 / 3)
        enthalpy, _, positions, n_evaluations = descend(
            point, self.model.r0, self.model.rho, weight, 0.05, MAX_ITERATIONS, self.halt
        )
        return Minimum(enthalpy, positions, n_evaluations)
