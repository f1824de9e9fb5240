from collections import Counter

import numpy as np
import pytest
from ase.cluster import Decahedron, Icosahedron, Octahedron
from scipy.spatial.transform import Rotation

from interplay.engines.core.errors import InputError
from interplay.engines.data.structures import FORMATS, parse_structure, read_structure, write_structure
from interplay.engines.geometry import FEATURE_NAMES, LennardJones, analyze_cluster, relax
from interplay.engines.geometry.clusters.fingerprint import bond_order, fingerprint
from interplay.engines.geometry.clusters.lattices import close_packed, nearest_first


def first_shell(sites):
    centre = nearest_first(sites)[0]
    return nearest_first(sites - centre)[1:13]


@pytest.mark.parametrize(
    ("sites", "published"),
    [
        (close_packed(13, ()), (0.190941, 0.574524, -0.159317, -0.013161)),
        (close_packed(13, (0,)), (0.097222, 0.484762, 0.134097, -0.012442)),
        (Icosahedron("Ar", 2).positions, (0, 0.663325, 0, -0.169754)),
    ],
    ids=["fcc", "hcp", "icosahedral"],
)
def test_bond_order_has_steinhardts_values(sites, published):
    np.testing.assert_allclose(bond_order(first_shell(sites)), published, atol=1e-6)


@pytest.mark.parametrize(
    ("atoms", "motif", "n_core", "kinds"),
    [
        (Octahedron("Cu", 4, cutoff=1), "fcc", 6, {"fcc": 6, "other": 32}),
        (Icosahedron("Cu", 3), "icosahedral", 13, {"five-fold": 25, "other": 30}),
        (Decahedron("Cu", 2, 2, 1), "decahedral", 18, {"five-fold": 5, "hcp": 10, "fcc": 5, "other": 55}),
    ],
)
def test_ases_shapes_are_recognised_in_angstroms(atoms, motif, n_core, kinds):
    cluster = analyze_cluster(atoms.positions)
    assert (cluster.motif, cluster.core.sum(), Counter(cluster.local_structure)) == (motif, n_core, kinds)


def test_the_fingerprint_of_a_rod_by_hand():
    features = dict(
        zip(FEATURE_NAMES, fingerprint(np.outer([0, 1.0, 2.1], [0, 0, 1]), LennardJones()), strict=True)
    )
    expected = {
        "mean contacts": 4 / 3,
        "most contacts": 2,
        "fewest contacts": 1,
        "ζ": 1,
        "η": 1,
        "λ₂/λ₁": 0,
        "Q6": 1,
    }
    expected["strain energy"] = 1.1**-12 - 2 * 1.1**-6 + 1
    assert {name: features[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("core", [False, True])
@pytest.mark.parametrize("n", [2, 5, 60])
def test_the_fingerprint_ignores_pose_order_and_unit(n, core):
    rng = np.random.default_rng(0)
    cluster = relax(rng.uniform(0, n ** (1 / 3), (n, 3)))
    moved = -2.5 * Rotation.random(rng=rng).apply(rng.permutation(cluster.positions)) + 7
    np.testing.assert_allclose(
        fingerprint(moved, LennardJones(r0=2.5), core), cluster.fingerprint(core), atol=1e-8
    )


def test_the_core_of_a_mackay_icosahedron_is_the_smaller_one():
    large, small = (analyze_cluster(Icosahedron("Ar", shells).positions) for shells in (3, 2))
    np.testing.assert_allclose(np.delete(large.fingerprint(core=True) - small.fingerprint(), 8), 0, atol=1e-8)


@pytest.mark.parametrize("suffix", FORMATS)
def test_files_round_trip(tmp_path, suffix):
    atoms = relax(np.eye(4, 3)).to_ase(symbol="Kr")
    write_structure(tmp_path / f"a@1{suffix}", atoms)
    back = read_structure(tmp_path / f"a@1{suffix}")
    assert back.get_chemical_formula() == "Kr4"
    np.testing.assert_allclose(back.positions, atoms.positions, atol=1e-3)


@pytest.mark.parametrize(
    ("content", "name"),
    [(b"0 0 0\n0 0 1\n", "points"), (b"\xef\xbb\xbf2\r\nit's a dimer\r\nAr 0 0 0\r\nAr 0 0 1", "dimer.XYZ")],
)
def test_files_as_people_keep_them(content, name):
    np.testing.assert_array_equal(parse_structure(content, name).positions, [[0, 0, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "a.xyz", "empty"),
        (b"999999999999\n\nAr 0 0 0\n", "a.xyz", "fewer atoms"),
        (b"1\n\nAr 0 zero 0\n", "a.xyz", "zero"),
        (b"1\n\nAr 0 0 0\n", "a.png", "must end in"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(content, name, cause):
    with pytest.raises(InputError, match=cause):
        parse_structure(content, name)
