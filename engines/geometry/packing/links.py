"""The constraints of (4.3) that are nearly tight. Each is a link from a disc to a disc or to a wall.

Kernels see the centres as one flat vector x₁, y₁, x₂, …, scaled so that a diameter is a little under 1.
A link (i, j) with j < 0 is to a wall: −1 is the circle, and −1 … −4 are the sides of the square.
"""

from typing import NamedTuple

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.compiled import inlined, kernel

LINKS_PER_DISC = 16


class Region(NamedTuple):
    """Where centres may lie: within `extent` of the origin, by distance or along each axis."""

    is_square: bool
    extent: float


@inlined
def wall_gap(region: Region, wall: int, x: float, y: float) -> tuple[float, float, float, float]:
    """The room between a centre and a wall, the unit vector that widens it, and the wall's curvature."""
    if region.is_square:
        normal_x = 1.0 if wall == -1 else -1.0 if wall == -2 else 0.0
        normal_y = 1.0 if wall == -3 else -1.0 if wall == -4 else 0.0
        return region.extent + normal_x * x + normal_y * y, normal_x, normal_y, 0.0
    distance = np.sqrt(x * x + y * y) + 1e-300
    return region.extent - distance, -x / distance, -y / distance, 1 / region.extent


@kernel
def find_links(region: Region, x: Floats, diameter: float, skin: float, links: Ints) -> tuple[int, int]:
    """Write the pairs with a gap under `skin`, then the walls within half of it, in O(N).

    Returns the number of pairs and of all links. Only a heap of discs overfills `links`, and loses some.
    """
    n = x.size // 2
    reach = diameter + skin
    cell_size = max(reach, 1.0)
    width = int(2 * region.extent / cell_size) + 3
    last_in_cell, previous = np.full(width * width, -1), np.empty(n, np.int64)
    count, capacity = 0, len(links) - 4 * n - 1
    for i in range(n):
        column = min(max(int((x[2 * i] + region.extent) / cell_size), 0), width - 3)
        row = min(max(int((x[2 * i + 1] + region.extent) / cell_size), 0), width - 3)
        for near_row in range(row, row + 3):
            for near_column in range(column, column + 3):
                j = last_in_cell[near_row * width + near_column]
                while j >= 0 and count < capacity:
                    links[count, 0], links[count, 1] = i, j
                    count += (x[2 * i] - x[2 * j]) ** 2 + (x[2 * i + 1] - x[2 * j + 1]) ** 2 < reach * reach
                    j = previous[j]
        cell = (row + 1) * width + column + 1
        previous[i], last_in_cell[cell] = last_in_cell[cell], i
    n_pairs = count
    for i in range(n):
        for wall in range(-4 if region.is_square else -1, 0):
            links[count, 0], links[count, 1] = i, wall
            count += wall_gap(region, wall, x[2 * i], x[2 * i + 1])[0] < skin / 2
    return n_pairs, count


@inlined
def link_gap(region: Region, x: Floats, diameter: float, i: int, j: int) -> tuple[float, float, float, float]:
    """As `wall_gap`, for any link. A disc curves away from its neighbour: its curvature is negative."""
    if j < 0:
        return wall_gap(region, j, x[2 * i], x[2 * i + 1])
    dx, dy = x[2 * i] - x[2 * j], x[2 * i + 1] - x[2 * j + 1]
    distance = np.sqrt(dx * dx + dy * dy) + 1e-300
    return distance - diameter, dx / distance, dy / distance, -1 / distance


@kernel
def measure_links(region: Region, x: Floats, diameter: float, skin: float) -> tuple[Ints, Floats]:
    """The links, and for each the four numbers of `link_gap`."""
    links = np.empty((LINKS_PER_DISC * x.size // 2, 2), np.int32)
    count = find_links(region, x, diameter, skin, links)[1]
    geometry = np.empty((count, 4))
    for k in range(count):
        measured = link_gap(region, x, diameter, links[k, 0], links[k, 1])
        geometry[k, 0], geometry[k, 1], geometry[k, 2], geometry[k, 3] = measured
    return links[:count], geometry


@kernel
def largest_move(x: Floats, earlier: Floats) -> float:
    largest = 0.0
    for i in range(x.size // 2):
        largest = max(largest, (x[2 * i] - earlier[2 * i]) ** 2 + (x[2 * i + 1] - earlier[2 * i + 1]) ** 2)
    return np.sqrt(largest)


@kernel
def clearance(x: Floats, n: int, at_x: float, at_y: float) -> float:
    """The distance from a point to the nearest of the first n centres."""
    least = np.inf
    for j in range(n):
        least = min(least, (x[2 * j] - at_x) ** 2 + (x[2 * j + 1] - at_y) ** 2)
    return np.sqrt(least)


@kernel
def spacing(x: Floats) -> float:
    """The least distance between two centres. Every pair is tried, so that no list can hide an overlap."""
    least = np.inf
    for i in range(1, x.size // 2):
        least = min(least, clearance(x, i, x[2 * i], x[2 * i + 1]))
    return least


@kernel
def spread(is_square: bool, x: Floats) -> float:
    """The extent of the smallest region that holds the centres."""
    largest = 0.0
    for i in range(x.size // 2):
        a, b = x[2 * i] ** 2, x[2 * i + 1] ** 2
        largest = max(largest, max(a, b) if is_square else a + b)
    return np.sqrt(largest)
