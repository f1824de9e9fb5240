"""Ways to leave a minimum. Each gives the start of the next relaxation."""

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.geometry.clusters.coordinates import bond_length
from interplay.engines.geometry.clusters.neighbours import FULL_SHELL
from interplay.engines.geometry.clusters.problem import ClusterProblem, ball_radius, random_frame, scatter
from interplay.engines.geometry.clusters.sites import count_neighbours, vacant_sites


def shake(problem: ClusterProblem, point: Floats, rng: np.random.Generator) -> Floats:
    return problem.shake(point, rng, rng.uniform(0.3, 0.45))


def shake_patch(problem: ClusterProblem, point: Floats, rng: np.random.Generator) -> Floats:
    """Shake hard around one atom."""
    reach = rng.uniform(1.3, 2.3) * problem.model.r0
    is_near = np.linalg.norm(point - rng.choice(point), axis=1, keepdims=True) < reach
    return np.where(is_near, problem.shake(point, rng, 0.55), point)


def push_in(problem: ClusterProblem, point: Floats, rng: np.random.Generator) -> Floats:
    """Move a few of the outermost atoms into the middle, which makes the core rebuild itself."""
    centroid, r0 = point.mean(axis=0), problem.model.r0
    inner_first = np.argsort(np.linalg.norm(point - centroid, axis=1) + r0 * rng.random(problem.n))
    pushed = inner_first[-rng.integers(1, 2 + problem.n // 20) :]
    moved = point.copy()
    moved[pushed] = centroid + scatter(len(pushed), 0.6 * r0 * ball_radius(problem.n), rng)
    return moved


def relocate(problem: ClusterProblem, point: Floats, rng: np.random.Generator) -> Floats:
    """Move an atom or two with few contacts to hollows with many."""
    bond = 1.02 * bond_length(point)
    atoms = point / bond
    contacts = count_neighbours(atoms, atoms) - 1
    hollows = vacant_sites(atoms, contacts < FULL_SHELL, contacts >= 0)
    count = min(rng.integers(1, 3), len(hollows))
    lifted = np.argsort(contacts - rng.gumbel(size=problem.n))[:count]
    filled = np.argsort(-count_neighbours(hollows, atoms) - rng.gumbel(size=len(hollows)))[:count]
    moved = point.copy()
    moved[lifted] = bond * hollows[filled]
    return moved


def twist(problem: ClusterProblem, point: Floats, rng: np.random.Generator) -> Floats:
    """Turn a cap of the cluster against the rest."""
    centroid, frame = point.mean(axis=0), random_frame(rng)
    x, y, z = ((point - centroid) @ frame).T
    turned = (x + 1j * y) * np.exp(2j * np.pi * rng.random() * (z > rng.uniform(0, 0.6) * z.max()))
    return centroid + np.column_stack([turned.real, turned.imag, z]) @ frame.T
