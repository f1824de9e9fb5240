"""A function in a box, as the search methods see it."""

import math
from collections.abc import Callable

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.geometry.search.problem import Minimum, new_flag
from interplay.engines.geometry.search.scipy_descent import lbfgsb

_MAX_STEPS = 15_000
_SIDE = 10.0  # L-BFGS-B's first step and finite differences are absolute, so it sees every box at this size
N_PROBES = 4


class BoxProblem:
    searches_per_report = 1

    def __init__(
        self, function: Callable[[Floats], float], gradient: Callable[[Floats], Floats] | None, bounds: Floats
    ) -> None:
        self._function, self._gradient, self.halt = function, gradient, new_flag()
        self._lower, self._upper = bounds.T
        self._sides = self._upper - self._lower
        rng = np.random.default_rng(0)
        variation = np.ptp([self._value(self.sample(rng)) for _ in range(N_PROBES)])
        self._unit = min(1.0, float(variation)) or 1.0  # or a function with tiny values would seem flat
        self.resolution = 1e-8 * self._unit

    def sample(self, rng: np.random.Generator) -> Floats:
        return rng.uniform(self._lower, self._upper)

    def perturb(self, point: Floats, rng: np.random.Generator, size: float | None) -> Floats:
        """`size` is a share of each side of the box."""
        reach = (size or 0.1) * self._sides
        return np.clip(point + rng.uniform(-reach, reach), self._lower, self._upper)

    def fingerprint(self, point: Floats) -> Floats:
        return (point - self._lower) / self._sides

    def descend(self, point: Floats) -> Minimum:
        return self.advance(point, _MAX_STEPS)

    def advance(self, point: Floats, n_steps: int) -> Minimum:
        if n_steps == 0:
            return Minimum(self._value(point), point, 1)
        gradient, stretch = self._gradient, self._sides / _SIDE
        end = lbfgsb(
            lambda scaled: self._value(self._unscaled(scaled)) / self._unit,
            _SIDE * self.fingerprint(point),
            self.halt,
            jac=gradient and (lambda scaled: stretch * gradient(self._unscaled(scaled)) / self._unit),
            bounds=[(0, _SIDE)] * len(point),
            options={"maxiter": n_steps, "ftol": 1e-14, "gtol": 1e-8},
        )
        return Minimum(float(end.fun) * self._unit, self._unscaled(end.x), end.nfev)

    def _unscaled(self, scaled: Floats) -> Floats:
        return np.minimum(self._lower + scaled / _SIDE * self._sides, self._upper)

    def _value(self, point: Floats) -> float:
        value = np.asarray(self._function(point), dtype=float)
        if value.size != 1 or not math.isfinite(value.item()):
            raise InputError(f"The function must give one finite number, not {value} at {point.tolist()}.")
        return value.item()
