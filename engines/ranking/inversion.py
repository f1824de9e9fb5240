"""Problem (3.8) for a block of pairs, what a solver of it must do, and the sets X̄ and X̂ of its minima."""

from dataclasses import dataclass, fields, replace
from typing import Any, Protocol, Self

import numpy as np

from interplay.engines.core.arrays import Bools, Floats, Ints

PENALTY = 1e6
"""C in (3.8). At 1e3 most minima miss their target by more than ε."""
CHANGED = 1e-4
"""The share of its range by which a feature must move to count: interior-point solvers move all a little."""
_SAME_MINIMUM = 0.02


class Surrogate(Protocol):
    """A regression model F of some of the table's `columns`, which are in ascending order."""

    @property
    def columns(self) -> Ints: ...

    def predict(self, points: Floats) -> Floats: ...

    def of_class(self, output: int) -> Self:
        """Where F has an output for each class, one of them. Only such an F is inverted."""

    def in_units_of(self, unit: float) -> Self: ...

    def miss(self, origins: Floats, ends: Floats, targets: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Pairs:
    """The data of (3.8), one row a pair, in the surrogate's columns and units.

    Minimise Σᵢ 1 − exp(−α |xᵢ − originᵢ| / widthᵢ) + ½ C (F(x) − target)² over lower ≤ x ≤ upper.
    A feature whose two bounds are equal is held at its origin.
    """

    rows: Ints
    origins: Floats
    targets: Floats
    lower: Floats
    upper: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    @property
    def widths(self) -> Floats:
        """upper − lower, or 1 for a feature that is held. They are all 1 in the thesis."""
        return np.where(self.upper > self.lower, self.upper - self.lower, 1.0)

    def moves(self, ends: Floats) -> Floats:
        """z in (3.8), for points of shape (pairs, starts, features)."""
        return np.abs(ends - self.origins[:, None]) / self.widths[:, None]


class Solver(Protocol):
    """A local solver of (3.8). It can be pickled, and several threads may call it at once."""

    def block_size(self, surrogate: Any) -> int:
        """How many pairs to give it at a time: a run reports, and can be stopped, between blocks."""

    def solve(self, surrogate: Any, pairs: Pairs, starts: Floats, alpha: float) -> Floats:
        """The point reached from each start; both are (pairs, starts, features)."""


def step_cost(moves: Floats, alpha: float) -> Floats:
    """1 − e^(−αt), the concave stand-in (3.7) for "this feature has changed"."""
    return -np.expm1(-alpha * moves)


def draw_starts(pairs: Pairs, n_starts: int, rng: np.random.Generator) -> Floats:
    """The origin itself, then copies of it with about two of the free features drawn anew."""
    # One draw, pair after pair, so that the starts do not depend on the size of a block.
    free = pairs.upper > pairs.lower
    pair, feature = np.nonzero(free)
    chance, position = rng.random((len(pair), n_starts - 1, 2)).T
    origins, lower, upper = pairs.origins[free], pairs.lower[free], pairs.upper[free]
    redrawn = chance * (free.sum(axis=1)[pair] + 1) < 2
    starts = np.repeat(pairs.origins[:, None], n_starts, axis=1)
    starts[pair, 1:, feature] = np.where(redrawn, lower + position * (upper - lower), origins).T
    return starts


@dataclass(frozen=True, eq=False)
class Solved:
    """A block of pairs with the minima found for them, (pairs, starts, features)."""

    pairs: Pairs
    ends: Floats
    changed: Bools
    """The features that each minimum of X̂ (3.10) has changed. Other minima have none marked."""
    feasible: Bools
    """For each pair, whether X̄ (3.9) has a member."""


@dataclass(frozen=True)
class Inverter:
    """All that a worker needs to solve blocks of pairs."""

    surrogate: Surrogate
    solver: Solver
    alpha: float
    epsilon: float

    def minima(self, pairs: Pairs, starts: Floats) -> Floats:
        """Aiming half of ε short is still quasi-feasible, and lets a wide tolerance spare a feature."""
        gaps, slack = pairs.targets - self.surrogate.predict(pairs.origins), self.epsilon / 2
        aimed = replace(pairs, targets=pairs.targets - np.clip(gaps, -slack, slack))
        return self.solver.solve(self.surrogate, aimed, starts, self.alpha)

    def misses(self, pairs: Pairs, ends: Floats) -> Floats:
        """(pairs, starts): by how much each minimum misses its target."""
        origins, targets = (np.repeat(each, ends.shape[1], axis=0) for each in (pairs.origins, pairs.targets))
        return self.surrogate.miss(origins, ends.reshape(origins.shape), targets).reshape(len(pairs), -1)


def sparsest_changes(pairs: Pairs, ends: Floats, quasi_feasible: Bools) -> Bools:
    """(pairs, starts, features): the changes made by the quasi-feasible minima that change the fewest."""
    free = np.flatnonzero((pairs.upper > pairs.lower).any(axis=0))
    # As (features, starts, pairs), since NumPy is slow along a short last axis.
    moves = ((ends[:, :, free] - pairs.origins[:, None, free]) / pairs.widths[:, None, free]).T.copy()
    moved, changed = np.abs(moves) > CHANGED, np.zeros(ends.shape, bool)
    zero_norms = np.where(quasi_feasible.T, moved.sum(axis=0), np.inf)
    sparsest = quasi_feasible.T & (zero_norms == zero_norms.min(axis=0))
    for start in range(1, len(sparsest)):  # X̂ is a set: a minimum counts once, however many starts find it
        same = (np.abs(moves[:, :start] - moves[:, start, None]) < _SAME_MINIMUM).all(axis=0)
        sparsest[start] &= ~(same & sparsest[:start]).any(axis=0)
    changed[:, :, free] = (moved & sparsest).T
    return changed
