"""The trials that the default search is made of. Each yields the end of every relaxation."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.geometry.clusters.css import QUICK, THOROUGH, Descent, smooth
from interplay.engines.geometry.clusters.fingerprint import FEATURE_NAMES
from interplay.engines.geometry.clusters.lattices import cut_from_lattice, grow_on_lattice
from interplay.engines.geometry.clusters.moves import push_in
from interplay.engines.geometry.clusters.orbits import GROUPS
from interplay.engines.geometry.clusters.ordering import arrange_at_random, order
from interplay.engines.geometry.clusters.problem import ClusterProblem, ball_radius, scatter
from interplay.engines.geometry.clusters.walk import walk, walk_with_symmetry
from interplay.engines.geometry.search.problem import Minimum

_PRESSURE = 250.0
_AXIS_ORDERS = (1, 2, 3, 5, 5, 5)
_N_CONTESTANTS = 8
_CRYSTALLINE = 0.28  # Q6 is 0.57 for fcc, about 0.3 for a decahedron and 0.1 for a glass
_HOP_PATIENCE, _SWAP_PATIENCE, _SYMMETRIC_PATIENCE = 3, 4, 30


def _settle(
    problem: ClusterProblem, point: Floats, unrest: tuple[float, ...], rng: np.random.Generator
) -> Descent:
    """Relax, order the elements, and smooth the surface."""
    yield (relaxed := problem.descend(point))
    ordered = yield from order(problem, relaxed, _SWAP_PATIENCE, rng)
    return (yield from smooth(problem, ordered, rng, unrest=unrest))


def on_lattice(problem: ClusterProblem, rng: np.random.Generator) -> Descent:
    sites = problem.model.r0 * grow_on_lattice(problem.n, problem.model.rho, rng)
    return _settle(problem, arrange_at_random(sites, problem.kinds, rng), QUICK, rng)


def from_cut(problem: ClusterProblem, rng: np.random.Generator) -> Descent:
    sites = problem.model.r0 * cut_from_lattice(problem.n, rng)
    return walk_from(problem, rng, arrange_at_random(sites, problem.kinds, rng), 2)


def from_random(problem: ClusterProblem, rng: np.random.Generator) -> Descent:
    return walk_from(problem, rng, problem.sample(rng), 2)


def with_symmetry(problem: ClusterProblem, rng: np.random.Generator) -> Descent:
    return walk_with_symmetry(problem, problem.sample(rng), rng.choice(GROUPS), _SYMMETRIC_PATIENCE, rng)


def walk_from(problem: ClusterProblem, rng: np.random.Generator, start: Floats, patience: int) -> Descent:
    yield (relaxed := problem.descend(start))
    ordered = yield from order(problem, relaxed, patience, rng)
    return (yield from walk(problem, ordered, patience, rng))


def _squeeze(problem: ClusterProblem, point: Floats, pressure: float, rng: np.random.Generator) -> Descent:
    """The first phase of a two-phase relaxation. Pressure favours compact crystals."""
    squeezed = problem.squeeze(point, pressure)
    yield replace(squeezed, value=math.inf)  # it counts, but is no minimum of the true energy
    return replace(squeezed, point=problem.shake(squeezed.point, rng, 0.002))  # off a symmetric saddle


def tournament(problem: ClusterProblem, rng: np.random.Generator, symmetry: bool) -> Iterator[Minimum]:
    """Squeeze random starts, and settle only the lowest and the most crystalline."""
    squeezed = []
    for n_repeats in rng.choice(_AXIS_ORDERS if symmetry else [1], _N_CONTESTANTS):
        start = problem.model.r0 * _random_start(problem.n, n_repeats, rng)
        squeezed.append((yield from _squeeze(problem, start, _PRESSURE, rng)))
    lowest = min(squeezed, key=lambda minimum: minimum.value)
    yield from _settle(problem, lowest.point, QUICK, rng)
    # A misshapen crystal loses to a compact glass, yet CSS soon mends it.
    q6 = [problem.fingerprint(minimum.point)[FEATURE_NAMES.index("Q6")] for minimum in squeezed]
    if max(q6) > _CRYSTALLINE and (ordered := squeezed[np.argmax(q6)]) is not lowest:
        yield from _settle(problem, ordered.point, QUICK, rng)


def hop_from(problem: ClusterProblem, rng: np.random.Generator, start: Floats) -> Descent:
    """Basin hopping among smoothed clusters."""
    current = yield from _settle(problem, start, THOROUGH, rng)
    failures = 0
    while failures < _HOP_PATIENCE:
        if rng.random() < 0.5:
            move = problem.shake(current.point, rng, rng.uniform(0.38, 0.55))
        else:
            move = push_in(problem, current.point, rng)
        squeezed = yield from _squeeze(problem, move, _PRESSURE * rng.random() ** 4, rng)
        reached = yield from _settle(problem, squeezed.point, THOROUGH, rng)
        improved = reached.value < current.value - problem.resolution
        current, failures = (reached, 0) if improved else (current, failures + 1)
    return current


def _random_start(n: int, order: int, rng: np.random.Generator) -> Floats:
    """Crowded random points that repeat `order` times about an axis, and a row of the others along it."""
    radius = ball_radius(n)
    # Five atoms fit round an axis only if it is full of atoms itself.
    axis_length = 0 if order == 1 else 2 * radius * rng.uniform(0.8 if order == 5 else 0, 1.25)
    n_repeated = min(n // order, max(0, round((n - axis_length) / order)))
    n_axial = n - order * n_repeated
    x, y, z = scatter(n_repeated, 0.75 * radius, rng).T
    turned = np.pad(np.outer(np.exp(2j * np.pi * np.arange(order) / order), x + 1j * y).ravel(), (0, n_axial))
    heights = np.append(np.tile(z, order), np.arange(n_axial) - n_axial / 2 + rng.random())
    return np.column_stack([turned.real, turned.imag, heights])
