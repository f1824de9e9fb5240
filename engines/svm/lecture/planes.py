"""Three ways to lay a plane near one class and away from the other.

H = [A e] holds the plane's own rows and G = [B e] the others, so that u = (w, b) gives Hu and Gu.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from scipy.linalg import eigh, lapack

from interplay.engines.core.arrays import Bools, Floats
from interplay.engines.core.errors import InputError
from interplay.engines.svm.lecture.snapshots import Iterate, Residuals, hinge_residuals

_MAX_ITERATIONS = 500
_SHRINK = 0.5  # δ of the Armijo rule, whose s is 1
_SUFFICIENT = 0.25  # its μ


@dataclass(frozen=True, eq=False)
class PlaneProblem:
    scatter: Floats
    """S = HᵀH plus the ridge on w: uᵀSu measures how far the plane is from its own class."""
    others: Floats
    """G."""
    others_scatter: Floats
    """GᵀG."""


def _solver(matrix: Floats) -> Callable[[Floats], Floats]:
    # On a small table, scipy.linalg.cho_solve spends longer on its arguments than a Newton step takes.
    factor, failed = lapack.dpotrf(matrix)
    if failed:
        raise InputError("The columns depend on each other too closely for this ridge. Use a larger one.")
    return lambda right: lapack.dpotrs(factor, right)[0]


def _norm(u: Floats) -> float:
    return math.sqrt(u[:-1] @ u[:-1])


def proximal_plane(problem: PlaneProblem) -> Iterator[Iterate]:
    """Minimise uᵀSu / ‖Gu‖², or uᵀSu subject to ‖Gu‖² = 1, whose multiplier λ is the eigenvalue."""
    near, far = problem.scatter, problem.others_scatter
    # GᵀG may be singular and S is not, so ask for the largest eigenvalue of the inverted ratio.
    (inverse,), vectors = eigh(far, near, subset_by_index=[len(near) - 1] * 2)
    u = vectors[:, 0] / np.sqrt(inverse)
    residuals = Residuals(np.abs(near @ u - far @ u / inverse).max(), abs(u @ far @ u - 1), 0.0, 0.0)
    none = np.zeros(len(problem.others))
    yield Iterate("eigenvector", 0, u, _norm(u), none, none, u @ near @ u, 1 / inverse, residuals)


def twin_plane(problem: PlaneProblem, cost: float) -> Iterator[Iterate]:
    """Minimise ½uᵀSu + c·Σq subject to −Gu + q ≥ e and q ≥ 0, by an interior-point method on the dual.

    The dual is to maximise Σα − ½αᵀGS⁻¹Gᵀα over 0 ≤ α ≤ c, and then u = −S⁻¹Gᵀα.
    """
    near, G = problem.scatter, problem.others
    solve_near = _solver(near)
    # α and c − α, and their multipliers: each row's room beyond the margin, and its slack q.
    bounded: Floats = np.outer([min(cost / 2, 1), cost - min(cost / 2, 1)], np.ones(len(G)))
    prices, length = np.ones_like(bounded), None
    for iteration in count():
        alpha = bounded[0]
        u = -solve_near(alpha @ G)
        margins, energy = -(G @ u), u @ near @ u / 2
        slacks = np.maximum(1 - margins, 0)
        primal, dual = energy + cost * slacks.sum(), alpha.sum() - energy
        residuals = hinge_residuals(np.abs(near @ u + alpha @ G).max(), alpha, margins, cost)
        step = "interior" if iteration else "start"
        yield Iterate(step, iteration, u, _norm(u), alpha, slacks, primal, dual, residuals, length)
        # Past the second test, rounding alone keeps the gap open.
        if (
            min(primal - dual, 100 * np.vdot(bounded, prices)) <= 1e-7 * primal
            or iteration == _MAX_ITERATIONS
        ):
            return
        bounded, prices, length = _mehrotra_step(problem, margins, bounded, prices)


def _mehrotra_step(
    problem: PlaneProblem, margins: Floats, bounded: Floats, prices: Floats
) -> tuple[Floats, Floats, float]:
    G, spread = problem.others, 1 / (prices / bounded).sum(axis=0)
    weighted = G * np.sqrt(spread)[:, None]
    solve = _solver(problem.scatter + weighted.T @ weighted)  # by Woodbury, of the size of u and not of α

    def toward(products: Floats) -> tuple[Floats, Floats, float]:
        """Newton's step toward bounded·prices = products, and the share of it that keeps both positive."""
        pulls = products / bounded
        scaled = spread * (1 - margins + pulls[0] - pulls[1])
        move = np.outer([1, -1], scaled - spread * (G @ solve(scaled @ G)))
        repricing = pulls - prices * (1 + move / bounded)
        return (
            move,
            repricing,
            1 / max(1.0, -(move / bounded).min() / 0.99, -(repricing / prices).min() / 0.99),
        )

    move, repricing, length = toward(np.zeros_like(prices))
    mean = (bounded * prices).mean()
    centring = (((bounded + length * move) * (prices + length * repricing)).mean() / mean) ** 3
    move, repricing, length = toward(centring * mean - length * move * repricing)
    return bounded + length * move, prices + length * repricing, length


def newton_plane(problem: PlaneProblem, cost: float) -> Iterator[Iterate]:
    """Minimise g(u) = uᵀSu + c‖(e + Gu)₊‖² by the generalised Newton method with the Armijo rule."""
    near, G = problem.scatter, problem.others
    solve_near = _solver(near)

    def evaluate(iteration: int, u: Floats, values: Floats, length: float | None) -> tuple[Iterate, Floats]:
        """The state at u, where Gu is `values`, and ∇g."""
        slacks = np.maximum(1 + values, 0)
        alpha, pull, penalty = 2 * cost * slacks, near @ u, cost * (slacks @ slacks)
        push = alpha @ G
        gradient = 2 * pull + push
        primal, dual = u @ pull + penalty, alpha.sum() - push @ solve_near(push) / 4 - penalty
        residuals = Residuals(np.abs(gradient).max(), 0.0, 0.0, 0.0)  # the last three hold by the choice of α
        step = "move" if iteration else "start"
        return Iterate(step, iteration, u, _norm(u), alpha, slacks, primal, dual, residuals, length), gradient

    values, active, active_scatter = np.zeros(len(G)), np.ones(len(G), dtype=bool), problem.others_scatter
    state, gradient = evaluate(0, np.zeros(len(near)), values, None)
    yield state
    for iteration in range(1, _MAX_ITERATIONS + 1):
        direction = _solver(near + cost * active_scatter)(gradient) / -2
        promise = -gradient @ direction
        if promise <= 1e-12 * state.primal:
            return
        change, length = G @ direction, 1.0
        while True:
            u, moved = state.weights + length * direction, values + length * change
            trial, gradient = evaluate(iteration, u, moved, length)
            if state.primal - trial.primal >= length * _SUFFICIENT * promise:
                break
            if length < 1e-12:
                return
            yield replace(trial, step="shrink")
            length *= _SHRINK
        yield (state := trial)
        values, before, active = moved, active, state.slacks > 0
        if length == 1 and np.array_equal(active, before):  # g was one quadratic all along the step
            return
        active_scatter = _rescatter(G, active_scatter, before, active)


def _rescatter(G: Floats, scatter: Floats, before: Bools, now: Bools) -> Floats:
    """GᵀG over the rows that have slack now. Near the optimum few rows change, and only those are read."""
    changed = (before != now).nonzero()[0]
    if 2 * len(changed) >= np.count_nonzero(now):
        rows = G[now]
        return rows.T @ rows
    rows = G[changed]
    return scatter + (rows.T * np.where(now[changed], 1.0, -1.0)) @ rows
