import pickle

import numpy as np
import pytest
from ase import Atoms
from ase.cluster import Icosahedron
from ase.optimize import BFGS
from scipy.spatial.distance import pdist, squareform

from interplay.engines.core.errors import InputError
from interplay.engines.data.records import record_of
from interplay.engines.geometry import (
    MBH,
    MLSLCSS,
    Gupta,
    LennardJones,
    Portfolio,
    SuttonChen,
    analyze_cluster,
    find_cluster,
    iter_find_cluster,
    relax,
    scan_clusters,
)

CU, AU = (0.0855, 1.224, 10.960, 2.278, 2.556), (0.2061, 1.790, 10.229, 4.036, 2.884)
OWN = (0.1184, 1.5418, 10.7613, 2.0379, 2.4824)
PAIRS = {"CuCu": CU, "AuAu": AU, "AuCu": (0.1539, 1.5605, 11.05, 3.0475, 2.556), "FeFe": OWN}
for element, values in (("Cu", CU), ("Au", AU)):
    PAIRS[f"{element}Fe"] = (*np.sqrt(np.multiply(values, OWN))[:2], *np.add(values, OWN)[2:] / 2)


def distances(atoms):
    return squareform(pdist(atoms.positions)) + np.diag(np.full(len(atoms), np.inf))


def gupta(atoms):
    names, kinds = np.unique(atoms.symbols, return_inverse=True)
    table = np.array([[PAIRS["".join(sorted((a, b)))] for a in names] for b in names])
    A, xi, p, q, r0 = table[kinds][:, kinds].T
    stretch = distances(atoms) / r0 - 1
    return (A * np.exp(-p * stretch)).sum(axis=1) - np.sqrt((xi**2 * np.exp(-2 * q * stretch)).sum(axis=1))


def sutton_chen(atoms):
    ratios = 3.61 / distances(atoms)
    return 0.012382 * ((ratios**9).sum(axis=1) / 2 - 39.432 * np.sqrt((ratios**6).sum(axis=1)))


def heap(n):
    rng, side = np.random.default_rng(n), int(np.ceil(n ** (1 / 3)))
    sites = np.indices((side,) * 3).reshape(3, -1).T[:n] + rng.uniform(-0.1, 0.1, (n, 3))
    return Atoms(rng.choice(["Cu", "Au", "Fe"], n), 2.6 * sites)


@pytest.mark.parametrize("n", [2, 8, 9, 33, 1500])  # the largest has more pairs than are remembered
@pytest.mark.parametrize(
    ("potential", "formula"),
    [(Gupta({"Fe": OWN}), gupta), (SuttonChen(9, 6, 39.432, epsilon=0.012382, a=3.61), sutton_chen)],
)
def test_energies_and_forces_follow_the_formula(potential, formula, n):
    atoms = heap(n)
    atoms.calc = potential
    np.testing.assert_allclose(atoms.get_potential_energies(), formula(atoms), rtol=1e-10)
    shift = 1e-5 * np.random.default_rng(0).standard_normal((n, 3))
    ahead, behind = (formula(Atoms(atoms.numbers, atoms.positions + step)).sum() for step in (shift, -shift))
    assert (atoms.get_forces() * shift).sum() == pytest.approx((behind - ahead) / 2, rel=1e-5)


def test_a_metal_relaxes_under_gupta_as_ases_optimiser_does():
    atoms = Icosahedron("Au", 2)
    atoms.symbols[:4] = "Cu"
    cluster = relax(atoms)
    atoms.calc = Gupta()
    BFGS(atoms, logfile=None).run(fmax=1e-6)
    assert cluster.energy == pytest.approx(gupta(atoms).sum(), abs=1e-9)
    assert analyze_cluster(atoms).atom_energies == pytest.approx(gupta(atoms))
    assert (cluster.unit, cluster.potential) == ("eV", Gupta())


@pytest.mark.parametrize(
    ("system", "potential", "energy"),
    [
        ("Au38", None, -130.540017),
        ("Cu34Au4", Gupta(), -112.213997),
        (80, SuttonChen(10, 8, 34.408), -21819.9952),
    ],
)
def test_a_record_is_reached(system, potential, energy):
    search = iter_find_cluster(system, potential, max_local_searches=20_000)
    result = next(result for result in search if result.energy < energy + 1e-4)
    assert record_of(result.cluster).shortfall(result.energy) == 0


@pytest.mark.parametrize("method", [None, Portfolio(lattices=False), MLSLCSS(), MBH()], ids=repr)
def test_every_isomer_of_an_alloy_is_a_minimum_whatever_the_workers(method):
    one, two = (find_cluster("Cu6Au9", method=method, max_local_searches=700, n_jobs=k) for k in (1, 2))
    assert one.improvements == two.improvements
    for isomer in pickle.loads(pickle.dumps(one)).minima:
        assert isomer.energy == pytest.approx(gupta(isomer.to_ase()).sum(), abs=1e-9)
        assert abs(Gupta().energy_and_gradient(isomer)[1]).max() < 1e-5


def test_a_core_stays_inside_and_a_scrambled_one_returns():
    atoms = Icosahedron("Au", 3)
    atoms.symbols[:13] = "Pt"
    ordered = relax(atoms).energy
    assert find_cluster(55, start=atoms, max_local_searches=50).energy <= ordered + 1e-6
    atoms.numbers = np.random.default_rng(0).permutation(atoms.numbers)
    assert find_cluster(55, start=atoms, max_local_searches=50).energy <= ordered + 1e-6


@pytest.mark.parametrize(
    ("formula", "potential"), [("Ag2Cu2", LennardJones()), ("Ag2Cu2", SuttonChen()), ("C4", None)]
)
def test_ignoring_the_elements_is_said(formula, potential):
    with pytest.warns(UserWarning, match="ignores the elements"):
        find_cluster(formula, potential, max_local_searches=1)


def test_a_scan_shows_the_magic_number_and_the_mixing_energy():
    sizes = scan_clusters("11..15", max_local_searches=40).to_frame().set_index("atoms")
    assert sizes["second difference"][13] == pytest.approx(-37.967600 - 47.845157 + 2 * 44.326801, abs=1e-5)
    assert sizes["second difference"].idxmax() == 13
    assert sizes["mixing energy"].isna().all()
    alloys = scan_clusters("Cu4..Au4", max_local_searches=30)
    assert alloys.systems == ("Cu4", "Cu3Au1", "Cu2Au2", "Cu1Au3", "Au4")
    energies = [gupta(cluster.to_ase()).sum() for cluster in alloys.clusters]
    assert alloys.mixing_energies == pytest.approx(energies - np.linspace(energies[0], energies[-1], 5))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: find_cluster("Fe13"), "no parameters for Fe"),
        (lambda: find_cluster("Au12O"), "no parameters for O"),
        (lambda: find_cluster(13, Gupta()), "elements"),
        (lambda: Gupta({"Fe": (1, 2)}), "A, xi, p, q and r0"),
        (lambda: Gupta({"Qq": OWN}), "element or a pair"),
        (lambda: Gupta({"Fe": (-1, *OWN[1:])}), "A of Fe"),
        (lambda: SuttonChen(6, 12), "n must"),
        (lambda: scan_clusters("Cu3..7"), "range"),
        (lambda: scan_clusters(["Cu3", "Fe3"]), "Fe"),
        (lambda: scan_clusters("3..5", target=-3), "target"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
