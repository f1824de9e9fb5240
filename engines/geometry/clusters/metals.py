"""Many-body potentials for metals, in which each further neighbour binds an atom less."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from ase.data import chemical_symbols

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.errors import InputError, SettingError
from interplay.engines.core.lanes import padded
from interplay.engines.core.settings import POSITIVE, require, whole
from interplay.engines.geometry.clusters.coordinates import checked_positions, symbols_of
from interplay.engines.geometry.clusters.embedding import STIFFNESS, energies_and_gradient
from interplay.engines.geometry.clusters.potentials import Potential

_CONTACTS = 11  # of the typical atom, which sets the units


class Tables(NamedTuple):
    """A potential for given atoms, in the units `r0` and `epsilon`. The kernels take the first four."""

    r0: float
    kinds: Ints
    table: Floats
    powers: tuple[int, int]
    epsilon: float
    lengths: Floats
    """Of the typical bond between each two elements."""


class MetalPotential(Potential):
    """E = Σᵢ (Σⱼ repulsionᵢⱼ − √Σⱼ densityᵢⱼ), with no cutoff."""

    def tables(self, n: int, symbols: Sequence[str] | None) -> Tables:
        raise NotImplementedError

    def _evaluate(self, structure: Any) -> tuple[Floats, Floats]:
        positions = checked_positions(structure)
        tables = self.tables(len(positions), symbols_of(structure))
        energies, gradient = energies_and_gradient(positions, *tables[:4])
        return tables.epsilon * energies, tables.epsilon / tables.r0 * gradient

    def energy_and_gradient(self, positions: Any) -> tuple[float, Floats]:
        energies, gradient = self._evaluate(positions)
        return float(energies.sum()), gradient

    def atom_energies(self, positions: Any) -> Floats:
        return self._evaluate(positions)[0]


class GuptaPair(NamedTuple):
    A: float
    xi: float
    p: float
    q: float
    r0: float


Pairs = dict[tuple[str, ...], GuptaPair]


@cache
def _published() -> Pairs:
    """Cleri and Rosato, Phys. Rev. B 48, 22 (1993). docs/clusters.md says where each value was checked."""
    lines = (files("interplay.engines.data") / "tables" / "gupta_parameters.csv").read_text().splitlines()
    return {tuple(row[:2]): GuptaPair(*map(float, row[2:])) for row in csv.reader(lines[1:])}


def _checked_pair(name: Any, values: Any) -> tuple[tuple[str, ...], GuptaPair]:
    elements = sorted(map(str, name if isinstance(name, tuple) else str(name).split("-")))
    if not 0 < len(elements) <= 2 or not set(elements) <= set(chemical_symbols):
        raise SettingError("parameters", f'must be for an element or a pair, such as "Cu-Au", not {name!r}.')
    try:
        pair = GuptaPair(**values) if isinstance(values, Mapping) else GuptaPair(*values)
    except TypeError as error:
        raise SettingError("parameters", f"of {name} must be A, xi, p, q and r0, not {values!r}.") from error
    for field, value in pair._asdict().items():
        require(f"{field} of {name}", value, POSITIVE)
    if pair.p <= pair.q:
        raise SettingError("parameters", f"of {name} must have p above q, or the atoms collapse.")
    return (elements[0], elements[-1]), GuptaPair(*map(float, pair))


class Gupta(MetalPotential):
    """The repulsion is A exp(−p(r/r₀ − 1)) and the density ξ² exp(−2q(r/r₀ − 1)), in eV and Å.

    `parameters` adds to the published ones, or replaces them: `{"Fe": (A, xi, p, q, r0), "Fe-Ni": ...}`.
    A pair that has none takes the geometric means of its elements' A and ξ, and the means of p, q and r₀.
    """

    knows_elements = True

    def __init__(self, parameters: Mapping[Any, Any] | None = None) -> None:
        if not isinstance(parameters, Mapping | None):
            raise SettingError("parameters", f'must be like {{"Fe": (A, xi, p, q, r0)}}, not {parameters!r}.')
        self._own = dict(_checked_pair(*entry) for entry in (parameters or {}).items())
        self._pairs = _published() | self._own
        super().__init__(parameters=_by_name(self._own))

    @property
    def elements(self) -> list[str]:
        return sorted(first for first, second in self._pairs if first == second)

    def covers(self, symbols: Sequence[str]) -> bool:
        return set(symbols) <= set(self.elements)

    def pair(self, first: str, second: str) -> GuptaPair:
        if missing := sorted({first, second} - {*self.elements}):
            raise InputError(
                f"Gupta has no parameters for {' or '.join(missing)}, only for {', '.join(self.elements)}. "
                "Give your own, or choose another potential."
            )
        ends = np.array([self._pairs[first, first], self._pairs[second, second]])
        mixed = GuptaPair(*np.sqrt(ends.prod(axis=0))[:2].tolist(), *ends.mean(axis=0)[2:].tolist())
        return self._pairs.get(tuple(sorted((first, second))), mixed)

    def parameters_for(self, symbols: Sequence[str] | None) -> dict[str, Any]:
        names = combinations_with_replacement(sorted(set(symbols or ())), 2)
        return _by_name({name: self.pair(*name) for name in names})

    def tables(self, n: int, symbols: Sequence[str] | None) -> Tables:
        if symbols is None:
            raise InputError('Gupta needs to know the elements: give Atoms, or a formula such as "Cu13".')
        return self._tables(tuple(symbols))

    @lru_cache(16)  # noqa: B019 (equal potentials share it)
    def _tables(self, symbols: tuple[str, ...]) -> Tables:
        elements, kinds, counts = np.unique(symbols, return_inverse=True, return_counts=True)
        pairs = [[self.pair(first, second) for second in elements.tolist()] for first in elements.tolist()]
        A, xi, p, q, r0 = np.array(pairs).transpose(2, 0, 1)
        # Where the energy of an atom with that many contacts is least, and its curvature for each bond.
        stretch = np.log(_CONTACTS**0.5 * A * p / (xi * q)) / (p - q)
        lengths, stiffness = r0 * (1 + stretch), 2 * A * np.exp(-p * stretch) * p * (p - q)
        if lengths.min() <= 0:
            raise InputError("Under these Gupta parameters the atoms collapse: A is too small against xi.")
        shares = counts / len(symbols)
        bond, epsilon = float(shares @ lengths @ shares), float(shares @ stiffness @ shares) / STIFFNESS
        terms = [np.log(A / epsilon) + p, p * bond / r0, 2 * (np.log(xi / epsilon) + q), 2 * q * bond / r0]
        table = np.stack(terms, axis=1)[:, :, np.resize(kinds, padded(len(kinds)))]
        return Tables(bond, kinds, np.ascontiguousarray(table), (0, 0), epsilon, lengths / bond)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Gupta) and self._own == other._own

    def __hash__(self) -> int:
        return hash(frozenset(self._own.items()))

    def __repr__(self) -> str:
        return f"Gupta({_by_name(self._own) or ''})"


def _by_name(pairs: Pairs) -> dict[str, Any]:
    return {"-".join(dict.fromkeys(name)): pair._asdict() for name, pair in pairs.items()}


@dataclass(unsafe_hash=True)
class SuttonChen(MetalPotential):
    """E = ε Σᵢ (½ Σⱼ (a/rᵢⱼ)ⁿ − c √Σⱼ (a/rᵢⱼ)ᵐ), for one element whose fcc lattice constant is a."""

    n: int = 12
    m: int = 6
    c: float = 144.41
    _: KW_ONLY
    epsilon: float = 1.0
    a: float = 1.0

    def __post_init__(self) -> None:
        require("m", self.m, whole(4, 19))
        require("n", self.n, whole(self.m + 1, 20))
        self.n, self.m = int(self.n), int(self.m)
        self._keep_as_parameters("c", "epsilon", "a")

    @property
    def title(self) -> str:
        return f"Sutton–Chen {self.n}-{self.m}"

    def tables(self, n: int, symbols: Sequence[str] | None) -> Tables:
        bond = (_CONTACTS**0.5 * self.n / (self.c * self.m)) ** (1 / (self.n - self.m / 2))
        depth = bond**-self.n * self.n * (self.n - self.m / 2) / STIFFNESS
        terms = [0.5 * bond**-self.n / depth, self.n, (self.c / depth) ** 2 * bond**-self.m, self.m]
        table = np.repeat(terms, padded(n)).reshape(1, 4, -1)
        kinds, powers = np.zeros(n, np.int64), (self.n, self.m)
        return Tables(self.a * bond, kinds, table, powers, self.epsilon * depth, np.ones((1, 1)))
