"""The kernels, against brute force and against SciPy."""

import numpy as np
import pytest
import shapely
from scipy.optimize import approx_fprime, nnls
from scipy.spatial.distance import pdist, squareform

from interplay.engines.geometry.packing.containers import CONTAINERS, as_container
from interplay.engines.geometry.packing.envelope import factorize, solve
from interplay.engines.geometry.packing.overlap import overlap_energy, relax
from interplay.engines.geometry.packing.problem import PackingProblem

both_containers = pytest.mark.parametrize("container", CONTAINERS.values(), ids=list(CONTAINERS))


def brute_force_energy(x, problem, diameter):
    space, points = problem.space, x.reshape(-1, 2)
    radii = diameter * problem.sizes / (2 * problem.sizes.mean())
    reaches = squareform(np.add.outer(radii, radii), checks=False) + problem.gap / space.unit
    depths = problem.container.depth(space.outward(points)) / space.unit
    if problem.container.name == "square":
        depths = 0.5 / space.unit - abs(points.T)
    outside = radii + problem.margin / space.unit - depths
    return (np.sum((reaches - pdist(points)).clip(0) ** 2) + np.sum(outside.clip(0) ** 2)) / 2


@both_containers
def test_neighbour_lists_lose_no_overlap_as_discs_wander(container):
    rng = np.random.default_rng(0)
    problem = PackingProblem(rng.uniform(1, 3, 60), container, gap=0.01, margin=0.02)
    discs, gradient = problem.soften(1.0), np.empty(120)
    x = problem.sample(rng).ravel()
    for _ in range(200):
        moved = x + rng.normal(0, 0.03, 120)
        x = np.where(np.repeat(problem.space.depths(moved) > 0.3, 2), moved, x)
        assert overlap_energy(discs, x, gradient) == pytest.approx(
            brute_force_energy(x, problem, 1.0), rel=1e-9
        )
    assert gradient == pytest.approx(approx_fprime(x, brute_force_energy, 1e-7, problem, 1.0), abs=1e-5)


def test_discs_in_a_hole_or_beyond_a_corner_are_pulled_back_in():
    shape = shapely.box(0, 0, 9, 9) - shapely.box(5, 5, 9, 9) - shapely.Point(3, 3).buffer(1.5)
    problem, rng = PackingProblem(np.ones(40), as_container(shape)), np.random.default_rng(0)
    discs, gradient = problem.soften(0.6), np.empty(80)
    x = problem.space.inward(rng.uniform(-1, 10, (40, 2))).ravel()
    overlap_energy(discs, x, gradient)
    slopes = approx_fprime(x, lambda x: overlap_energy(discs, x, np.empty(80)), 1e-7)
    assert gradient == pytest.approx(slopes, abs=1e-5)
    relax(discs, x, 1e-6, 2000)
    assert shapely.contains_xy(shape, *problem.space.outward(x.reshape(-1, 2)).T).all()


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
    problem, rng = PackingProblem(np.ones(n), CONTAINERS["circle"]), np.random.default_rng(n)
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
    problem = PackingProblem(np.ones(15), container)
    start = problem.sample(np.random.default_rng(0))
    for point in (start, problem.descend(start).point):
        before = point.copy()
        problem.descend(point)
        assert np.array_equal(point, before)
