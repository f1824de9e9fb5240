"""Soft discs: the sum of squared overlaps, at a diameter slightly too large to fit."""

from typing import NamedTuple

import numpy as np

from interplay.engines.core.arrays import Bools, Floats, Ints
from interplay.engines.core.compiled import inlined
from interplay.engines.core.lbfgs import minimize, objective
from interplay.engines.geometry.packing.links import (
    LINKS_PER_DISC,
    Region,
    find_links,
    largest_move,
    wall_gap,
)

_SKIN = 0.4
_MAX_STEP = 2.0


class SoftDiscs(NamedTuple):
    region: Region
    diameter: float
    links: Ints
    counts: Ints
    """The number of pairs, and of all links."""
    linked_at: Floats
    """The centres when the links were listed."""
    squeeze: Floats
    """One number, left by each evaluation: by how much the diameter is too large, to first order."""
    pushes: Floats
    """Room for the x and the y of each link's force."""
    halt: Bools


def soft_discs(region: Region, n: int, diameter: float, halt: Bools) -> SoftDiscs:
    links = np.empty((LINKS_PER_DISC * n, 2), np.int32)
    counts, pushes = np.empty(2, np.int64), np.empty((2, len(links)))
    return SoftDiscs(region, diameter, links, counts, np.full(2 * n, 1e9), np.empty(1), pushes, halt)


@inlined
def _push_pairs(
    links: Ints, n_pairs: int, diameter: float, x: Floats, pushes: Floats, gradient: Floats
) -> tuple[float, float]:
    """Returns Σ overlap² and Σ overlap. It takes three passes, so that the one with the roots vectorises."""
    squares, total, one = 0.0, 0.0, np.uint64(1)  # unsigned indices spare the test for negative ones
    for k in range(np.uint64(n_pairs)):
        a, b = np.uint64(2 * links[k, 0]), np.uint64(2 * links[k, 1])
        pushes[0, k], pushes[1, k] = x[a] - x[b], x[a + one] - x[b + one]
    for k in range(np.uint64(n_pairs)):
        dx, dy = pushes[0, k], pushes[1, k]
        distance = np.sqrt(dx * dx + dy * dy) + 1e-300
        overlap = diameter - distance if distance < diameter else 0.0
        squares, total, push = squares + overlap * overlap, total + overlap, overlap / distance
        pushes[0, k], pushes[1, k] = push * dx, push * dy
    for k in range(np.uint64(n_pairs)):
        a, b = np.uint64(2 * links[k, 0]), np.uint64(2 * links[k, 1])
        dx, dy = pushes[0, k], pushes[1, k]
        gradient[a] -= dx
        gradient[a + one] -= dy
        gradient[b] += dx
        gradient[b + one] += dy
    return squares, total


@objective(SoftDiscs)
def overlap_energy(problem: SoftDiscs, x: Floats, gradient: Floats) -> float:
    """½ Σ overlap², in O(N): the links are listed again only when a disc has crossed half their skin."""
    region, diameter, links, counts, linked_at, squeeze, pushes, _ = problem
    if largest_move(x, linked_at) > _SKIN / 2:
        counts[0], counts[1] = find_links(region, x, diameter, _SKIN, links)
        for i in range(x.size):
            linked_at[i] = x[i]
    for i in range(x.size):
        gradient[i] = 0.0
    squares, total = _push_pairs(links, counts[0], diameter, x, pushes, gradient)
    for link in range(counts[0], counts[1]):
        i = 2 * links[link, 0]
        gap, normal_x, normal_y, _ = wall_gap(region, links[link, 1], x[i], x[i + 1])
        if gap < 0:
            squares += gap * gap
            gradient[i] += gap * normal_x
            gradient[i + 1] += gap * normal_y
    squeeze[0] = squares / max(total, np.sqrt(squares), 1e-300)  # bounded where only walls are touched
    return squares / 2


def relax(discs: SoftDiscs, x: Floats, tolerance: float, max_iterations: int) -> tuple[float, int]:
    """Move x downhill, in place. Returns the energy and the number of evaluations."""
    energy, _, n_evaluations = minimize(discs, x, tolerance, _MAX_STEP, max_iterations, discs.halt)
    return energy, n_evaluations
