import numpy as np
import pytest
from ase import Atoms
from ase.calculators.emt import EMT
from ase.calculators.lj import LennardJones as AseLennardJones
from ase.calculators.morse import MorsePotential
from ase.cluster import Icosahedron
from ase.constraints import FixAtoms, FixBondLength, FixedPlane
from ase.io import read, write
from ase.optimize import BFGS
from scipy.spatial.distance import pdist, squareform

from interplay.engines.core.errors import InputError
from interplay.engines.data.records import cluster_record
from interplay.engines.data.structures import read_structure
from interplay.engines.geometry import LennardJones, Morse, analyze_cluster, find_cluster, relax


def loose_grid(n, seed=0):
    side = int(np.ceil(n ** (1 / 3)))
    return np.indices((side,) * 3).reshape(3, -1).T[:n] + np.random.default_rng(seed).uniform(
        -0.15, 0.15, (n, 3)
    )


def reference(potential):
    if isinstance(potential, Morse):
        return MorsePotential(
            epsilon=potential.epsilon, r0=potential.r0, rho0=potential.rho, rcut1=50, rcut2=60
        )
    return AseLennardJones(epsilon=potential.epsilon, sigma=potential.r0 / 2 ** (1 / 6), rc=1e3)


POTENTIALS = [LennardJones(), LennardJones(epsilon=0.0104, r0=3.82), Morse(3), Morse(14, epsilon=2, r0=0.7)]


@pytest.mark.parametrize("potential", POTENTIALS)
@pytest.mark.parametrize("n", [2, 7, 8, 9, 33])
def test_energy_and_forces_agree_with_ase(potential, n):
    ours = Atoms(f"Ar{n}", potential.r0 * loose_grid(n), calculator=potential)
    theirs = Atoms(ours, calculator=reference(potential))
    assert ours.get_potential_energy() == pytest.approx(theirs.get_potential_energy(), rel=1e-10)
    np.testing.assert_allclose(ours.get_forces(), theirs.get_forces(), rtol=1e-9, atol=1e-10)
    distances = squareform(pdist(ours.positions))[~np.eye(n, dtype=bool)].reshape(n, -1)
    np.testing.assert_allclose(ours.get_potential_energies(), potential(distances).sum(axis=1) / 2)


@pytest.mark.parametrize("potential", POTENTIALS)
def test_relaxing_ends_where_ases_forces_vanish(potential):
    start = potential.r0 * loose_grid(30) + 100
    before = start.copy()
    cluster = relax(start, potential)
    atoms = Atoms("Ar30", cluster.positions, calculator=reference(potential))
    assert np.sqrt(np.mean(atoms.get_forces() ** 2)) <= 1.001e-6
    assert cluster.energy == pytest.approx(atoms.get_potential_energy(), rel=1e-10)
    np.testing.assert_array_equal(start, before)


def test_a_thousand_atoms_relax():
    cluster = relax(loose_grid(1000))
    distances = pdist(cluster.positions)
    assert cluster.energy == pytest.approx((distances**-12 - 2 * distances**-6).sum(), rel=1e-10)
    assert np.sqrt(np.mean(LennardJones().energy_and_gradient(cluster)[1] ** 2)) <= 1e-6


@pytest.mark.parametrize("potential", [LennardJones(), Morse(14), Morse(100)])
@pytest.mark.parametrize("gap", [1e-6, 1e-3, 0.1])
def test_nearly_coincident_atoms_part(potential, gap):
    start = loose_grid(20)
    start[1] = start[0] + gap
    assert pdist(relax(start, potential).positions).min() > 0.9


def grid(*sides):
    return np.indices(sides).reshape(3, -1).T.astype(float)


def curvatures(cluster):
    """Of the energy by ASE's own potential, without the six of rigid motion."""
    atoms = Atoms(f"Ar{len(cluster.positions)}", calculator=reference(cluster.potential))

    def gradient(shift):
        atoms.positions = cluster.positions + shift.reshape(-1, 3)
        return -atoms.get_forces().ravel()

    steps = 1e-5 * np.eye(cluster.positions.size)
    values = np.linalg.eigvalsh([(gradient(step) - gradient(-step)) / 2e-5 for step in steps])
    return values[np.argsort(abs(values))[6:]]


ARGON = Icosahedron("Ar", 2, latticeconstant=5.26)


@pytest.mark.parametrize("unit", [1, 0.1, 100], ids=["Å", "nm", "pm"])
def test_a_structure_in_another_unit_relaxes_to_its_own_minimum(unit):
    assert relax(unit * ARGON.positions, Morse(14)).energy == pytest.approx(-37.258877, abs=1e-6)


@pytest.mark.parametrize("potential", [LennardJones(), Morse(14)], ids=["LJ", "Morse"])
@pytest.mark.parametrize(
    "start",
    [grid(2, 2, 2), grid(3, 2, 1), grid(5, 1, 1), [*np.eye(4, 3), (30, 1, 2)], loose_grid(7) ** 3 * 9],
    ids=["cube", "sheet", "chain", "stray atom", "gas"],
)
def test_relaxing_ends_on_no_saddle_and_no_plateau(start, potential):
    assert curvatures(relax(start, potential)).min() > 1


def test_a_cube_is_no_minimum_under_a_calculator_either():
    cube = Atoms("Cu8", 2.4 * grid(2, 2, 2), calculator=EMT())
    BFGS(cube, logfile=None).run(fmax=1e-3)
    assert relax(cube, EMT()).energy < cube.get_potential_energy() - 0.5


@pytest.mark.parametrize(
    "constraint", [FixAtoms([0, 1, 2]), FixedPlane([1, 2], [0, 0, 1]), FixBondLength(0, 1)]
)
def test_constraints_hold_under_a_pair_potential(constraint):
    potential = POTENTIALS[1]
    ours = Atoms(ARGON.numbers, 1.05 * ARGON.positions, constraint=constraint)
    theirs = Atoms(ours, calculator=reference(potential))
    BFGS(theirs, logfile=None).run(fmax=1e-6)
    cluster = relax(ours, potential)
    assert cluster.energy == pytest.approx(theirs.get_potential_energy(), abs=1e-8)
    np.testing.assert_allclose(pdist(cluster.positions), pdist(theirs.positions), atol=1e-3)
    assert cluster.potential == potential


def test_a_potential_drives_ases_optimiser_and_files(tmp_path):
    atoms = Atoms("Ar4", np.eye(4, 3), calculator=Morse(6))
    assert BFGS(atoms, logfile=None, trajectory=str(tmp_path / "path.traj")).run(fmax=1e-5, steps=200)
    write(tmp_path / "end.xyz", atoms)
    for name in ("path.traj", "end.xyz"):
        assert read(tmp_path / name).get_potential_energy() == pytest.approx(-6)


def test_any_array_is_taken():
    tetrahedron = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    for start in (tetrahedron, np.asfortranarray(tetrahedron, np.float32), Atoms("Ne4", tetrahedron)):
        assert relax(start).energy == pytest.approx(-6)
    assert relax(start).to_ase().get_chemical_formula() == "Ne4"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: relax([[0, 0, 0], [1, 0, 0], [1, 0, 0]]), "1 and 2 .* coincide"),
        (lambda: relax(np.zeros((3, 3))), "coincide"),
        (lambda: relax([[0, 0, 0]]), "at least 2"),
        (lambda: relax([[0, 0, 0], [np.nan, 0, 0]]), "finite, but atom 1"),
        (lambda: relax([[np.inf, 0, 0], [1, 0, 0]]), "finite, but atom 0"),
        (lambda: relax(np.eye(2)), "N × 3"),
        (lambda: relax("abc"), "numbers"),
        (lambda: relax(np.eye(3), LennardJones), "potential must be"),
        (lambda: relax(np.eye(3), tolerance=0), "tolerance"),
        (lambda: relax(Atoms("Ar3", np.eye(3), cell=[5, 5, 5], pbc=True)), "periodic"),
        (lambda: relax(Atoms("Cu3", 20 * np.eye(3)), EMT()), "no force"),
        (lambda: Morse(rho=0), "rho"),
        (lambda: Morse(rho=-3), "rho"),
        (lambda: LennardJones(r0=np.nan), "r0"),
        (lambda: find_cluster(1), "at least 2"),
        (lambda: find_cluster(7.5), "whole number"),
        (lambda: find_cluster("13"), "whole number .* not '13'"),
        (lambda: analyze_cluster(np.eye(3), AseLennardJones()), "potential must be"),
        (lambda: find_cluster("copper"), "formula"),
        (lambda: find_cluster(4, start=np.eye(3)), "3 atoms"),
        (lambda: find_cluster("Cu3", start=Atoms("Au3", np.eye(3))), "elements"),
        (lambda: find_cluster(4, AseLennardJones()), "elements"),
        (lambda: find_cluster(4, method="mbh"), "method"),
        (lambda: relax(np.eye(3)).to_ase("Qq"), "element"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_published_structures_have_the_tables_energies(reference_data):
    for n in range(3, 151, 7):
        atoms, record = read_structure(reference_data / f"geometry/clusters/lj{n:03}.xyz"), cluster_record(n)
        assert relax(atoms).energy == pytest.approx(record.value, abs=record.tolerance)
        assert analyze_cluster(3.82 * atoms.positions).energy == pytest.approx(
            record.value, abs=record.tolerance
        )
