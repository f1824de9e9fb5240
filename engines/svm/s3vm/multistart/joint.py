"""The labelling problem (2.19) for many classes at once.

Each row is shared out softly among the classes, under their shares. The rows then get new scores from their
neighbours in the graph and from a linear discriminant, and are shared out again.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.svm.s3vm import constants as fitted
from interplay.engines.svm.s3vm.balance import Balance
from interplay.engines.svm.s3vm.multistart.graph import graph_of_points
from interplay.engines.svm.solvers.kernels import Rows
from interplay.engines.svm.targets import UNLABELED

_N_COMPONENTS, _N_GRAPH_COMPONENTS = 128, 64
_N_ROUNDS = 10


class Recipe(NamedTuple):
    """How a row's scores are made: the weights of its neighbours' classes and of the discriminant."""

    hops: int
    neighbors: float
    discriminant: float
    first_spread: float
    first_discriminant: float
    """Like `first_spread`, a weight in the first scores, which come from the labelled rows alone."""


class Answer(NamedTuple):
    memberships: Floats
    """For each row, its part in each class."""
    scores: Floats
    """Those that the memberships came from. They do not count a row's own label."""
    strain: float
    """How far the multipliers had to move the scores to meet the shares."""


class Layout:
    """The rows on their principal components, and their neighbours there."""

    def __init__(self, rows: Rows, n_classes: int) -> None:
        axes = randomized_svd(rows, min(_N_COMPONENTS, *rows.shape), n_iter=1, random_state=0)[2]
        points = rows @ axes.T
        points -= points.mean(axis=0)
        points /= np.abs(points).max() or 1
        n_neighbors = int(np.clip(len(points) / n_classes * fitted.REACH, 3, fitted.N_NEIGHBORS))
        self.graph = graph_of_points(points[:, :_N_GRAPH_COMPONENTS], n_neighbors, fitted.ONE_SIDED)
        steps = sparse.diags_array(0.8 / self.graph.degrees) @ self.graph.weights
        self.walk = sparse.csr_array(steps + 0.2 * sparse.eye_array(len(points)), dtype=np.float32)
        # The components beyond one for each class are mostly noise, so whitening stops short of them.
        variances, turn = np.linalg.eigh(points.T.astype(float) @ points)
        noise = fitted.SHRINKAGE * variances[-min(n_classes + 1, len(variances))] + 1e-4 * variances[-1]
        self.whitened = points @ (turn / np.sqrt(variances + noise + 1e-12)).astype(np.float32)
        self.leverages = np.square(self.whitened).sum(axis=1, keepdims=True)


class JointProblem:
    def __init__(self, layout: Layout, codes: Ints, shares: Sequence[Balance]) -> None:
        self.layout, self.codes, self.unlabeled = layout, codes, codes == UNLABELED
        self.known = (codes[:, None] == np.arange(len(shares))).astype(np.float32)
        ranges = np.array([(share.low, share.expected, share.high) for share in shares], np.float32)
        self.fewest, self.expected, self.most = ranges.T * np.count_nonzero(self.unlabeled)

    def solve(self, recipe: Recipe, counts: Floats, pull: float) -> Answer:
        """Share out and score in turn. With a `pull` of 1 the classes get these counts; with 0, any."""
        spread, discriminant = self._first_scores
        scores = recipe.first_spread * spread + recipe.first_discriminant * discriminant
        answer = self._share_out(scores, counts, pull)
        for _ in range(_N_ROUNDS):
            votes = answer.memberships
            for _ in range(recipe.hops):
                votes = self.layout.walk @ votes
            scores = recipe.neighbors * votes
            if recipe.discriminant:
                scores += recipe.discriminant * self.discriminant(answer.memberships)
            answer = self._share_out(scores, counts, pull)
        return answer

    def _share_out(self, scores: Floats, counts: Floats, pull: float) -> Answer:
        """Sinkhorn's scaling: each class has a multiplier, as the one balance of two classes has λ."""
        odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -25))
        free, factors = odds[self.unlabeled], np.ones(len(counts), np.float32)
        for _ in range(10):
            sizes = (1 / (free @ factors)) @ free
            factors = np.clip((counts / sizes) ** pull, self.fewest / sizes, self.most / sizes)
        odds *= factors
        memberships = np.where(self.unlabeled[:, None], odds / odds.sum(axis=1, keepdims=True), self.known)
        return Answer(memberships, scores, float(np.log(factors).std()))

    def discriminant(self, memberships: Floats) -> Floats:
        """Fisher's linear scores, each row left out of its class's mean. Its own class leads by about 1."""
        points, sizes = self.layout.whitened, memberships.sum(axis=0)
        sums = memberships.T @ points
        within = np.eye(points.shape[1], dtype=np.float32) - 0.95 * (sums.T / sizes) @ sums
        weights = memberships + fitted.LABEL_WEIGHT * self.known
        weights /= weights.sum(axis=0)
        means = points.T @ weights
        directions = np.linalg.solve(within, means)
        norms = (means * directions).sum(axis=0)
        return (points @ directions - self.layout.leverages * weights - norms / 2) / (norms.mean() + 1e-12)

    @cached_property
    def _first_scores(self) -> tuple[Floats, Floats]:
        graph = self.layout.graph
        spread = graph.spread(self.codes, fitted.SLOW_LEAK if graph.is_dense else fitted.LEAK).T
        discriminant = self.discriminant(self.known)
        return _standardised(spread), _standardised(discriminant + self.layout.walk @ discriminant)


def _standardised(scores: Floats) -> Floats:
    scores = scores - scores.mean(axis=1, keepdims=True)
    return (scores / (scores.std() or 1)).astype(np.float32)
