"""Small sets of points in the plane, each made to show one thing."""

from collections.abc import Callable

import numpy as np

from interplay.engines.core.arrays import Floats

_N = 18
_FIRST = np.arange(2 * _N) < _N


def _clouds(center: tuple[float, float], spread: tuple[float, float], rng: np.random.Generator) -> Floats:
    """Two clouds on either side of the origin."""
    return np.outer(np.where(_FIRST, -1, 1), center) + rng.normal(size=(2 * _N, 2)).clip(-1.8, 1.8) * spread


def _crossing(rng: np.random.Generator) -> Floats:
    along = np.tile(np.linspace(-2.4, 2.4, _N), 2)
    return np.c_[along, np.where(_FIRST, 0.7, -0.7) * along] + rng.normal(0, 0.07, (2 * _N, 2))


def _ring(rng: np.random.Generator) -> Floats:
    angles = np.linspace(0, 4 * np.pi, 2 * _N, endpoint=False)
    radii = np.where(_FIRST, 0.6, 1.9) + rng.normal(0, 0.18, 2 * _N)
    return radii[:, None] * np.c_[np.cos(angles), np.sin(angles)]


def _stripes(rng: np.random.Generator) -> Floats:
    return np.c_[rng.uniform(-2.7, 2.7, 2 * _N), _clouds((0, 0.55), (0, 0.15), rng)[:, 1]]


EXAMPLES: dict[str, Callable[[np.random.Generator], Floats]] = {
    "apart": lambda rng: _clouds((1.4, 0.8), (0.6, 0.65), rng),
    "overlap": lambda rng: _clouds((0.85, 0.5), (0.9, 0.9), rng),
    "crossing": _crossing,
    "ring": _ring,
    "stripes": _stripes,
}


def example_points(name: str, seed: int = 0) -> Floats:
    """Rows of x₁, x₂ and the class, 0 or 1."""
    return np.c_[EXAMPLES[name](np.random.default_rng(seed)).round(2), ~_FIRST]
