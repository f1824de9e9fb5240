"""The KKT conditions where they can be seen: the point of a plane region that is nearest to a target."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls

from interplay.engines.core.arrays import Bools, Floats
from interplay.engines.svm.lecture.snapshots import Residuals

_ZERO = 1e-6


@dataclass(frozen=True, eq=False)
class Region:
    """Where every gᵢ(x) = ½·bendᵢ‖x‖² + slopeᵢ·x + offsetᵢ is at most 0, bounded by lines and circles."""

    bends: Floats
    slopes: Floats
    offsets: Floats

    def values(self, x: Floats) -> Floats:
        """g of one point, or of an array of points along its last axis."""
        return (x**2).sum(axis=-1, keepdims=True) * self.bends / 2 + x @ self.slopes.T + self.offsets

    def gradients(self, x: Floats) -> Floats:
        return np.outer(self.bends, x) + self.slopes


REGIONS = {
    # The disc of radius 1.5, cut by x₁ + x₂ ≤ 1.5 and by x₂ ≥ −0.9.
    "convex": Region(
        np.array([2 / 3, 0, 0]), np.array([[0, 0], [0.7, 0.7], [0, -1]]), np.array([-0.75, -1.05, -0.9])
    ),
    # Outside the unit disc, and above x₂ = −1.5.
    "hole": Region(np.array([-1.0, 0]), np.array([[0, 0], [0, -1.0]]), np.array([0.5, -1.5])),
}


@dataclass(frozen=True, eq=False)
class KKTCheck:
    point: Floats
    descent: Floats
    """−∇f."""
    gradients: Floats
    """∇gᵢ, a row for each constraint."""
    active: Bools
    multipliers: Floats
    """The μ ≥ 0, on the active constraints, that bring ∇f + Σμᵢ∇gᵢ nearest to 0."""
    residuals: Residuals
    is_minimum: bool
    """A local one: KKT holds, and the Lagrangian curves upward along the boundary."""

    @property
    def holds(self) -> bool:
        return max(self.residuals) < _ZERO


def check_kkt(region: Region, target: ArrayLike, point: ArrayLike) -> KKTCheck:
    """Test a point for the problem of minimising f(x) = ½‖x − target‖² over the region."""
    x = np.asarray(point, dtype=float)
    values, gradients, descent = region.values(x), region.gradients(x), np.asarray(target) - x
    active = np.abs(values) < _ZERO
    multipliers, leftover = nnls(gradients.T * active, descent)
    residuals = Residuals(leftover, max(values.max(), 0.0), 0.0, np.abs(multipliers * values).max())
    curves_upward = bool(np.count_nonzero(multipliers) > 1 or 1 + multipliers @ region.bends > 0)
    return KKTCheck(
        x, descent, gradients, active, multipliers, residuals, max(residuals) < _ZERO and curves_upward
    )


def snap(region: Region, target: ArrayLike, point: ArrayLike, reach: float) -> Floats:
    """Move a point onto the boundaries within reach, and on to a stationary point: no hand is that exact."""
    x, target = np.asarray(point, dtype=float), np.asarray(target, dtype=float)
    near = np.abs(region.values(x)) < reach * np.linalg.norm(region.gradients(x), axis=1)
    for _ in range(6):
        x = x - np.linalg.pinv(region.gradients(x)[near]) @ region.values(x)[near]
    stationary = target if not near.any() else x
    if near.sum() == 1:
        (bend,), (slope,), (normal,) = region.bends[near], region.slopes[near], region.gradients(x)[near]
        if not bend:
            stationary = target - normal * (normal @ (target - x)) / (normal @ normal)
        elif (away := target + slope / bend).any():  # on the line through the circle's centre and the target
            radial = x + slope / bend
            stationary = (
                x - radial + away * np.sign(away @ radial) * np.linalg.norm(radial) / np.linalg.norm(away)
            )
    return stationary if np.linalg.norm(stationary - x) < reach else x
