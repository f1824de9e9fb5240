"""The stream of an S³VM fit, merged from those of its two-class problems."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.runs import Snapshot, StopReason
from interplay.engines.svm.s3vm.problem import BinaryProblem, S3VMIterate
from interplay.engines.svm.solvers.kernels import Expansion


@dataclass(frozen=True, kw_only=True, eq=False)
class S3VMSnapshot(Snapshot):
    """Its figures are worked out when they are read, since a plain `fit` reads few."""

    problems: Sequence[BinaryProblem]
    iterates: tuple[S3VMIterate, ...]
    """The state of the one problem of two classes, or of each class against the rest."""
    before: tuple[S3VMIterate, ...]

    @property
    def values(self) -> Floats:
        """The decision values of the rows being searched, with a column for each iterate."""
        return np.array([iterate.solution.values for iterate in self.iterates]).T

    @cached_property
    def model(self) -> Expansion:
        """Call it on raw rows for their decision values."""
        weights = np.array([iterate.solution.weights for iterate in self.iterates]).T
        bias = np.array([iterate.solution.bias for iterate in self.iterates])
        return self.problems[0].solver.model(weights, bias)

    @cached_property
    def objective(self) -> float:
        """P of (2.1) at the present C*, summed over the two-class problems."""
        return sum(
            problem.objective(iterate.solution, iterate.signs, iterate.weight)
            for problem, iterate in zip(self.problems, self.iterates, strict=True)
        )

    @property
    def n_flipped(self) -> int:
        """How many signs of unlabelled rows differ from the snapshot before."""
        pairs = [(new.signs, old.signs) for new, old in zip(self.iterates, self.before, strict=True)]
        return sum(int(np.count_nonzero(new * old < 0)) for new, old in pairs if new is not old)


def merge(
    problems: Sequence[BinaryProblem],
    streams: Iterable[Iterator[S3VMIterate]],
    first: float,
    last: float,
) -> Iterator[S3VMSnapshot]:
    """Advance the problems' streams side by side, while progress goes from `first` to `last`."""
    before: tuple[S3VMIterate, ...] = ()
    for news in zip_longest(*streams):
        before = before or news
        iterates = tuple(new or old for new, old in zip(news, before, strict=True))
        done = sum(iterate.progress for iterate in iterates) / len(iterates)
        yield S3VMSnapshot(
            step=min(iterates, key=lambda iterate: iterate.progress).step,
            progress=first + (last - first) * done, problems=problems, iterates=iterates, before=before,
        )  # fmt: skip
        before = iterates


def shifted(snapshot: S3VMSnapshot, shifts: Floats) -> S3VMSnapshot:
    """With a constant added to each decision function."""
    if not shifts.any():
        return snapshot
    iterates = tuple(
        state._replace(solution=replace(svm := state.solution, bias=svm.bias + by, values=svm.values + by))
        for state, by in zip(snapshot.iterates, shifts, strict=True)
    )
    return replace(snapshot, iterates=iterates)


def conclude(last: S3VMSnapshot, codes: Ints) -> S3VMSnapshot:
    """The final snapshot: the last decision functions, with the classes that the rows were given."""
    iterates = tuple(
        iterate._replace(step="done", signs=np.where(codes == problem.positive, 1.0, -1.0))
        for problem, iterate in zip(last.problems, last.iterates, strict=True)
    )
    done = replace(last, step="done", progress=1.0, stop_reason=StopReason.FINISHED)
    return replace(done, iterates=iterates, before=last.iterates)
