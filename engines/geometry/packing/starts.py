"""Starting points for n discs. Lengths are in diameters, and the plane is that of the complex numbers."""

import math
from itertools import count

import numpy as np
import shapely

from interplay.engines.core.arrays import Floats
from interplay.engines.geometry.packing.space import Space

ROW_HEIGHT = math.sqrt(3) / 2
_KISSING_NUMBER = 6


def as_points(plane: np.ndarray) -> Floats:
    return plane.view(float).reshape(-1, 2)


def as_plane(points: Floats) -> np.ndarray:
    return points.view(complex).ravel()


def scattered(space: Space, n: int, rng: np.random.Generator) -> Floats:
    return space.places[rng.integers(len(space.places), size=n)] + rng.normal(0, 0.02, (n, 2))


def symmetric(space: Space, n: int, rng: np.random.Generator) -> Floats:
    """A scatter that repeats under a rotation of the container, which its relaxation then keeps."""
    orders = [order for order in space.symmetries if n % order <= 1] or [1]
    order = orders[rng.integers(len(orders))]
    turns = np.exp(2j * np.pi * np.arange(order) / order)
    copies = np.outer(as_plane(scattered(space, n // order, rng)), turns)
    return np.r_[as_points(copies.ravel()), np.tile(space.core[0], (n % order, 1))]


def hexagonal(space: Space, n: int, rng: np.random.Generator) -> Floats:
    """The n sites of a honeycomb that lie deepest. It has a random origin, and mostly follows a side."""
    turn, low, high = _frame(space, rng, is_aligned=rng.random() < 0.7)
    for pitch in (0.98**k for k in count()):
        across = np.arange(low.real - 2 - rng.random(), high.real + 2, pitch / 2)
        up = np.arange(low.imag - 2 - rng.random(), high.imag + 2, pitch * ROW_HEIGHT)
        sites = _staggered(across, up, turn)
        depths = space.depths(sites)
        if (depths > space.clearance - 0.4).sum() >= n:
            break
    return sites[np.lexsort((abs(as_plane(sites)), -depths))[:n]] + rng.normal(0, 0.02, (n, 2))


def lined(space: Space, n: int, rng: np.random.Generator) -> Floats:
    """A honeycomb that suits the wall: inside a ring along the circle, or stretched from side to side."""
    if space.container.is_circle:
        extent = space.core[1]
        n_ring = n if n <= _KISSING_NUMBER else min(n, int(2 * np.pi * extent / rng.uniform(0.96, 1.0)))
        ring = as_points(extent * np.exp(2j * np.pi * np.arange(n_ring) / n_ring))
        return np.r_[ring, hexagonal(space, n, rng)[: n - n_ring]]
    turn, low, high = _frame(space, rng, is_aligned=True)
    up = np.linspace(low.imag, high.imag, max(1, round((high - low).imag / ROW_HEIGHT + rng.uniform(0, 2))))
    n_columns = max(2, int(1.4 * (high - low).real))
    while n_columns < 6 * (high - low).real + 6:
        sites = _staggered(np.linspace(low.real, high.real, n_columns), up, turn)
        sites = sites[space.depths(sites) > space.clearance - 0.25]
        if len(sites) >= n:
            return rng.permutation(sites)[:n] + rng.normal(0, 0.02, (n, 2))
        n_columns += max(1, int(n_columns * min(0.5, 1 - len(sites) / n) / 2))
    return hexagonal(space, n, rng)


def _frame(space: Space, rng: np.random.Generator, is_aligned: bool) -> tuple[complex, complex, complex]:
    """A turn of the plane, and two corners of the box that holds the centres when seen that way."""
    sides = space.container.sides
    side = rng.choice(sides, p=abs(sides) ** 2 / np.sum(abs(sides) ** 2))
    turn = side / abs(side) if is_aligned else np.exp(1j * rng.uniform(0, np.pi))
    corners = as_points(as_plane(shapely.get_coordinates(space.inset)) / turn)
    return turn, complex(*corners.min(axis=0)), complex(*corners.max(axis=0))


def _staggered(across: Floats, up: Floats, turn: complex) -> Floats:
    """The black squares of a chessboard."""
    rows, columns = np.nonzero(np.add.outer(range(len(up)), range(len(across))) % 2 == 0)
    return as_points(turn * (across[columns] + 1j * up[rows]))


STARTS = (lined, hexagonal, symmetric, scattered)
