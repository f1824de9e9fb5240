"""Which atoms touch, and what that says of each. Cutoffs follow the structure's own bond length."""

from collections import Counter

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.compiled import kernel
from interplay.engines.geometry.clusters.coordinates import bond_length, squared_distance

CUTOFF = 1.2
"""In bond lengths. An atom's shortest bond is about 0.96 r₀, so this is the thesis's 1.15 r₀."""
FULL_SHELL = 12
"""An atom with this many contacts belongs to the core."""

Signature = tuple[int, ...]
"""Of a bond: for each atom that touches both its ends, how many of those atoms it touches."""
_TWO_PAIRS, _CHAIN, _RING = (1, 1, 1, 1), (0, 1, 1, 2), (2, 2, 2, 2, 2)  # known as 421, 422 and 555


@kernel
def _list_pairs(positions: Floats, reach: float, pairs: Ints) -> int:
    """Count the pairs within reach, and write as many of them as there is room for."""
    count = 0
    for j in range(len(positions)):
        for i in range(j):
            if squared_distance(positions, i, positions, j) <= reach * reach:
                if count < len(pairs):
                    pairs[count, 0], pairs[count, 1] = i, j
                count += 1
    return count


def find_bonds(positions: Floats) -> Ints:
    """The pairs of atoms in contact, one a row."""
    return pairs_within(positions, CUTOFF * bond_length(positions))


def pairs_within(positions: Floats, reach: float) -> Ints:
    pairs = np.empty((7 * len(positions), 2), np.int64)
    while (count := _list_pairs(positions, reach, pairs)) > len(pairs):
        pairs = np.empty((count, 2), np.int64)
    return pairs[:count]


def count_contacts(bonds: Ints, n_atoms: int) -> Ints:
    return np.bincount(bonds.ravel(), minlength=n_atoms)


def bond_signatures(bonds: Ints, n_atoms: int) -> list[Counter[Signature]]:
    """Common-neighbour analysis: for each atom, how many bonds it has of each signature."""
    neighbours: list[set[int]] = [set() for _ in range(n_atoms)]
    for i, j in bonds.tolist():
        neighbours[i].add(j)
        neighbours[j].add(i)
    signatures: list[Counter[Signature]] = [Counter() for _ in range(n_atoms)]
    for i, j in bonds.tolist():
        common = neighbours[i] & neighbours[j]
        signature = tuple(sorted([len(neighbours[k] & common) for k in common]))
        signatures[i][signature] += 1
        signatures[j][signature] += 1
    return signatures


def local_structure(signatures: Counter[Signature]) -> str:
    """Of one atom: "fcc", "hcp", "five-fold", or "other", as most surface atoms are."""
    if signatures[_RING]:
        return "five-fold"
    if signatures[_TWO_PAIRS] == FULL_SHELL:
        return "fcc"
    return "hcp" if signatures[_TWO_PAIRS] == signatures[_CHAIN] == 6 else "other"


def name_motif(signatures: list[Counter[Signature]]) -> str:
    """The family of a cluster, from how its five-fold axes meet."""
    n_rings = Counter(atom[_RING] for atom in signatures if atom[_RING])
    if not n_rings:
        crystal = Counter(map(local_structure, signatures))
        return "twinned fcc" if crystal["hcp"] else "fcc" if crystal["fcc"] else "other"
    if max(n_rings) <= 2 and n_rings[1] == 2:
        return "decahedral"
    if n_rings[12] > 1:
        return "polyicosahedral"
    return "icosahedral" if max(n_rings) >= 6 else "other"
