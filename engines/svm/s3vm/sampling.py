"""Large tables: the search runs on a sample, and its answer is carried over to the other rows."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.svm.classifier import decide
from interplay.engines.svm.s3vm.problem import BinaryProblem, Proposal, S3VMIterate
from interplay.engines.svm.s3vm.snapshots import S3VMSnapshot, merge
from interplay.engines.svm.solvers.kernels import Rows, blocks_of
from interplay.engines.svm.solvers.large_tables import FeatureSolver, most_rows
from interplay.engines.svm.targets import UNLABELED

Extension = Callable[[BinaryProblem, Floats], Iterator[S3VMIterate]]
"""It solves a problem on many rows, from the values that the sample's answer gives them."""


def sample_rows(codes: Ints, size: int, random_state: Any = 0) -> Ints:
    """Random rows, among which are the labelled ones, or as many as fill half of them, and each class."""
    if len(codes) <= size:
        return np.arange(len(codes))
    order = check_random_state(random_state).permutation(len(codes))
    labeled = order[codes[order] != UNLABELED]
    firsts = labeled[np.unique(codes[labeled], return_index=True)[1]]
    return np.sort(pd.unique(np.concatenate([firsts, labeled[: size // 2], order]))[: max(size, len(firsts))])


def carry_over(
    snapshot: S3VMSnapshot, table: Rows, codes: Ints, sample: Ints, proposal: Proposal | None,
    extend: Extension, random_state: Any,
) -> Generator[S3VMSnapshot, None, tuple[S3VMSnapshot, Ints, Floats]]:  # fmt: skip
    """Returns the last snapshot, the rows that it was trained on, and its values on all rows."""
    is_trusted = snapshot.iterates[0].verdict.doubt <= 0.5
    useful = np.flatnonzero(is_trusted | (codes != UNLABELED))
    rows, progress = sample, np.linspace(len(sample) / len(codes), 1, 4)
    if not np.isin(useful, sample).all():
        rows = useful[sample_rows(codes[useful], most_rows(table, snapshot.model.kernel), random_state)]
        part = table[rows] if len(rows) < len(codes) else table
        values = yield from _evaluate(snapshot, part, *progress[:2])
        solver = FeatureSolver(snapshot.model, check_random_state(random_state))
        for _ in solver.fill(part):
            yield replace(snapshot, step="features", progress=progress[1])
        if proposal:
            given = proposal.codes[rows]
            proposal = proposal._replace(codes=np.where(given == UNLABELED, decide(values), given))
        problems = [
            replace(p, solver=solver, codes=codes[rows], proposal=proposal) for p in snapshot.problems
        ]
        streams = map(extend, problems, values.T) if problems[0].n_unlabeled else map(_supervise, problems)
        for snapshot in merge(problems, streams, *progress[1:3]):
            yield snapshot
        if len(rows) == len(codes):
            return snapshot, rows, snapshot.values
    return snapshot, rows, (yield from _evaluate(snapshot, table, snapshot.progress, 1.0))


def _supervise(problem: BinaryProblem) -> Iterator[S3VMIterate]:
    yield problem.unaided._replace(progress=1.0)


def _evaluate(
    snapshot: S3VMSnapshot, X: Rows, first: float, last: float
) -> Generator[S3VMSnapshot, None, Floats]:
    """The snapshot's values on many rows, while progress goes from `first` to `last`."""
    model, values = snapshot.model.compact(), np.empty((X.shape[0], len(snapshot.iterates)))
    for block in blocks_of(X):
        values[block] = model(X[block]).reshape(-1, values.shape[1])
        yield replace(snapshot, step="features", progress=first + (last - first) * block.stop / len(values))
    return values
