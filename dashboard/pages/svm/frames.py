"""What the page keeps of each moment of a run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.runs import Snapshot, StopReason
from interplay.engines.svm.lecture.base import PairwiseSVM
from interplay.engines.svm.lecture.kmeans import Clustering
from interplay.engines.svm.lecture.margin import Inseparable
from interplay.engines.svm.lecture.snapshots import LectureSnapshot

State = LectureSnapshot | Clustering


@dataclass(frozen=True, kw_only=True, eq=False)
class Frame(Snapshot):
    X: Floats
    sides: Ints
    """Each point's class, 0 or 1."""
    states: tuple[State, ...] = ()
    """The run so far; none if the points pose no problem."""
    model: PairwiseSVM | None = None


def frames_of(first: Frame, states: Iterator[State]) -> Iterator[Frame]:
    frame = first
    try:
        for state in states:
            so_far = frame.states if state.step == "done" else (*frame.states, state)
            frame = replace(
                first, step=state.step, progress=state.progress, stop_reason=state.stop_reason, states=so_far
            )
            yield frame
    except Inseparable:
        yield replace(frame, step="inseparable", progress=1.0, stop_reason=StopReason.FINISHED, model=None)
