"""The kernels, against brute force and against SciPy."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, nnls
from scipy.spatial.distance import pdist, squareform

from interplay.engines.geometry.packing.containers import CONTAINERS
from interplay.engines.geometry.packing.envelope import factorize, solve
from interplay.engines.geometry.packing.overlap import overlap_energy
from interplay.engines.geometry.packing.problem import PackingProblem

both_containers = pytest.mark.parametrize("container", CONTAINERS.values(), ids=list(CONTAINERS))


def brute_force_energy(x, region, diameter):
    points = x.reshape(-1, 2)
    outside = (abs(points) if region.is_square else np.hypot(*points.T)) - region.extent
    return (np.sum((diameter - pdist(points)).clip(0) ** 2) + np.sum(outside.clip(0) ** 2)) / 2


@both_containers
def test_neighbour_lists_lose_no_overlap_as_discs_wander(container):
    problem, rng = PackingProblem(60, container), np.random.default_rng(0)
    discs, gradient = problem.soften(1.0), np.empty(120)
    x = problem.sample(rng).ravel()
    for _ in range(200):
        x = x + rng.normal(0, 0.03, 120)
        energy = overlap_energy(discs, x, gradient)
        assert energy == pytest.approx(brute_force_energy(x, problem.region, 1.0), rel=1e-12)
    assert gradient == pytest.approx(
        approx_fprime(x, brute_force_energy, 1e-7, problem.region, 1.0), abs=1e-5
    )


def test_envelope_cholesky_solves_like_numpy():
    rng, first = np.random.default_rng(0), np.array([0, 0, 0, 0, 2, 2, 0, 0])
    rows, columns = np.nonzero(np.tri(8, dtype=bool) & (np.arange(8) >= first[:, None]))
    lower = np.zeros((8, 8))
    lower[rows, columns] = rng.normal(size=len(rows)) + 8 * (rows == columns)
    entries, vector = lower[rows, columns], rng.normal(size=8)
    offsets = np.searchsorted(rows, np.arange(8)) - first
    expected = np.linalg.solve(lower + np.tril(lower, -1).T, vector)
    factorize(entries, first, offsets)
    solve(entries, first, offsets, vector)
    assert vector == pytest.approx(expected)


@pytest.mark.parametrize("n", [11, 33, 64])
def test_a_local_search_ends_where_contact_forces_balance(n):
    """The KKT conditions of (4.2), with forces found by SciPy."""
    problem, rng = PackingProblem(n, CONTAINERS["circle"]), np.random.default_rng(n)
    for _ in range(5):
        packing = problem.packing(problem.descend(problem.sample(rng)).point)
        centers, radius = packing.centers, packing.radius
        gradients = []
        for i, j in np.argwhere(np.triu(squareform(pdist(centers)) < 2 * radius + 1e-9, 1)):
            slope = np.zeros((n, 2))
            slope[[i, j]] = np.outer([1, -1], centers[i] - centers[j]) / (2 * radius)
            gradients.append([*slope.ravel(), -2])
        for i in np.flatnonzero(np.hypot(*centers.T) > 1 - radius - 1e-9):
            slope = np.zeros((n, 2))
            slope[i] = -centers[i] / (1 - radius)
            gradients.append([*slope.ravel(), -1])
        assert nnls(np.transpose(gradients), np.r_[np.zeros(2 * n), -1])[1] < 1e-7


@both_containers
def test_a_local_search_leaves_its_start_unchanged(container):
    problem = PackingProblem(15, container)
    start = problem.sample(np.random.default_rng(0))
    for point in (start, problem.descend(start).point):
        before = point.copy()
        problem.descend(point)
        assert np.array_equal(point, before)
