"""The state of a solver, with the evidence of how near it is to the optimum."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from interplay.engines.core.arrays import Bools, Floats, Ints
from interplay.engines.core.runs import Snapshot
from interplay.engines.svm.solvers.kernels import Expansion, Rows


class Residuals(NamedTuple):
    """The largest violation of each KKT condition. At an optimum all are 0."""

    stationarity: float
    feasibility: float
    nonnegativity: float
    complementarity: float


def hinge_residuals(stationarity: float, multipliers: Floats, margins: Floats, cost: float) -> Residuals:
    """For the constraints margin + ξ ≥ 1 and ξ ≥ 0, with the least slacks ξ; an infinite cost allows none."""
    slacks = np.maximum(1 - margins, 0)
    if np.isinf(cost):
        infeasibility, products = slacks.max(), np.abs(multipliers * (margins - 1))
    else:
        infeasibility = 0.0
        products = multipliers * np.maximum(margins - 1, 0) + (cost - multipliers) * slacks
    outside = max(0.0, -multipliers.min(), (multipliers - cost).max())
    return Residuals(stationarity, infeasibility, outside, products.max())


@dataclass(frozen=True, eq=False)
class Iterate:
    """One plane's problem at one moment. The arrays have an entry for each row that constrains the plane."""

    step: str
    iteration: int
    weights: Floats
    """(w, b) on the features; on a Gram matrix, a coefficient for each row, and b."""
    norm: float
    """‖w‖."""
    multipliers: Floats
    slacks: Floats
    primal: float
    dual: float
    residuals: Residuals
    step_length: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class LectureSnapshot(Snapshot):
    """The planes between two classes: one that separates them, or one for each."""

    pair: tuple[int, int]
    """Positions in `classes_`."""
    iterates: tuple[Iterate, ...]
    moved: int
    """The plane that the step changed."""
    planes: Expansion
    """w·x + b of each plane."""

    @property
    def norms(self) -> Floats:
        return np.array([iterate.norm for iterate in self.iterates])

    @property
    def primal(self) -> float:
        return sum(iterate.primal for iterate in self.iterates)

    @property
    def dual(self) -> float:
        return sum(iterate.dual for iterate in self.iterates)

    @property
    def is_optimal(self) -> bool:
        return abs(self.primal - self.dual) <= 1e-3 * self.primal + 1e-9

    @property
    def has_margins(self) -> bool:
        """Whether rows constrain the planes one by one, as they do in all but the proximal SVM."""
        return self.iterates[0].step != "eigenvector"

    def decision(self, X: Rows) -> Floats:
        """Positive for the second class: on its side of the one plane, or nearer to its own plane."""
        return self.decide(self.planes(X))

    def decide(self, values: Floats) -> Floats:
        """`decision`, from the planes' values."""
        return values if values.ndim == 1 else np.abs(values) @ ([1, -1] / np.maximum(self.norms, 1e-100))

    def per_row(self, sides: Ints) -> tuple[Floats, Floats]:
        """The multipliers and slacks of the training rows; `sides` is 0 for the first class, else 1."""
        # The second twin plane is the one that the first class constrains.
        pairs = np.hstack([(iterate.multipliers, iterate.slacks) for iterate in reversed(self.iterates)])
        multipliers, slacks = pairs[:, np.argsort(np.argsort(sides, kind="stable"))]
        return multipliers, slacks

    def support(self, sides: Ints) -> Bools:
        """The rows whose multiplier is above 0, give or take what an interior point leaves."""
        multipliers, _ = self.per_row(sides)
        return multipliers > 1e-4 * multipliers.max()
