"""Starting points and moves for the threshold search. Lengths are in diameters."""

import math

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.compiled import kernel
from interplay.engines.geometry.packing.links import Region, clearance

_ROW_HEIGHT = math.sqrt(3) / 2
_KISSING_NUMBER = 6


def _points(plane: np.ndarray) -> Floats:
    return plane.view(float).reshape(-1, 2)


def _plane(points: Floats) -> np.ndarray:
    return points.view(complex).ravel()


def _ring(region: Region, n: int) -> Floats:
    return _points(region.extent * np.exp(2j * np.pi * np.arange(n) / n))


def scattered(region: Region, n: int, rng: np.random.Generator) -> Floats:
    if region.is_square:
        return rng.uniform(-region.extent, region.extent, (n, 2))
    return _points(region.extent * np.sqrt(rng.random(n)) * np.exp(2j * np.pi * rng.random(n)))


def symmetric(region: Region, n: int, rng: np.random.Generator) -> Floats:
    """A scatter that repeats under a rotation, which its relaxation then keeps."""
    orders = [order for order in ((2, 4) if region.is_square else (2, 3, 5, 6)) if n % order <= 1]
    order = orders[rng.integers(len(orders))]
    copies = np.outer(
        _plane(scattered(region, n // order, rng)), np.exp(2j * np.pi * np.arange(order) / order)
    )
    return _points(np.append(copies, np.zeros(n % order)))


def hexagonal(region: Region, n: int, rng: np.random.Generator) -> Floats:
    """The n most central sites of a honeycomb with a random origin."""
    steps = np.arange(-int(2 * region.extent) - 3, int(2 * region.extent) + 4)
    sites = np.add.outer(steps + rng.random(), (steps + rng.random()) * complex(0.5, _ROW_HEIGHT)).ravel()
    distances = np.maximum(abs(sites.real), abs(sites.imag)) if region.is_square else abs(sites)
    nearest = np.argsort(distances)[:n]
    return _points(sites[nearest] * (region.extent / distances[nearest].max())) + rng.normal(0, 0.02, (n, 2))


def lined(region: Region, n: int, rng: np.random.Generator) -> Floats:
    """A honeycomb that suits the wall: stretched to fill the square, or inside a ring along the circle."""
    if region.is_square:
        n_rows = max(2, round(2 * region.extent / _ROW_HEIGHT + rng.uniform(0, 2)))
        across = np.linspace(-region.extent, region.extent, max(2, math.ceil(2 * n / n_rows)))
        up = np.linspace(-region.extent, region.extent, n_rows)
        rows, columns = np.nonzero(np.add.outer(range(n_rows), range(len(across))) % 2 == 0)
        return rng.permutation(np.c_[across[columns], up[rows]])[:n] + rng.normal(0, 0.02, (n, 2))
    if n <= _KISSING_NUMBER:  # no disc fits inside so small a ring
        return _ring(region, n)
    n_ring = int(2 * np.pi * region.extent / rng.uniform(0.96, 1.0))
    core = hexagonal(Region(False, region.extent - _ROW_HEIGHT), n - n_ring, rng)
    return np.r_[_ring(region, n_ring), core]


def shake(region: Region, points: Floats, rng: np.random.Generator) -> Floats:
    return points + rng.uniform(-1, 1, points.shape) * rng.uniform(0.05, 0.8)


def tremble(region: Region, points: Floats, rng: np.random.Generator) -> Floats:
    """Enough to change which discs touch, but not which are neighbours."""
    return points + rng.uniform(-1, 1, points.shape) * rng.uniform(0.05, 0.3)


def stir(region: Region, points: Floats, rng: np.random.Generator) -> Floats:
    """Shake the discs around one of them."""
    near = abs(_plane(points) - _plane(points)[rng.integers(len(points))]) < rng.uniform(1.5, 3.5)
    return points + near[:, None] * rng.uniform(-0.8, 0.8, points.shape)


def twist(region: Region, points: Floats, rng: np.random.Generator) -> Floats:
    """Turn the core against the shells around it."""
    core = abs(_plane(points)) < region.extent - 0.3 - rng.random() * min(2.7, region.extent)
    return _points(_plane(points) * np.where(core, np.exp(2j * np.pi * rng.random()), 1))


def fill_hole(region: Region, points: Floats, rng: np.random.Generator) -> Floats:
    """Move one disc to the roomiest of many random places."""
    places = scattered(Region(region.is_square, region.extent + 0.2), 3 * len(points), rng)
    if region.is_square:
        places = places.clip(-region.extent, region.extent)
    else:
        places /= np.maximum(1, abs(_plane(places)) / region.extent)[:, None]
    moved = points.copy()
    moved[rng.integers(len(points))] = places[_roomiest(points.ravel(), places)]
    return moved


@kernel
def _roomiest(x: Floats, places: Floats) -> int:
    best, most = 0, 0.0
    for k in range(len(places)):
        room = clearance(x, x.size // 2, places[k, 0], places[k, 1])
        if room > most:
            best, most = k, room
    return best


STARTS = (lined, hexagonal, symmetric, scattered)
MOVES = (shake, tremble, stir, twist, fill_hole)
