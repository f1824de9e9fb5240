"""The minima of a search, kept in an `ase.db` file as they are found."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from ase.db import connect

from interplay.engines.core.errors import InputError
from interplay.engines.data.files import PathLike, check_output, require_suffix
from interplay.engines.geometry.clusters.coordinates import free_atoms
from interplay.engines.geometry.clusters.problem import ClusterProblem
from interplay.engines.geometry.clusters.results import ClusterResult, describe
from interplay.engines.geometry.search.problem import Minimum

_VERSION = 1


def _system(problem: ClusterProblem) -> dict[str, str]:
    """What the energies in a file depend on. Keys are worded for the message that refuses another file."""
    atoms, facts = problem.atoms, describe(problem.potential, problem.symbols)
    system = {
        "formula": str(problem.n) if atoms is None else atoms.get_chemical_formula(),
        "potential": facts["potential"],
        "parameters": facts["potential_parameters"],
    }
    if atoms is None:
        return system
    details = {
        "constraints": [repr(each.todict()) for each in atoms.constraints],
        "fixed positions": np.delete(atoms.positions, free_atoms(atoms), axis=0).round(6).tolist(),
        "cell": atoms.cell.tolist() if atoms.cell.any() else [],
        "charges": sorted(filter(None, atoms.get_initial_charges().tolist())),
        "magnetic moments": atoms.get_initial_magnetic_moments().tolist() * atoms.has("initial_magmoms"),
    }
    return system | {name: json.dumps(value) for name, value in details.items() if value}


class Checkpoint:
    """Each write is one transaction of SQLite's, which a kill leaves whole or undone."""

    def __init__(self, path: PathLike, problem: ClusterProblem) -> None:
        require_suffix(path, [".db"])
        check_output(path)
        self._path, self._problem, system = Path(path).expanduser(), problem, _system(problem)
        with self._naming_faults():
            if not self._path.exists() or not self._path.stat().st_size:
                self._create(system)
            self._database = connect(self._path, use_lock_file=False)  # a kill would leave a lock behind
            self._database.count()  # ASE reads the metadata on connecting
            facts = self._database.metadata.get("interplay", {})
            self._check(facts, system)
            self.minima = tuple(map(self._minimum, self._database.select(sort="energy", limit=100)))
            self.run: int = facts["runs"]
            """How many runs came before this one."""
            self._database.metadata = self._database.metadata | {"interplay": facts | {"runs": self.run + 1}}

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"Cannot use {self._path} as a checkpoint: {error}.") from error

    def _create(self, system: dict[str, str]) -> None:
        """Elsewhere first, since ASE makes its tables one at a time."""
        with TemporaryDirectory(dir=self._path.parent, prefix=".") as folder:
            draft = Path(folder, self._path.name)
            facts = {"version": _VERSION, "system": system, "runs": 0}
            connect(draft, use_lock_file=False).metadata = {"interplay": facts}
            draft.replace(self._path)

    def _check(self, facts: dict[str, Any], system: dict[str, str]) -> None:
        if facts.get("version") != _VERSION:
            raise InputError(f"{self._path} is no checkpoint of this version of Interplay. Name a new file.")
        for name in system | facts["system"]:
            if (theirs := facts["system"].get(name, "none")) != (ours := system.get(name, "none")):
                raise InputError(
                    f"{self._path} is a search of another system, with the {name} {theirs} and not {ours}. "
                    "Name a new file."
                )

    def _minimum(self, row: Any) -> Minimum:
        """Its atoms may have been in another order: Au19Cu19 is Cu19Au19."""
        point = row.positions.copy()
        if self._problem.atoms is not None:
            ours = self._problem.atoms.numbers.argsort(kind="stable")
            point[ours] = row.positions[row.numbers.argsort(kind="stable")]
        return Minimum(row.energy, point)

    def follow(self, results: Iterable[ClusterResult]) -> Iterator[ClusterResult]:
        """Pass each result on, once the minima that are new in it are in the file."""
        kept = set(self.minima)
        for result in results:
            if not kept.issuperset(result.lowest):
                with self._naming_faults(), self._database as database:
                    for minimum, cluster in zip(result.lowest, result.minima, strict=True):
                        if minimum not in kept:
                            database.write(cluster.to_ase(), **cluster.provenance)
                kept = set(result.lowest)
            yield result
