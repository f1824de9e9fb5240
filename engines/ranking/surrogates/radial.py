"""The one form that every built-in surrogate takes: a weighted sum of radial functions, and a trend."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.polynomial.polynomial import polyval

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.compiled import kernel
from interplay.engines.core.lanes import WIDTH, load, padded, store

DEGREE = 4


@kernel
def _radial(points: Floats, centers: Floats, squared_sigma: float) -> Floats:
    size = points.shape[0] * centers.shape[1]
    flat = np.zeros(padded(size))
    values = flat[:size].reshape(points.shape[0], centers.shape[1])
    for row in range(points.shape[0]):
        for i in range(points.shape[1]):
            position = points[row, i]
            for k in range(centers.shape[1]):
                values[row, k] += (position - centers[i, k]) * (position - centers[i, k])
    for k in range(0, size, WIDTH):
        distances = load(flat, k)
        store(flat, k, 1 / np.sqrt(distances + squared_sigma) if squared_sigma > 0 else np.exp(0 - distances))
    return values


def radial_basis(points: Floats, centers: Floats, sigma: float | None = None) -> Floats:
    """φ(‖x − v‖²) for every point x and centre v."""
    return _radial(np.ascontiguousarray(points), np.ascontiguousarray(centers.T), float(sigma or 0) ** 2)


def polynomials(trend: Floats, points: Floats) -> Floats:
    """What each coordinate of each point adds to the trend."""
    return points * polyval(points, trend.T, tensor=False)


@dataclass(frozen=True, eq=False)
class RadialSurrogate:
    """F(x) = bias + Σₖ weightsₖ φ(tₖ), where tₖ = Σᵢ (scalesᵢ (xᵢ − centersₖᵢ))².

    φ(t) is exp(−t), or the inverse multiquadric (t + σ²)^−½ of (3.13) where `sigma` is given.
    x holds the table's `columns` only, each scaled to [0, 1]. A `trend` adds Σᵢⱼ trendᵢⱼ xᵢʲ, for j from 1.
    """

    columns: Ints
    centers: Floats
    scales: Floats
    weights: Floats
    bias: Any = 0.0
    sigma: float | None = None
    trend: Floats | None = None

    def predict(self, points: Floats) -> Floats:
        basis = radial_basis(points * self.scales, self.centers * self.scales, self.sigma)
        trend = 0 if self.trend is None else polynomials(self.trend, points).sum(axis=1)
        return self.bias + basis @ self.weights + trend

    def of_class(self, output: int) -> Self:
        return replace(self, weights=self.weights[:, output], bias=self.bias[output])

    def in_units_of(self, unit: float) -> Self:
        trend = None if self.trend is None else self.trend / unit
        return replace(self, weights=self.weights / unit, bias=self.bias / unit, trend=trend)

    def miss(self, origins: Floats, ends: Floats, targets: Floats) -> Floats:
        """|F(x*) − y^q|, which (3.9) compares with ε."""
        return np.abs(self.predict(ends) - targets)
