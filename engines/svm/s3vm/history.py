"""What a fit passed through, kept so that it can be drawn without fitting again."""

from typing import NamedTuple

from interplay.engines.svm.s3vm.snapshots import S3VMSnapshot
from interplay.engines.svm.solvers.kernels import Expansion

SUPERVISED = "Supervised"
_STARTS = {"graph": "Graph", "component": "Component", "blend": "Blend", "sample": "All rows"}


class Training(NamedTuple):
    stage: str
    objective: float
    n_flipped: int
    """The labels that changed since the training before."""


def weight_text(weight: float) -> str:
    return "C* = C" if weight == 1 else f"C* = {weight:.2g} C"


class History:
    def __init__(self) -> None:
        self.trainings: tuple[Training, ...] = ()
        self.stages: dict[str, Expansion] = {}
        """The supervised SVM, then the last decision function of each C* and each other start."""
        self._n_flipped = 0

    def record(self, snapshot: S3VMSnapshot) -> bool:
        """Tell whether the snapshot brought a new SVM."""
        self._n_flipped += snapshot.n_flipped
        # With several classes, one problem may train while another labels.
        if snapshot.step in ("label", "bound", "features", "done") and len(snapshot.iterates) == 1:
            return False
        state = min(snapshot.iterates, key=lambda state: state.progress)
        stage = _STARTS.get(state.start, weight_text(state.weight) if state.weight else SUPERVISED)
        self.trainings += (Training(stage, snapshot.objective, self._n_flipped),)
        self.stages[stage], self._n_flipped = snapshot.model, 0
        return True
