"""The stream of an S³VM fit, merged from those of its two-class problems."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.runs import Snapshot, StopReason
from interplay.engines.svm.kernels import Expansion
from interplay.engines.svm.problem import Iterate, Problem


@dataclass(frozen=True, kw_only=True, eq=False)
class S3VMSnapshot(Snapshot):
    model: Expansion
    """Call it on raw rows for their decision values."""
    objective: float
    """P of (2.1) at the present C*, summed over the two-class problems."""
    n_flipped: int
    """How many signs of unlabelled rows differ from the snapshot before."""
    iterates: tuple[Iterate, ...]
    """The state of the one problem of two classes, or of each class against the rest."""

    @property
    def values(self) -> Floats:
        """The decision values of the rows being searched, with a column for each iterate."""
        return np.column_stack([iterate.solution.values for iterate in self.iterates])


def _snapshot(
    problems: Sequence[Problem[Any]], iterates: Sequence[Iterate], before: Sequence[Iterate], progress: float
) -> S3VMSnapshot:
    weights = np.column_stack([iterate.solution.weights for iterate in iterates])
    bias = np.array([iterate.solution.bias for iterate in iterates])
    return S3VMSnapshot(
        step=min(iterates, key=lambda iterate: iterate.progress).step,
        progress=progress,
        model=problems[0].solver.model(weights, bias),
        objective=sum(
            problem.objective(iterate.solution, iterate.signs, iterate.weight)
            for problem, iterate in zip(problems, iterates, strict=True)
        ),
        n_flipped=sum(
            int((new.signs * old.signs < 0).sum()) for new, old in zip(iterates, before, strict=True)
        ),
        iterates=tuple(iterates),
    )


def merge(
    problems: Sequence[Problem[Any]], streams: Iterable[Iterator[Iterate]], first: float, last: float
) -> Iterator[S3VMSnapshot]:
    """Advance the problems' streams side by side, while progress goes from `first` to `last`."""
    before: Sequence[Any] = ()
    for news in zip_longest(*streams):
        before = before or news
        iterates = [new or old for new, old in zip(news, before, strict=True)]
        done = sum(iterate.progress for iterate in iterates) / len(iterates)
        yield _snapshot(problems, iterates, before, first + (last - first) * done)
        before = iterates


def conclude(problems: Sequence[Problem[Any]], last: S3VMSnapshot, codes: Ints) -> S3VMSnapshot:
    """The final snapshot: the last decision functions, with the classes that the rows were given."""
    iterates = [
        replace(iterate, step="done", signs=np.where(codes == problem.positive, 1.0, -1.0))
        for problem, iterate in zip(problems, last.iterates, strict=True)
    ]
    return replace(_snapshot(problems, iterates, last.iterates, 1.0), stop_reason=StopReason.FINISHED)
