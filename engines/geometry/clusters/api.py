"""Relax a cluster, look into one, or search for the lowest."""

import warnings
from collections.abc import Iterator
from typing import Any

from ase import Atoms

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.core.executors import make_executor
from interplay.engines.core.runs import drained
from interplay.engines.core.settings import POSITIVE, require, whole
from interplay.engines.data.structures import atoms_of_formula
from interplay.engines.geometry.clusters.coordinates import bond_length, checked_positions, stretch_if_regular
from interplay.engines.geometry.clusters.portfolio import Portfolio
from interplay.engines.geometry.clusters.potentials import LennardJones, PairPotential
from interplay.engines.geometry.clusters.problem import TOLERANCE, ClusterProblem
from interplay.engines.geometry.clusters.relaxation import settle
from interplay.engines.geometry.clusters.results import Cluster, ClusterResult
from interplay.engines.geometry.search.budget import Budget
from interplay.engines.geometry.search.driver import iter_search
from interplay.engines.geometry.search.problem import Method

MAX_ATOMS = 20_000
_LENNARD_JONES = LennardJones()


def _symbols(structure: Any) -> tuple[str, ...] | None:
    symbols = getattr(structure, "symbols", None)
    return None if symbols is None else tuple(symbols)


def _problem(n: int, potential: Any, atoms: Any, r0: float | None = None) -> ClusterProblem:
    if isinstance(potential, PairPotential) and not getattr(atoms, "constraints", None):
        return ClusterProblem(n, potential, _symbols(atoms))
    if isinstance(potential, type) or not hasattr(potential, "get_forces"):
        raise InputError(
            f"potential must be LennardJones(), Morse() or an ASE calculator, not {potential!r}."
        )
    if _symbols(atoms) is None:
        raise InputError(
            'An ASE calculator needs to know the elements: give Atoms, or a formula such as "Cu13".'
        )
    from interplay.engines.geometry.clusters.calculator import CalculatorProblem  # SciPy is slow to import

    return CalculatorProblem(atoms if isinstance(atoms, Atoms) else atoms.to_ase(), potential, r0)


def _in_units_of_r0(point: Floats, stretch: float) -> Floats:
    """Bonds that are far from r₀ were measured in another unit of length."""
    return point if 0.6 < stretch < 1.3 else point / stretch


def relax(positions: Any, potential: Any = _LENNARD_JONES, *, tolerance: float = TOLERANCE) -> Cluster:
    """Descend from N × 3 coordinates, or ASE's `Atoms`, to a minimum with at most that RMS gradient."""
    point = checked_positions(positions)
    if tolerance is not TOLERANCE:
        require("tolerance", tolerance, POSITIVE)
    is_pairwise = isinstance(potential, PairPotential)
    problem = _problem(len(point), potential, positions, None if is_pairwise else bond_length(point))
    if is_pairwise and not getattr(positions, "constraints", None):
        point = _in_units_of_r0(point, stretch_if_regular(point, potential.r0))
    minimum, converged = settle(problem, point, float(tolerance))
    if not converged:
        warnings.warn(f"The relaxation stopped with an RMS gradient above {tolerance:g}.", stacklevel=2)
    return Cluster.at(minimum, problem)


def analyze_cluster(positions: Any, potential: PairPotential = _LENNARD_JONES) -> Cluster:
    """A structure as it stands, in any unit of length: the potential's r₀ is fitted to it."""
    if not isinstance(potential, PairPotential):
        raise InputError(f"potential must be LennardJones() or Morse(), not {potential!r}.")
    point = checked_positions(positions)
    fitted = potential.fitted_to(point)
    return Cluster(fitted.energy_and_gradient(point)[0], point, fitted, _symbols(positions))


def _adopt(start: Any, problem: ClusterProblem) -> Floats:
    point = checked_positions(start)
    if len(point) != problem.n:
        raise InputError(f"start has {len(point)} atoms, but the cluster has {problem.n}.")
    return _in_units_of_r0(point, bond_length(point) / problem.model.r0)


def iter_find_cluster(
    n: int | str,
    potential: Any = _LENNARD_JONES,
    *,
    method: Method | None = None,
    seed: int | None = 0,
    max_seconds: float | None = None,
    max_local_searches: int | None = None,
    target: float | None = None,
    start: Any = None,
    n_jobs: int | None = 1,
    spark: bool | str | None = None,
) -> Iterator[ClusterResult]:
    """Search for the lowest cluster of n atoms, or of a formula such as "Cu13".

    `potential` is a pair potential or any ASE calculator. With neither budget, it takes n/5 seconds and at
    most 10. `target` stops it at that energy, to 1e-6 ε. `start` is coordinates, `Atoms` or a result.
    """
    atoms, n_atoms = start, n
    if isinstance(n, str) and not n.isdigit():
        named = atoms_of_formula(n, MAX_ATOMS)
        atoms, n_atoms = start if _symbols(start) else named, len(named)
        if sorted(atoms.symbols) != sorted(named.symbols):
            raise InputError(f"start does not have the elements of {n}.")
    require("The number of atoms", n_atoms, whole(2, MAX_ATOMS))
    if isinstance(potential, PairPotential) and getattr(start, "constraints", None):
        raise InputError(
            f"start has the constraint {type(start.constraints[0]).__name__}, but a search under a pair "
            "potential moves every atom. Remove the constraint, or use relax, which keeps it."
        )
    problem = _problem(int(n_atoms), potential, atoms)
    first = None if start is None else _adopt(start, problem)
    if isinstance(potential, PairPotential):
        budget = Budget(max_seconds, max_local_searches, target, size=problem.n)
    else:  # a calculator is slow, and keeps state between calls, so threads cannot share one
        budget, n_jobs = Budget(max_seconds, max_local_searches, target), 1
    states = iter_search(problem, method or Portfolio(), first, seed, budget, make_executor(n_jobs, spark))
    return (ClusterResult(problem=problem, **vars(state)) for state in states)


find_cluster = drained(iter_find_cluster)
