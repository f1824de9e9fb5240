"""The neighbour graph of the rows: it sees curved clusters that a wide kernel does not."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from interplay.engines.core.arrays import Bools, Floats, Ints
from interplay.engines.core.compiled import kernel

_N_NEIGHBORS = 8
_N_CANDIDATES = 16
_DENSE = 0.02
"""Below this sparseness the rows lie on a curve or a sheet, which few neighbours would break into pieces."""
_ONE_SIDED = 0.05
"""The weight of an edge that only one of its ends has chosen, against a mutual one."""
_SMOOTHING = 0.8


@dataclass(frozen=True, eq=False)
class Graph:
    weights: sparse.csr_array
    degrees: Floats
    isolation: Floats
    """Half the squared distance to the nearest row, in the kernel's feature space."""
    sparseness: float
    """The mean isolation against the kernel's own scale: near 0 in the plane, and near 1 for text."""
    _spreads: dict[tuple[bytes, float], Floats] = field(default_factory=dict)

    def spread(self, codes: Ints, leak: float) -> Floats:
        """For each class, how much more of its labels than of the first class's diffuses to each row.

        The less that leaks away on the way, the farther a label reaches.
        """
        key = codes.tobytes(), leak
        if key not in self._spreads:  # each class's problem against the rest asks for the same
            scaling = self.degrees**-0.5
            system = LinearOperator(
                self.weights.shape,
                lambda v: (1 + leak) * v - scaling * (self.weights @ (scaling * v)),
                dtype=float,
            )
            first, *others = (scaling * (codes == k) / np.sum(codes == k) for k in range(codes.max() + 1))
            spreads = [scaling * cg(system, other - first, rtol=1e-3)[0] for other in others]
            self._spreads[key] = np.array([np.zeros(len(codes)), *spreads])
        return self._spreads[key]

    def smooth(self, values: Floats) -> Floats:
        """Mix each value with those of the rows a few edges away."""
        smoothed = values
        for _ in range(5):
            smoothed = (1 - _SMOOTHING) * values + _SMOOTHING * (self.weights @ smoothed) / self.degrees
        return smoothed

    def sweep(self, values: Floats) -> Floats:
        """Entry k − 1 is the normalised cut between the k highest values and the rest, for 0 < k < n."""
        order = np.argsort(-values, kind="stable")
        ranks, edges = np.argsort(order), self.weights.tocoo()
        changes = np.bincount(
            ranks[edges.row], edges.data * np.sign(ranks[edges.col] - ranks[edges.row]), len(ranks)
        )
        cuts, volumes = np.abs(np.cumsum(changes)[:-1]), np.cumsum(self.degrees[order])[:-1]
        return cuts / volumes + cuts / (self.degrees.sum() - volumes)

    def cut(self, is_positive: Bools) -> float:
        """The normalised cut of a split, which is 1 for a split that ignores the graph."""
        if is_positive.all() or not is_positive.any():
            return 1.0
        crossing, volume = is_positive @ (self.weights @ ~is_positive), self.degrees @ is_positive
        return float(crossing / volume + crossing / (self.degrees.sum() - volume))


@kernel
def _nearest(gram: Floats, diagonal: Floats, neighbors: Ints, distances: Floats) -> None:
    """Fill in each row's nearest rows and half their squared distances in feature space, nearest first."""
    n, last = len(gram), neighbors.shape[1] - 1
    for i in range(n):
        row, found, nearest = gram[i], neighbors[i], distances[i]
        # Looking at the following rows first makes a ring, not a star, of identical rows.
        for offset in range(1, n):
            j = i + offset if i + offset < n else i + offset - n
            distance = (diagonal[i] + diagonal[j]) / 2 - row[j]
            if distance < nearest[last]:
                slot = last
                while slot > 0 and distance < nearest[slot - 1]:
                    found[slot], nearest[slot] = found[slot - 1], nearest[slot - 1]
                    slot -= 1
                found[slot], nearest[slot] = j, distance


def neighbor_graph(gram: Floats) -> Graph:
    n = len(gram)
    shape = n, min(_N_CANDIDATES, n - 1)
    neighbors, distances = np.zeros(shape, dtype=int), np.full(shape, np.inf)
    diagonal = gram.diagonal().astype(float)
    _nearest(gram, diagonal, neighbors, distances)
    sparseness = float(distances[:, 0].mean() / (diagonal.mean() or 1.0))
    n_neighbors = _N_NEIGHBORS if sparseness > _DENSE else max(_N_NEIGHBORS, n // 20)
    # In many dimensions a few hubs are near to everything: measure distances against each row's own reach.
    relative = distances - distances[:, :n_neighbors].mean(axis=1)[neighbors] / 2
    chosen = np.argsort(relative, axis=1, kind="stable")[:, :n_neighbors]
    relative = np.take_along_axis(relative, chosen, axis=1)
    relative = relative - relative[:, :1]
    strengths = np.exp(-2 * relative / (relative[:, -1:] + 1e-30))
    ends = np.take_along_axis(neighbors, chosen, axis=1).ravel()
    choices = sparse.csr_array((strengths.ravel(), ends, np.arange(n + 1) * chosen.shape[1]), shape=(n, n))
    chosen_by = choices.T.tocsr()
    weights = _ONE_SIDED * (choices + chosen_by) + (choices * chosen_by).sqrt()
    return Graph(weights, weights.sum(axis=1), distances[:, 0], sparseness)
