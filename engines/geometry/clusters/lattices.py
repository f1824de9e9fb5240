"""Icosahedral, decahedral and close-packed lattices, computed with room for n atoms. A bond is about 1."""

from collections.abc import Collection
from functools import cache, lru_cache
from itertools import combinations
from math import ceil

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.geometry.clusters.problem import ball_radius, random_frame
from interplay.engines.geometry.clusters.sites import MAX_SITES, Lattice

_MARGIN = 2.5  # beyond the surface of a round cluster
_MOST_MOVABLE = MAX_SITES // 3


def _pentagon(radius: float, height: float) -> Floats:
    angles = 2 * np.pi * np.arange(5) / 5
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles), np.full(5, height)])


def _splits(total: int, n_parts: int) -> Ints:
    """Every way to write `total` as a sum of n_parts whole numbers."""
    parts = np.indices((total + 1,) * (n_parts - 1)).reshape(n_parts - 1, -1).T
    parts = parts[parts.sum(axis=1) <= total]
    return np.column_stack([parts, total - parts.sum(axis=1)])


def _fill(tetrahedra: Floats, frequency: int) -> Floats:
    """The sites of tetrahedra that share faces, each enlarged to `frequency` bonds an edge."""
    return np.unique((_splits(frequency, 4) @ tetrahedra).reshape(-1, 3).round(5), axis=0)


@cache
def _icosahedron() -> tuple[Floats, Floats]:
    """Its corners, and the twenty tetrahedra round its centre."""
    half = np.vstack([[0, 0, 1], _pentagon(2 / 5**0.5, 1 / 5**0.5)])
    corners = 0.965 * np.vstack([half, -half])
    triples = np.array(list(combinations(corners, 3)))
    # Only neighbours are within 90° of each other.
    faces = triples[(triples @ triples.transpose(0, 2, 1) > 0).all(axis=(1, 2))]
    return corners, np.pad(faces, ((0, 0), (0, 1), (0, 0)))


@lru_cache(maxsize=8)
def mackay(n: int) -> Floats:
    return _fill(_icosahedron()[1], ceil((ball_radius(n) + _MARGIN) / 0.76))


@lru_cache(maxsize=8)
def anti_mackay(n: int) -> Floats:
    """The smallest Mackay icosahedron that holds n atoms with a layer on its hcp sites and its corners."""
    corners, tetrahedra = _icosahedron()
    faces = tetrahedra[:, :3]
    normals = faces.sum(axis=1, keepdims=True) / np.linalg.norm(faces[0].sum(axis=0))
    n_shells, sites = 0, corners[:0]
    while len(sites) <= n:
        n_shells += 1
        hollows = (_splits(n_shells - 1, 3) + 1 / 3) @ faces + 0.81 * normals
        sites = np.vstack([_fill(tetrahedra, n_shells), *hollows, (n_shells + 1) * corners])
    return sites


@lru_cache(maxsize=8)
def decahedral(n: int) -> Floats:
    """Five tetrahedra round an edge."""
    ring = _pentagon(0.855, 0.0)
    tetrahedra = np.array([[(0, 0, 0.5), (0, 0, -0.5), ring[i - 1], ring[i]] for i in range(5)])
    return _fill(tetrahedra, ceil((ball_radius(n) + _MARGIN) / 0.4))


@lru_cache(maxsize=8)
def tetrahedral(n: int) -> Floats:
    """A tetrahedron of about half the atoms, with a twin on each face."""
    corners = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]) / 8**0.5
    twins = [np.vstack([np.delete(corners, i, axis=0), -5 / 3 * corners[i]]) for i in range(4)]
    return _fill(np.array([corners, *twins]), ceil((1.8 * n) ** (1 / 3) - 1))


def close_packed(n: int, twin_planes: Collection[int]) -> Floats:
    """Face-centred cubic, except that the stacking reverses at the layers given."""
    reach = ceil((ball_radius(n) + _MARGIN) / 0.8)
    layers = np.arange(-reach, reach + 1)
    shifts = np.cumsum([(-1) ** sum(plane < layer for plane in twin_planes) for layer in layers]) % 3 / 3
    i, j, k = np.meshgrid(layers, layers, layers, indexing="ij")
    i, j = i + shifts, j + shifts
    return np.column_stack([(i + j / 2).ravel(), (3**0.5 / 2 * j).ravel(), ((2 / 3) ** 0.5 * k).ravel()])


def nearest_first(sites: Floats) -> Floats:
    return sites[np.argsort((sites**2).sum(axis=1))]


def _random_lattice(n: int, rng: np.random.Generator) -> Floats:
    """Sites of a random kind, about a random centre."""
    twin_planes = rng.integers(-2, 3, size=rng.integers(3)).tolist()
    kinds = (mackay, decahedral, lambda n: close_packed(n, twin_planes)) * 3 + (anti_mackay, tetrahedral)
    centre = rng.uniform(0.1, 0.7) * rng.standard_normal(3)
    return kinds[rng.integers(len(kinds))](n) - centre


def cut_from_lattice(n: int, rng: np.random.Generator) -> Floats:
    """The n sites in a random ellipsoid. Metals often prefer a shape that a count of contacts does not."""
    sites = _random_lattice(n, rng)
    reaches = np.linalg.norm(sites @ random_frame(rng) * rng.uniform(0.85, 1.15, 3), axis=1)
    return sites[np.argsort(reaches)[:n]] + 0.01 * rng.standard_normal((n, 3))


def grow_on_lattice(n: int, rho: float, rng: np.random.Generator) -> Floats:
    """n atoms annealed on a random lattice."""
    sites = nearest_first(_random_lattice(n, rng))
    n_fixed = max(n // 4, n - _MOST_MOVABLE)
    lattice = Lattice(sites[n_fixed : 2 * n + 30], n - n_fixed, sites[:n_fixed], rho)
    atoms = np.vstack([sites[:n_fixed], lattice.sites[lattice.anneal(rng, n_moves=20 * lattice.n_atoms)]])
    return atoms + 0.01 * rng.standard_normal(atoms.shape)  # or symmetry could hold it on a saddle
