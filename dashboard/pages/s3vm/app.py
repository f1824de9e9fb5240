"""The settings of the S³VM page, and the fits that they describe."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import param
from numpy.typing import ArrayLike

from interplay.dashboard.components.table_dialog import TableDialog
from interplay.dashboard.lessons.s3vm import LESSONS
from interplay.dashboard.live.base import LiveApp
from interplay.dashboard.pages.s3vm.board import MAX_ADDED, Board, Dataset, lay_out
from interplay.dashboard.pages.s3vm.scene import Ratings, Scene, iter_ratings, iter_scenes, side_by_side
from interplay.dashboard.pages.s3vm.view import S3VMView
from interplay.engines.core.errors import InputError
from interplay.engines.data.classification import CLASSIFICATION_SETS, GENERATORS, load_classification
from interplay.engines.data.preparing import PreparedTable
from interplay.engines.data.table import Table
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
_RATED_BY = ("n_labels", "unlabeled_weight", "C", "kernel", "width", "method", "seed", "added", "edits")
_MAX_RATINGS = 500
_CLICK_REACH = 0.045
_LABELS_PER_CLASS = 10


@lru_cache(maxsize=16)
def _built_in(name: str, n_rows: int, noise: float, seed: int) -> Dataset:
    return Dataset(*load_classification(name, n_rows, noise, seed))


class S3VMApp(LiveApp):
    """`S3VMApp(X, y)` learns from your rows. If all have a label, it hides all but `n_labels`."""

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

    title = "S³VM"
    common = (
        "data",
        "n_labels",
        "unlabeled_weight",
        *_RATIO,
        "C",
        "width",
        "noise",
        "method",
        "rival",
        "undo",
    )
    folded = ("kernel", "n_rows", "seed")
    logarithmic = ("n_labels", "C", "width", "n_rows")
    lessons = LESSONS
    rehearsals = (
        {"n_rows": 40},
        {"n_rows": 4001, "method": "thesis", "data": "Three classes"},
    )

    def __init__(self, X: ArrayLike | None = None, y: ArrayLike | None = None, **params: Any) -> None:
        super().__init__(**{"auto_r": "r" not in params} | params)
        self._own: Dataset | None = None
        self.param.watch(self._follow, ["data", "n_rows", "seed", *_RATIO, "added", "edits"])
        if (X is None) != (y is None):
            raise InputError("Give both X and y, with None or NaN in y for the unlabelled rows.")
        if X is not None and y is not None:
            self._use(Dataset(X, y), **params)
        self._name_class()

    @property
    def dataset(self) -> Dataset:
        if self.data == OWN and self._own:
            return self._own
        shape = (self.n_rows, self.noise, self.seed) if self.data in GENERATORS else (0, 0.0, 0)
        return _built_in(self.data, *shape)

    def run(self) -> Iterator[Scene]:
        board = lay_out(self.dataset, self.n_labels, self.seed, self.added, self.edits)
        key, known = repr([getattr(self, name) for name in _RATED_BY]), board.dataset.ratings
        ratings = known.get(key, Ratings())
        rivals = iter(()) if self.rival == "none" else iter_scenes(board, self._estimator(self.rival))
        for scene in side_by_side(iter_scenes(board, self._estimator(self.method)), rivals):
            yield (latest := replace(scene, ratings=ratings))
        for scene in iter_ratings(latest):
            known[key] = scene.ratings
            yield scene
        if len(known) > _MAX_RATINGS:
            known.clear()

    def result_of(self, snapshot: Scene) -> BaseS3VM:
        return snapshot.estimator

    def make_view(self) -> S3VMView:
        return S3VMView(self, {key: label for key, (label, _) in METHODS.items()})

    def relevance(self) -> dict[str, bool]:
        return {
            "n_labels": self.dataset.is_fully_labeled,
            "undo": bool(self.added or self.edits),
            "width": self.kernel != "linear",
            **dict.fromkeys(_RATIO, len(self.dataset.classes) == 2),
            **dict.fromkeys(("noise", "n_rows"), self.data in GENERATORS),
        }

    def extras(self) -> list[Any]:
        dialog = TableDialog("classify", self._use_upload, self.refuse)
        return [dialog.upload_button(), dialog]

    def downloads(self) -> dict[str, tuple[str, Callable[[Scene, str], bytes]]]:
        return {"Table with predictions": ("predictions.csv", _predictions_file)}

    def click(self, board: Board, point: tuple[float, float]) -> None:
        """Change the label of the row at that point of the picture, or add a row where there is none."""
        distances = np.linalg.norm(board.points - point, axis=1)
        if distances.min() < _CLICK_REACH:
            self.relabel(board, int(board.drawn[distances.argmin()]))
        elif board.dataset.plane.is_exact and len(self.added) < MAX_ADDED:
            self.added = [*self.added, np.round(point, 3).tolist()]

    def relabel(self, board: Board, row: int) -> None:
        code, others = board.next_code(row), [edit for edit in self.edits if edit[0] != row]
        if board.codes[row] >= 0 and np.count_nonzero(board.codes == board.codes[row]) == 1:
            self.refuse(f"Class “{board.y[row]}” needs a label. First label another of its points.")
        else:
            self.presenter.refusal, self.edits = "", [*others, [row, code]]

    def _estimator(self, method: str) -> BaseS3VM:
        r = "auto" if self.auto_r or len(self.dataset.classes) > 2 else self.r
        settings = {name: getattr(self, name) for name in ("unlabeled_weight", "C", "kernel", "width")}
        return METHODS[method][1](r=r, unlabeled=np.nan, random_state=self.seed, **settings)

    def _use(self, dataset: Dataset, **chosen: Any) -> None:
        self._own = dataset
        self.param.data.objects = [*CLASSIFICATION_SETS, OWN]
        fresh = {"n_labels": _LABELS_PER_CLASS * len(dataset.classes), "added": [], "edits": []}
        self.param.update(fresh | {"auto_r": "r" not in chosen} | chosen | {"data": OWN})
        self._name_class()
        self.restart()

    def _use_upload(self, table: Table, prepared: PreparedTable) -> None:
        self._use(Dataset(prepared.features, prepared.target, np.nan, table, prepared.rows))

    def _name_class(self) -> None:
        self.param.r.doc = f"Of “{str(self.dataset.classes[1])[:24]}” among the unlabelled rows."

    def _follow(self, *events: param.parameterized.Event) -> None:
        """Keep the settings in step, but for those that were set in the same breath, as by a link."""
        changed = {event.name for event in events}
        if "data" in changed:
            self._name_class()
        if changed & {"data", "n_rows", "seed"} and not changed & {"added", "edits"}:
            self._undo()
        if "auto_r" in changed and self.auto_r:
            # Or the link would hold an r, and so turn the estimate off.
            with param.parameterized.discard_events(self):
                self.r = type(self).param.r.default
        elif "r" in changed:
            self.auto_r = False

    @param.depends("undo", watch=True)
    def _undo(self) -> None:
        self.param.update(added=[], edits=[])


def _predictions_file(scene: Scene, name: str) -> bytes:
    if scene.predictions is None:
        raise InputError("The predictions come with the last step. Let the run finish.")
    return scene.board.dataset.with_predictions(scene.predictions, scene.board.codes, name)
