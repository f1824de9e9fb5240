"""The settings of the S³VM page, and what clicks do to them."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
import param

from interplay.dashboard.components.handiwork import HandiworkApp
from interplay.dashboard.components.pointer import Position
from interplay.dashboard.pages.s3vm.board import MAX_ADDED, Board, Dataset
from interplay.engines.data.classification import CLASSIFICATION_SETS, GENERATORS, load_classification
from interplay.engines.svm import QNS3VM, BranchAndBoundS3VM, LagrangeanS3VM, S3VMLight
from interplay.engines.svm.s3vm.base import BaseS3VM

OWN = "Your table"
METHODS: dict[str, tuple[str, Callable[..., BaseS3VM]]] = {
    "lagrangean": ("Lagrangean S³VM", partial(LagrangeanS3VM, labelling="cutting_plane")),
    "thesis": ("Algorithm 2", partial(LagrangeanS3VM.thesis, gamma="auto")),
    "light": ("S³VM-light", S3VMLight),
    "qn": ("QN-S³VM", QNS3VM),
    "exact": ("Branch and bound", BranchAndBoundS3VM),
    "svm": ("Supervised SVM", lambda **settings: LagrangeanS3VM(**settings).set_params(unlabeled_weight=0)),
}
_METHOD_CHOICES = {label: key for key, (label, _) in METHODS.items()}
_RATIO = ("r", "auto_r")
_LABELS_PER_CLASS = 10


@lru_cache(maxsize=16)
def _built_in(name: str, n_rows: int, noise: float, seed: int) -> Dataset:
    return Dataset(*load_classification(name, n_rows, noise, seed))


class S3VMSettings(HandiworkApp):
    data = param.Selector(objects=CLASSIFICATION_SETS, label="Data", doc="The rows to classify.")
    n_labels = param.Integer(
        4, bounds=(2, 1_000_000), softbounds=(2, 200), label="Labels ℓ", doc="The rows whose class is shown."
    )
    unlabeled_weight = param.Number(
        1.0, bounds=(0, 100), softbounds=(0, 1), step=0.01, label="Weight C*/C",
        doc="Of unlabelled rows; 0 is the supervised SVM.",
    )  # fmt: skip
    r = param.Number(0.5, bounds=(0.001, 0.999), softbounds=(0.05, 0.95), step=0.01, label="Class share r")
    auto_r = param.Boolean(True, label="Estimate r", doc="Moving r turns this off.")
    method = param.Selector(objects=_METHOD_CHOICES, label="Method", doc="How to search for the labels.")
    rival = param.Selector(
        objects={"Nothing": "none"} | _METHOD_CHOICES,
        label="Beside it",
        doc="A second method, on the same rows.",
    )
    undo = param.Event(label="Undo my clicks", doc="Restore the points and labels.")
    C = param.Number(
        4.0,
        bounds=(1e-3, 1e4),
        softbounds=(0.1, 100),
        label="Penalty C",
        doc="The cost of a margin violation.",
    )
    kernel = param.Selector(
        objects={"RBF": "auto", "Linear": "linear"}, label="Kernel", doc="The shape of the boundary."
    )
    width = param.Number(
        1.0, bounds=(0.01, 100), softbounds=(0.1, 10), label="Kernel width",
        doc="1 is the spread of the data; less bends more.",
    )  # fmt: skip
    noise = param.Number(
        0.08, bounds=(0, 2), softbounds=(0, 0.4), step=0.01, label="Noise", doc="How far the points scatter."
    )
    n_rows = param.Integer(
        400, bounds=(8, 20_000), softbounds=(20, 2000), label="Rows n", doc="How many points to draw."
    )
    added = param.List(doc="The points added by clicking.")
    edits = param.List(doc="The labels changed by clicking: pairs of a row and a class's position, or −1.")

    common = (
        "data", "n_labels", "unlabeled_weight", *_RATIO, "C", "width", "noise", "method", "rival", "undo",
        "bring_back",
    )  # fmt: skip
    folded = ("kernel", "n_rows", "seed")
    logarithmic = ("n_labels", "C", "width", "n_rows")
    handiwork, backdrop = ("added", "edits"), ("data", "n_rows", "seed")

    def __init__(self, **params: Any) -> None:
        super().__init__(**{"auto_r": "r" not in params} | params)
        self._own: Dataset | None = None
        self.param.watch(self._follow_ratio, list(_RATIO))
        self._name_class()

    @property
    def dataset(self) -> Dataset:
        if self.data == OWN and self._own:
            return self._own
        shape = (self.n_rows, self.noise, self.seed) if self.data in GENERATORS else (0, 0.0, 0)
        return _built_in(self.data, *shape)

    def relevance(self) -> dict[str, bool]:
        return {
            **super().relevance(),
            "n_labels": self.dataset.is_fully_labeled,
            "undo": bool(self.added or self.edits),
            "width": self.kernel != "linear",
            **dict.fromkeys(_RATIO, len(self.dataset.classes) == 2),
            **dict.fromkeys(("noise", "n_rows"), self.data in GENERATORS),
        }

    def click(self, board: Board, point: Position, reach: float) -> None:
        """Change the label of the row at that point of the picture, or add a row where there is none."""
        distances = np.linalg.norm(board.points - point, axis=1)
        if distances.min() < reach:
            self.relabel(board, int(board.drawn[distances.argmin()]))
        elif board.dataset.plane.is_exact and len(self.added) < MAX_ADDED:
            self.added = [*self.added, np.round(point, 3).tolist()]

    def relabel(self, board: Board, row: int) -> None:
        code, others = board.next_code(row), [edit for edit in self.edits if edit[0] != row]
        if board.codes[row] >= 0 and np.count_nonzero(board.codes == board.codes[row]) == 1:
            self.refuse(f"Class “{board.y[row]}” needs a label. First label another of its points.")
        else:
            self.refuse("")
            self.edits = [*others, [row, code]]

    def use(self, dataset: Dataset, **chosen: Any) -> None:
        self._own = dataset
        self.param.data.objects = [*CLASSIFICATION_SETS, OWN]
        fresh = {"n_labels": _LABELS_PER_CLASS * len(dataset.classes), "added": [], "edits": []}
        self.param.update(fresh | {"auto_r": "r" not in chosen} | chosen | {"data": OWN})
        self._lost = None  # clicks on other rows mean nothing here
        self._name_class()
        self.restart()

    @param.depends("data", watch=True)
    def _name_class(self) -> None:
        self.param.r.doc = f"Of “{self.dataset.short_names[1]}” among the unlabelled rows."

    def _follow_ratio(self, *events: param.parameterized.Event) -> None:
        """Keep r and its estimate in step, unless both were set in the same breath, as by a link."""
        changed = {event.name for event in events}
        if "auto_r" in changed and self.auto_r:
            # Or the link would hold an r, and so turn the estimate off.
            with param.parameterized.discard_events(self):
                self.r = type(self).param.r.default
        elif "r" in changed:
            self.auto_r = False

    @param.depends("undo", watch=True)
    def _undo(self) -> None:
        self.wipe()
