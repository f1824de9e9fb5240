from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import Delaunay
from scipy.spatial.distance import pdist

from interplay.engines.core.errors import InputError
from interplay.engines.data import read_table
from interplay.engines.geometry import Packing, analyze_packing, pack_circles
from interplay.engines.geometry.packing.containers import CONTAINERS
from interplay.engines.geometry.packing.problem import PackingProblem
from interplay.engines.geometry.packing.settle import iter_settle
from interplay.engines.geometry.packing.starts import lined


@pytest.fixture(scope="module")
def best_62():
    return pack_circles(62, target=0.113253291982, max_local_searches=20_000).packing


def test_counts_agree_with_the_published_packings(reference_data):
    published = pd.read_csv(reference_data / "geometry" / "cinac.csv", index_col="n")
    for n in range(3, 101):
        centers = np.loadtxt(reference_data / f"geometry/packings/cci{n:03d}.xyz", skiprows=2, usecols=(1, 2))
        for given in (centers, 12 * centers.round(6) - 5):
            packing = analyze_packing(given)
            assert packing.radius == pytest.approx(published.radius[n], abs=1e-13)
            assert (packing.rattlers.sum(), packing.n_contacts) == (
                published.rattlers[n],
                published.contacts[n],
            )


def test_the_fingerprint_ignores_rotation_mirroring_and_numbering(best_62):
    assert best_62.fingerprint == pytest.approx([0.97, 2, 16, 20, 1, 8, 15], abs=0.01)
    order = np.random.default_rng(0).permutation(62)
    moved = analyze_packing(best_62.centers[order] @ [[0.6, 0.8], [0.8, -0.6]])
    assert moved.fingerprint == pytest.approx(best_62.fingerprint, abs=1e-12)
    assert np.array_equal(moved.contacts, best_62.contacts[order])


def test_fixed_discs_lie_inside_their_hulls(best_62):
    owners, corners = best_62.hulls
    for disc in np.flatnonzero(~best_62.rattlers):
        assert Delaunay(corners[owners == disc]).find_simplex(best_62.centers[disc]) >= 0
        assert len(corners[owners == disc]) == best_62.contacts[disc]


def test_a_disc_held_only_by_rattlers_is_one():
    """The middle of five discs touches all the others, each of which can slide along the wall."""
    centers = np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]]) * 2 / 3
    packing = Packing(centers, np.full(5, 1 / 3), CONTAINERS["circle"])
    assert packing.rattlers.all()
    assert packing.n_contacts == 0
    assert np.bincount(packing.hulls[0]).tolist() == [0, 2, 2, 2, 2]


def test_three_contacts_on_one_side_do_not_fix_a_disc():
    """Figure 4.2(a): a disc of the best packing of 19, once the neighbours on one side are gone."""
    full = pack_circles(19, max_local_searches=200).packing
    middle = np.argmin(np.hypot(*full.centers.T))
    ring = np.argsort(np.hypot(*full.centers.T))[1:7]
    by_angle = ring[np.argsort(np.arctan2(*full.centers[ring].T))]
    for removed, is_rattler in ((by_angle[:3], True), (by_angle[:1], False)):
        kept = np.setdiff1d(np.arange(19), removed)
        packing = Packing(full.centers[kept], full.radii[kept], full.container)
        assert packing.rattlers[np.searchsorted(kept, middle)] == is_rattler


def test_rounded_centres_need_the_polish_or_a_wider_tolerance(best_62):
    rounded = best_62.centers.round(6)
    assert analyze_packing(rounded, polish=False).rattlers.all()
    assert analyze_packing(rounded, polish=False, tolerance=1e-5).rattlers.sum() == 2
    assert analyze_packing(rounded).n_contacts == best_62.n_contacts
    with pytest.raises(InputError, match="below the radius"):
        analyze_packing(rounded, tolerance=0.5)


def test_centres_are_taken_as_they_are_unless_a_polish_is_asked_for():
    row = [[x, 0] for x in range(5)]
    assert analyze_packing(row).centers == pytest.approx(np.c_[np.linspace(-0.8, 0.8, 5), np.zeros(5)])
    assert analyze_packing(row).radius == pytest.approx(0.2)
    assert analyze_packing(row, polish=True).radius > 0.33
    scattered = np.random.default_rng(0).random((20, 2))
    assert np.ptp(pdist(analyze_packing(scattered).centers) / pdist(scattered)) < 1e-12


def test_unequal_discs_keep_their_sizes_through_a_table():
    found = pack_circles([3, 3, 5, 8, 2], max_local_searches=30).packing
    again = analyze_packing((40 * found.to_frame()[["x", "y", "radius"]]).round(8) + np.array([7, 1, 0]))
    assert again.radii == pytest.approx(found.radii, abs=1e-9)
    assert again.rattlers.tolist() == found.rattlers.tolist()


def test_an_exported_table_has_no_names_or_counts(best_62):
    table = read_table(best_62.to_bytes("centres.csv")).assign(n=range(62))
    again = analyze_packing(table)
    assert (again.names, again.n_contacts) == ((), best_62.n_contacts)


def test_a_grid_from_the_corner_of_a_square_is_recognised():
    packing = analyze_packing([[x, y] for x in (10, 30, 50) for y in (10, 30, 50)], "square")
    assert packing.density == pytest.approx(np.pi / 4)
    assert sorted(packing.classes) == ["4 contacts"] + ["wall + 2"] * 4 + ["wall + 3"] * 4


@pytest.mark.parametrize(("n", "container"), [(120, "square"), (1500, "circle")])
def test_contacts_that_bear_almost_nothing_are_still_shut(n, container):
    assert pack_circles(n, container, seed=1, max_local_searches=1).rattlers.mean() < 0.2


def test_a_straight_chain_does_not_free_the_crystal_around_it():
    """In a honeycomb that fills the square, some gaps shut only to the root of the rounding error."""
    for n in (137, 188, 216):
        problem, rng = PackingProblem(np.ones(n), CONTAINERS["square"]), np.random.default_rng(0)
        for _ in range(8):
            packing = problem.packing(problem.descend(lined(problem.space, n, rng)).point)
            assert packing.rattlers.mean() < 0.5


def test_exports_hold_the_exact_discs(best_62):
    circles = ElementTree.fromstring(best_62.to_svg()).findall(".//{*}circle")
    drawn = [[float(circle.get(name)) for name in ("cx", "cy", "r")] for circle in circles]
    assert np.array_equal(drawn, best_62.to_frame()[["x", "y", "radius"]])
    assert sum("stroke-dasharray" in circle.attrib for circle in circles) == 2


@pytest.mark.parametrize("columns", [["a", "b"], ["number", "a", "b"], ["number", "Y ", "weight", "X"]])
def test_a_table_gives_its_coordinate_columns(best_62, columns):
    x, y = best_62.centers.T
    table = pd.DataFrame({"number": range(1, 63), "a": x, "b": y, "X": x, "Y ": y, "weight": 2.0})
    assert analyze_packing(table[columns]).centers == pytest.approx(best_62.centers, abs=1e-12)
    with pytest.raises(InputError, match="name them x and y"):
        analyze_packing(table[["a", "b", "weight"]])


def test_a_nudged_disc_settles_back_and_a_dropped_one_finds_room():
    packing = pack_circles(19, max_local_searches=200).packing
    *_, nudged = iter_settle(packing, 3, packing.centers[3] + 0.03)
    assert nudged.packing.radius == pytest.approx(packing.radius, abs=1e-13)
    first, *_, dropped = iter_settle(packing, 3, packing.centers[7])
    assert first.centers[3] == pytest.approx(packing.centers[7])
    assert pdist(dropped.centers).min() >= 2 * dropped.packing.radius - 1e-15 > 0.35
