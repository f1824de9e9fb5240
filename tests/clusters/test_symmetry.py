import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule
from ase.calculators.emt import EMT
from ase.cluster import Decahedron, Icosahedron, Octahedron
from ase.constraints import FixAtoms
from ase.vibrations import Vibrations
from scipy.spatial.transform import Rotation

from interplay.engines.geometry import Gupta, LennardJones, Morse, analyze_cluster, find_cluster, relax
from interplay.engines.geometry.clusters.symmetry import point_group

RNG = np.random.default_rng(0)
MIRROR, INVERSION = np.diag([1, 1, -1]), -np.eye(3)


def orbits(rotations, improper=None):
    matrices = Rotation.create_group(rotations).as_matrix()
    if improper is not None:
        matrices = np.vstack([matrices, matrices @ improper])
    return Atoms(positions=(RNG.normal(size=(3, 3)) @ matrices).reshape(-1, 3))


def doped(atoms, *indices):
    atoms.symbols[list(indices)] = "Cu"
    return atoms


SHAPES = {
    **{name: orbits(name) for name in ("C2", "C5", "D2", "D3", "T", "O", "I")},
    **{name: orbits(name[:-1], MIRROR) for name in ("C2h", "C3h", "D2h", "D3h", "Th")},
    "C1": orbits("C1") + orbits("C1"),
    "Ci": orbits("C1", INVERSION),
    "S4": orbits("C2", Rotation.from_euler("z", 90, degrees=True).as_matrix() @ MIRROR),
    "S6": orbits("C3", INVERSION),
    "Ih": Icosahedron("Au", 4),
    "Oh": Octahedron("Au", 4, 1),
    "D5h": Decahedron("Au", 2, 2, 1),
    "C5v": doped(Icosahedron("Au", 2), 1),
    "Td": molecule("CH4"),
    "C2v": molecule("H2O"),
    "C3v": molecule("NH3"),
    "D6h": molecule("C6H6"),
    "D3d": molecule("C2H6"),
    "D2d": molecule("C3H4_D2d"),
    "Cs": molecule("HOCl"),
    "D∞h": molecule("CO2"),
    "C∞v": molecule("CO"),
}


@pytest.mark.parametrize("name", SHAPES)
def test_the_point_group_in_any_orientation(name):
    positions = Rotation.random(rng=RNG).apply(SHAPES[name].positions) + 7
    assert point_group(positions.round(5), SHAPES[name].numbers) == name


def test_noise_near_the_tolerance_leaves_a_subgroup():
    atoms = Icosahedron("Au", 2)
    noise = RNG.normal(size=(13, 3))
    names = [
        point_group(atoms.positions + size * noise, atoms.numbers) for size in np.geomspace(0.002, 0.1, 20)
    ]
    assert (names[0], names[-1]) == ("Ih", "C1")
    assert set(names) <= {"Ih", "I", "Th", "T", "D5d", "D5", "D3d", "D3", "D2h", "D2", "S10", "S6"} | {
        "C5v", "C5", "C3v", "C3", "C2h", "C2v", "C2", "Cs", "Ci", "C1"
    }  # fmt: skip


@pytest.mark.parametrize(("potential", "fixed"), [(Gupta(), []), (EMT(), []), (Gupta(), [0, 1, 2])])
def test_frequencies_are_ases(potential, fixed, tmp_path):
    atoms = doped(Decahedron("Au", 2, 1, 0), 2)
    atoms.set_constraint(FixAtoms(fixed) if fixed else None)
    cluster = relax(atoms, potential)
    atoms = cluster.to_ase()
    atoms.calc = potential
    vibrations = Vibrations(atoms, name=tmp_path / "vibrations", delta=0.002)
    vibrations.run()
    assert cluster.frequencies == pytest.approx(
        vibrations.get_frequencies()[0 if fixed else 6 :].real, rel=2e-3
    )
    assert cluster.is_minimum


def test_frequencies_tell_a_saddle_from_a_minimum():
    assert relax(np.eye(2, 3)).frequencies == pytest.approx([12])  # √(2 · 72)
    square = analyze_cluster([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], LennardJones())
    assert square.frequencies[0] < 0
    assert not square.is_minimum


def test_isomers_of_one_energy_are_told_apart():
    """In so narrow a well only contacts count, and both clusters of six atoms have twelve."""
    minima = find_cluster(6, Morse(60), max_local_searches=400).minima
    assert sorted(each.point_group for each in minima if each.energy < -12 + 1e-6) == ["C2v", "Oh"]
