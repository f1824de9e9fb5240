"""The neighbour graph of the rows: it sees curved clusters that a wide kernel does not."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import cg

from interplay.engines.core.arrays import Bools, Floats, Ints
from interplay.engines.core.compiled import kernel
from interplay.engines.svm.s3vm.recognition import row_keys
from interplay.engines.svm.solvers.gram import GramSolver

_N_NEIGHBORS = 8
_N_CANDIDATES = 16
_DENSE = 0.02
"""Below this sparseness the rows lie on a curve or a sheet, which few neighbours would break into pieces."""
_ONE_SIDED = 0.05
"""The weight of an edge that only one of its ends has chosen, against a mutual one."""
_SMOOTHING = 0.8
_BLOCK_ROWS = 256


@dataclass(frozen=True, eq=False)
class Graph:
    weights: sparse.csr_array
    degrees: Floats
    isolation: Floats
    """Half the squared distance to the nearest row, in the kernel's feature space."""
    sparseness: float
    """The mean isolation against the kernel's own scale: near 0 in the plane, and near 1 for text."""
    _spreads: dict[tuple[bytes, float], Floats] = field(default_factory=dict)

    @property
    def is_dense(self) -> bool:
        return self.sparseness < _DENSE

    @cached_property
    def _edges(self) -> sparse.coo_array:
        return self.weights.tocoo()

    def spread(self, codes: Ints, leak: float) -> Floats:
        """For each class, how much more of its labels than of the first class's diffuses to each row.

        The less that leaks away on the way, the farther a label reaches.
        """
        key = codes.tobytes(), leak
        if key not in self._spreads:  # each class's problem against the rest asks for the same
            scaling = self.degrees**-0.5
            system = -self.weights
            system.data *= scaling[self._edges.row] * scaling[self._edges.col]
            system += sparse.eye_array(len(codes), format="csr") * (1 + leak)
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
        ranks, edges = np.argsort(order), self._edges
        changes = np.bincount(
            ranks[edges.row], edges.data * np.sign(ranks[edges.col] - ranks[edges.row]), len(ranks)
        )
        cuts, volumes = np.abs(np.cumsum(changes)[:-1]), np.cumsum(self.degrees[order])[:-1]
        return cuts / volumes + cuts / (self.degrees.sum() - volumes)

    def cut(self, classes: Ints | Bools) -> float:
        """The normalised cut between the classes, which is 1 if they ignore the graph."""
        classes, edges = classes.astype(int), self._edges
        volumes, own = np.bincount(classes, self.degrees), classes[edges.row]
        crossing = np.bincount(own, edges.data * (own != classes[edges.col]), len(volumes))
        shares = crossing[volumes > 0] / volumes[volumes > 0]
        return float(shares.sum() / (len(shares) - 1)) if len(shares) > 1 else 1.0


@kernel
def _mark_copies(gram: Floats, diagonal: Floats, is_copy: Bools) -> None:
    """Mark the rows that repeat an earlier one, as far as single precision can tell."""
    for i in range(len(gram)):
        row, n_equal = gram[i], 0
        for j in range(i):
            n_equal += row[j] >= (1 - 1e-6) * (diagonal[i] + diagonal[j]) / 2
        is_copy[i] = n_equal > 0


@kernel
def _nearest(
    block: Floats, top: int, diagonal: Floats, is_copy: Bools, neighbors: Ints, distances: Floats
) -> None:
    """Fill in each row's nearest rows and half their squared distances in feature space, nearest first.

    The block is the part of the Gram matrix that begins at row `top`.
    """
    n, last = len(diagonal), neighbors.shape[1] - 1
    line = np.empty(n)
    for i in range(top, top + len(block)):
        row, found, nearest = block[i - top], neighbors[i], distances[i]
        for j in range(n):
            line[j] = np.inf if is_copy[j] else (diagonal[i] + diagonal[j]) / 2 - row[j]
        # In a sorted table the following rows are near, and soon rule out the others.
        for start, stop in ((i + 1, n), (0, i)):
            for j in range(np.uint64(start), np.uint64(stop)):
                if line[j] < nearest[last]:
                    slot = last
                    while slot > 0 and line[j] < nearest[slot - 1]:
                        found[slot], nearest[slot] = found[slot - 1], nearest[slot - 1]
                        slot -= 1
                    found[slot], nearest[slot] = j, line[j]


def neighbor_graph(gram: Floats) -> Graph:
    diagonal, is_copy = gram.diagonal().astype(float), np.zeros(len(gram), dtype=bool)
    _mark_copies(gram, diagonal, is_copy)
    return _connect([(0, gram)], diagonal, is_copy, _N_NEIGHBORS, _ONE_SIDED)


def graph_of_points(points: Floats, n_neighbors: int, one_sided: float) -> Graph:
    """For the linear kernel on more rows than a Gram matrix can hold."""
    blocks = ((top, points[top : top + _BLOCK_ROWS] @ points.T) for top in range(0, len(points), _BLOCK_ROWS))
    is_copy = pd.Index(row_keys(points)).duplicated()
    return _connect(blocks, np.square(points, dtype=float).sum(axis=1), is_copy, n_neighbors, one_sided)


def _connect(
    blocks: Iterable[tuple[int, Floats]], diagonal: Floats, is_copy: Bools, n_neighbors: int, one_sided: float
) -> Graph:
    """No row chooses a copy, or a dozen repeats of each row would leave the graph in pieces."""
    is_copy[:2] &= not is_copy[1:].all()  # the first row needs some neighbour
    n, n_distinct = len(diagonal), int(np.count_nonzero(~is_copy))
    shape = n, min(_N_CANDIDATES, n_distinct - 1)
    neighbors, distances = np.zeros(shape, dtype=int), np.full(shape, np.inf)
    for top, block in blocks:
        _nearest(block, top, diagonal, is_copy, neighbors, distances)
    sparseness = float(distances[~is_copy, 0].mean() / (diagonal.mean() or 1.0))
    n_neighbors = n_neighbors if sparseness > _DENSE else max(n_neighbors, n_distinct // 20)
    # In many dimensions a few hubs are near to everything: measure distances against each row's own reach.
    relative = distances - distances[:, :n_neighbors].mean(axis=1)[neighbors] / 2
    chosen = np.argsort(relative, axis=1, kind="stable")[:, :n_neighbors]
    relative = np.take_along_axis(relative, chosen, axis=1)
    relative = relative - relative[:, :1]
    strengths = np.exp(-2 * relative / (relative[:, -1:] + 1e-30))
    ends = np.take_along_axis(neighbors, chosen, axis=1).ravel()
    choices = sparse.csr_array((strengths.ravel(), ends, np.arange(n + 1) * chosen.shape[1]), shape=(n, n))
    chosen_by = choices.T.tocsr()
    weights = one_sided * (choices + chosen_by) + (choices * chosen_by).sqrt()
    return Graph(weights, weights.sum(axis=1), distances[:, 0], sparseness)


class GraphSolver(GramSolver):
    """A solver that also knows the neighbours of its rows."""

    @cached_property
    def graph(self) -> Graph:
        return neighbor_graph(self.gram)

    def widened(self, factor: float) -> Self:
        """With a Gaussian kernel so many times as wide, and the same neighbours."""
        solver = copy(self)
        solver.kernel = replace(self.kernel, gamma=self.kernel.gamma / factor**2)
        solver.gram = solver.kernel.gram(self.rows)
        solver.graph = replace(self.graph, isolation=1 - (1 - self.graph.isolation) ** factor**-2)
        return solver
