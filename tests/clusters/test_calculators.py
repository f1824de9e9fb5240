import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
from ase import Atoms
from ase.calculators.calculator import CalculationFailed
from ase.calculators.emt import EMT
from ase.calculators.lj import LennardJones as AseLennardJones
from ase.cluster import Icosahedron
from ase.constraints import FixAtoms
from ase.db import connect

from interplay.engines.core.errors import InputError
from interplay.engines.data.structures import FORMATS, read_structure, write_structure
from interplay.engines.geometry import Gupta, Morse, analyze_cluster, find_cluster, iter_find_cluster, relax

pytestmark = pytest.mark.usefixtures("short_scouting")


@pytest.fixture
def short_scouting(monkeypatch):
    monkeypatch.setattr("interplay.engines.geometry.clusters.guided._SCOUTED_ATOMS", 4000)


class Watched(EMT):
    """Fails when told to, and checks that the atoms are in their cell."""

    def __init__(self, failing=()):
        super().__init__()
        self.failing, self.n_calls = failing, 0

    def calculate(self, atoms, *arguments):
        self.n_calls += 1
        if self.n_calls in self.failing:
            raise CalculationFailed("SCF did not converge")
        assert not atoms.cell.any() or abs(atoms.get_scaled_positions(wrap=False) - 0.5).max() < 0.5
        super().calculate(atoms, *arguments)


class Exchanged(Gupta):
    """Takes copper for gold and gold for copper, so that it always disagrees with the guide."""

    def energy_and_gradient(self, atoms):
        return super().energy_and_gradient(Atoms(29 + 79 - atoms.numbers, atoms.positions))


class Foreign(EMT):
    implemented_properties = ["energy", "forces"]

    def calculate(self, atoms, *_):
        self.atoms, (energy, gradient) = atoms.copy(), Exchanged().energy_and_gradient(atoms)
        self.results = {"energy": energy, "forces": -gradient}


def test_a_calculator_orders_the_elements_against_the_guide():
    result = find_cluster("Au1Cu12", Foreign(), max_local_searches=12)
    assert result.energy == pytest.approx(find_cluster("Cu1Au12", max_local_searches=200).energy, abs=1e-5)
    assert result.cluster.atom_energies is None


def test_a_failed_calculation_is_skipped_and_endless_failure_is_named():
    with pytest.warns(UserWarning, match="SCF did not converge"):
        result = find_cluster("Cu6", Watched(failing=(2, 6)), max_local_searches=3)
    assert result.n_local_searches == 3
    assert result.cluster.atom_energies.sum() == pytest.approx(result.energy)
    with pytest.warns(UserWarning, match="skips"), pytest.raises(InputError, match="SCF did not converge"):
        find_cluster("Cu4", Watched(failing=range(10**6)))


@pytest.mark.filterwarnings("ignore:.*leave the cell")
@pytest.mark.parametrize("potential", [Watched(), Gupta()], ids=["calculator", "Gupta"])
@pytest.mark.parametrize("constraint", [None, FixAtoms([0, 1])], ids=["free", "fixed"])
def test_the_users_atoms_come_back_whole(potential, constraint):
    start = Atoms(
        "Cu3Au3", Icosahedron("Cu", 2).positions[:6], charges=range(6), magmoms=[1] * 6, info={"job": 7}
    )
    start.center(vacuum=4)
    start.set_constraint(constraint)
    atoms = find_cluster(6, potential, start=start, max_local_searches=5).minima[-1].to_ase()
    assert abs(atoms.get_scaled_positions(wrap=False) - 0.5).max() < 0.5
    assert (atoms.cell == start.cell).all()
    assert atoms.get_initial_charges().tolist() == [*range(6)]
    assert (atoms.get_initial_magnetic_moments().sum(), atoms.info["job"]) == (6, 7)
    assert len(atoms.constraints) == bool(constraint)
    assert not constraint or (atoms.positions[:2] == start.positions[:2]).all()


def test_a_calculator_with_other_bonds_gets_another_guide():
    result = find_cluster("Cu7", AseLennardJones(rc=100), max_local_searches=2)
    assert result.energy == pytest.approx(-16.505384, abs=1e-5)


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_export_records_the_potential_and_opens_again(tmp_path, suffix):
    path, cluster = tmp_path / f"best{suffix}", relax(Icosahedron("Cu", 2))
    write_structure(path, cluster.to_ase())
    assert all(word in path.read_text() for word in ("Gupta", "eV", "1.224"))
    assert analyze_cluster(read_structure(path)).energy == pytest.approx(cluster.energy, abs=1e-3)


KILLED_IN_A_WRITE = """
import os, sys
from ase.db.sqlite import SQLite3Database as Database
from interplay.engines.geometry import find_cluster
write = Database._write
Database._write = lambda *arguments: write(*arguments) < 30 or os._exit(9)
find_cluster(31, checkpoint=sys.argv[1], max_seconds=60)
"""


def test_a_checkpoint_survives_a_kill_within_a_write(tmp_path):
    path = tmp_path / "search.db"
    assert subprocess.run([sys.executable, "-c", KILLED_IN_A_WRITE, path]).returncode == 9
    kept = [row.energy for row in connect(path).select()]
    assert 0 < len(kept) < 30
    assert find_cluster(31, checkpoint=path, max_local_searches=1).energy == pytest.approx(min(kept))


def test_a_checkpoint_holds_each_result_and_the_search_goes_on(tmp_path):
    path = tmp_path / "search.db"
    *_, first = islice(iter_find_cluster("Cu10Au9", checkpoint=path), 2)
    assert min(row.energy for row in connect(path).select()) == first.energy
    second = find_cluster("Au9Cu10", checkpoint=path, max_local_searches=1)
    assert [each.energy for each in second.minima] == [each.energy for each in first.minima]
    assert Gupta().energy_and_gradient(second.minima[1])[0] == pytest.approx(second.minima[1].energy)
    courses = [find_cluster("Cu10Au9", checkpoint=path, max_local_searches=40).latest for _ in range(2)]
    assert courses[0] != courses[1]


def test_a_file_of_another_system_is_refused_and_left_alone(tmp_path):
    path, foreign, text = tmp_path / "search.db", tmp_path / "foreign.db", tmp_path / "text.db"
    find_cluster("Ar7", Morse(6), checkpoint=path, max_local_searches=1)
    connect(foreign).write(Atoms("Ar7", np.eye(7, 3)))
    text.write_text("not a database, though long enough to have a header")
    for file, system, potential, cause in [
        (path, "Ar8", Morse(6), "formula Ar7"),
        (path, "Ar7", None, "potential Morse"),
        (path, "Ar7", Morse(7), "parameters"),
        (foreign, "Ar7", None, "no checkpoint"),
        (text, "Ar7", None, "not a database"),
    ]:
        before = file.read_bytes()
        with pytest.raises(InputError, match=cause):
            find_cluster(system, potential, checkpoint=file)
        assert file.read_bytes() == before
