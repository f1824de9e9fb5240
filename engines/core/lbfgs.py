"""One compiled L-BFGS for every objective.

Numba does not cache a kernel that takes a function. So an objective is a named tuple of its data,
`@objective(ThatTuple)` says which kernel evaluates it, and `minimize` is compiled once for each tuple type.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from interplay.engines.core.arrays import Floats
from interplay.engines.core.compiled import F, dot, kernel

_MEMORY = 6
_ARMIJO = 1e-4
_ROUNDING = 1e-13
_MAX_BACKTRACKS = 20


def evaluate(problem: Any, x: Floats, gradient: Floats) -> float:
    """In compiled code: return the objective at x and write its gradient."""
    raise TypeError("evaluate() can be called from kernels only")


def objective(problem_type: type) -> Callable[[F], F]:
    """Register a kernel `(problem, x, gradient) -> value` as the objective of a named tuple type."""

    def register(function: F) -> F:
        @overload(evaluate, strict=False)
        def _select(problem: Any, x: Any, gradient: Any) -> Any:
            if getattr(problem, "instance_class", None) is problem_type:
                return lambda problem, x, gradient: function(problem, x, gradient)
            return None

        return function

    return register


@kernel
def _two_loop(
    gradient: Floats, moves: Floats, changes: Floats, curvatures: Floats, n_pairs: int, scale: float,
    weights: Floats, direction: Floats,
) -> None:  # fmt: skip
    """Write the quasi-Newton direction −H·gradient."""
    size = gradient.size
    oldest = max(0, n_pairs - _MEMORY)
    for i in range(size):
        direction[i] = -gradient[i]
    for pair in range(n_pairs - 1, oldest - 1, -1):
        slot = pair % _MEMORY
        weight = dot(moves[slot], direction) / curvatures[slot]
        weights[slot] = weight
        for i in range(size):
            direction[i] -= weight * changes[slot, i]
    for i in range(size):
        direction[i] *= scale
    for pair in range(oldest, n_pairs):
        slot = pair % _MEMORY
        weight = weights[slot] - dot(changes[slot], direction) / curvatures[slot]
        for i in range(size):
            direction[i] += weight * moves[slot, i]


@kernel
def minimize(
    problem: Any, x: Floats, tolerance: float, max_step: float, max_iterations: int
) -> tuple[float, float, int]:
    """Move the flat vector x, in place, until the RMS gradient is at most `tolerance`.

    No step is longer than `max_step`. Returns the value, the RMS gradient and the number of evaluations.
    """
    size = x.size
    moves, changes = np.empty((_MEMORY, size)), np.empty((_MEMORY, size))
    curvatures, weights = np.empty(_MEMORY), np.empty(_MEMORY)
    gradient, direction = np.empty(size), np.empty(size)
    trial, trial_gradient = np.empty(size), np.empty(size)
    value = evaluate(problem, x, gradient)
    n_evaluations, n_pairs, scale = 1, 0, 1.0
    for _ in range(max_iterations):
        if not dot(gradient, gradient) > tolerance * tolerance * size:
            break
        _two_loop(gradient, moves, changes, curvatures, n_pairs, scale, weights, direction)
        slope = dot(gradient, direction)
        length = min(1.0, max_step / np.sqrt(dot(direction, direction)))
        accepted, trial_value = False, value
        for _ in range(_MAX_BACKTRACKS):
            for i in range(size):
                trial[i] = x[i] + length * direction[i]
            trial_value = evaluate(problem, trial, trial_gradient)
            n_evaluations += 1
            accepted = trial_value <= value + _ARMIJO * length * slope + _ROUNDING * abs(value)
            if accepted:
                break
            length *= 0.3
        if not accepted:
            if n_pairs == 0:
                break
            n_pairs = 0
            continue
        curvature = length * (dot(trial_gradient, direction) - slope)
        if curvature > 0:
            slot = n_pairs % _MEMORY
            for i in range(size):
                moves[slot, i] = length * direction[i]
                changes[slot, i] = trial_gradient[i] - gradient[i]
            curvatures[slot] = curvature
            scale = curvature / dot(changes[slot], changes[slot])
            n_pairs += 1
        else:  # a concave stretch: lengthen the steps until it ends
            n_pairs, scale = 0, 2 * scale
        for i in range(size):
            x[i], gradient[i] = trial[i], trial_gradient[i]
        value = trial_value
    return value, np.sqrt(dot(gradient, gradient) / size), n_evaluations
