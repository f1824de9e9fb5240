"""Structure files as simulation programs write them."""

import numpy as np
import pytest
from ase.build import bulk
from ase.cluster import Icosahedron
from ase.constraints import FixAtoms
from scipy.spatial.distance import pdist

from interplay.cli.main import main
from interplay.engines.core.errors import InputError
from interplay.engines.data.structures import parse_structure, read_structure, structure_bytes

DIMER = [[0, 0, 0.5], [-1.5, 0, 0]]


def dimer(first, second, comment=""):
    return f"2\n{comment}\n{first} 0.0 0.0 0.5\n{second} -1.5 0.0 0.0\n"


@pytest.mark.parametrize(
    ("text", "name", "formula"),
    [
        (dimer(29, 79), "a.xyz", "CuAu"),
        (dimer(1, 8), "a.xyz", "HO"),
        (dimer("Cu1", "AU_2"), "a.xyz", "CuAu"),
        (dimer("Cu1", "Cd2", "Properties=species:S:1:pos:R:3"), "a.extxyz", "CuCd"),
        (dimer(29, 79, "Properties=Z:I:1:pos:R:3"), "a.extxyz", "CuAu"),
        (dimer("Cu", "Au"), "a.txt", "CuAu"),
        ("2\n\nCd1 0.D0 0.0d+00 5.0D-01\nPd2 −0.15D+01 0 0\n", "a.xyz", "CdPd"),
        ("Cu1 0.0D0 0.0D0 5.0D-01\nCu2 -0.15D+01 0.0D0 0.0D0\n", "a.dat", "Cu2"),
        ("element,x,y,z\n29,0,0,0.5\n79,-1.5,0,0\n", "a.csv", "CuAu"),
    ],
)
def test_labels_and_numbers_in_every_spelling(text, name, formula):
    atoms = parse_structure(text.encode(), name)
    assert (str(atoms.symbols), atoms.positions.tolist(), atoms.info) == (formula, DIMER, {})


@pytest.mark.parametrize(
    ("text", "types"),
    [
        (dimer(1, 2), [1, 2]),
        (dimer(1, 1), [1, 1]),
        (dimer(1, 8, "Atoms. Timestep: 0"), [1, 8]),
        (dimer(2, 1, "Properties=species:S:1:pos:R:3"), [2, 1]),
    ],
)
def test_a_simulations_types_are_no_elements(text, types):
    atoms = parse_structure(text.encode(), "dump.xyz")
    assert (list(atoms.symbols), list(atoms.get_tags())) == (["X", "X"], types)
    assert "types" in atoms.info["notes"][0]


@pytest.mark.parametrize("suffix", [".extxyz", ".pdb", ".gen", ".json"])
@pytest.mark.parametrize("cell", [[20, 20, 20], [9, 10, 11, 80, 100, 70]])
def test_a_cluster_is_joined_across_the_faces_of_its_cell(suffix, cell):
    whole = Icosahedron("Cu", 2)
    wrapped = whole.copy()
    wrapped.cell, wrapped.pbc = cell, True
    wrapped.positions -= wrapped.positions[0] + 0.1
    wrapped.wrap()
    atoms = parse_structure(structure_bytes(wrapped, f"a{suffix}"), f"a{suffix}")
    np.testing.assert_allclose(pdist(atoms.positions), pdist(whole.positions), atol=5e-3)
    assert not atoms.info


def test_a_dimer_is_joined_though_no_bond_is_left_inside_the_cell():
    text = '2\nLattice="9 0 0 0 9 0 0 0 9"\nAr 0.5 0 0\nAr 8.5 0 0\n'
    assert parse_structure(text.encode(), "a.xyz").get_distance(0, 1) == pytest.approx(1)


def test_a_crystal_stays_as_it_is_with_a_note():
    crystal = bulk("Cu", cubic=True) * 2
    atoms = parse_structure(structure_bytes(crystal, "a.xyz"), "a.xyz")
    np.testing.assert_allclose(atoms.positions, crystal.positions)
    assert "periodic cell" in atoms.info["notes"][0]


def test_fixed_atoms_stay_fixed():
    held = Icosahedron("Cu", 2)
    held.constraints = FixAtoms([3])
    assert list(parse_structure(structure_bytes(held, "a.xyz"), "a.xyz").constraints[0].index) == [3]


@pytest.mark.parametrize("name", ["path.xyz", "path.pdb"])
def test_further_frames_are_mentioned_in_python_and_by_the_command(tmp_path, name, capsys):
    frames = [Icosahedron("Cu", 2), Icosahedron("Cu", 2, latticeconstant=4)]
    (tmp_path / name).write_bytes(structure_bytes(frames, name))
    with pytest.warns(UserWarning, match="more than one structure"):
        assert len(read_structure(tmp_path / name)) == 13
    assert main(["cluster", "13", "--searches=1", f"--start={tmp_path / name}"]) == 0
    assert "more than one structure" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        (dimer("Cu", "Qq1"), "a.xyz", "“Qq1” is not the symbol"),
        ("2\n\nCu 0 0 0\nCu 1,5 0 0\n", "a.xyz", "line 4, “Cu 1,5 0 0”"),
        ("2\n\nCu 0 0 0\nCu 1 0\n", "a.xyz", "line 4"),
        ("2\n\n1 1 0.0 0.0 0.5\n2 1 1.5 0.0 0.0\n", "a.xyz", "second column"),
        ("0\n\nnothing", "a.xyz", "no atoms"),
        ("x,y,z\n0,0,0\n0,0,one\n", "a.csv", "“z” holds more than numbers"),
        ("{}", "a.json", "format that .json"),
        ("2 C\nCu\n1 1 0 0 0\n", "a.gen", "fewer atoms"),
        ("some words", "a.pdb", "no atoms"),
    ],
)
def test_a_refusal_names_the_cause(text, name, cause):
    with pytest.raises(InputError, match=cause):
        parse_structure(text.encode(), name)
