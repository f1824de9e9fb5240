"""The S³VM page: the fits that its settings describe."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from interplay.dashboard.components.table_dialog import TableDialog
from interplay.dashboard.lessons.s3vm import LESSONS
from interplay.dashboard.live.base import Writer
from interplay.dashboard.pages.s3vm.board import Board, Dataset, lay_out
from interplay.dashboard.pages.s3vm.ratings import cross_validated, iter_ratings, known_ratings
from interplay.dashboard.pages.s3vm.scene import Scene, iter_scenes, side_by_side
from interplay.dashboard.pages.s3vm.settings import METHODS, S3VMSettings
from interplay.dashboard.pages.s3vm.view import S3VMView
from interplay.engines.core.errors import InputError
from interplay.engines.data.columns.preparing import PreparedTable
from interplay.engines.data.table import Table
from interplay.engines.svm.s3vm.base import BaseS3VM


class S3VMApp(S3VMSettings):
    """`S3VMApp(X, y)` learns from your rows. If all have a label, it hides all but `n_labels`."""

    title = "S³VM"
    lessons = LESSONS
    rehearsals = ({"n_rows": 40}, {"n_rows": 4001, "method": "thesis", "data": "Three classes"})

    def __init__(self, X: ArrayLike | None = None, y: ArrayLike | None = None, **params: Any) -> None:
        super().__init__(**params)
        if (X is None) != (y is None):
            raise InputError("Give both X and y, with None or NaN in y for the unlabelled rows.")
        if X is not None and y is not None:
            self.use(Dataset(X, y), **params)

    def run(self) -> Iterator[Scene]:
        board = lay_out(self.dataset, self.n_labels, self.seed, self.added, self.edits)
        ratings = known_ratings(board, self._estimator(self.method))
        rivals = iter(()) if self.rival == "none" else self._fit(board, self.rival)
        for scene in side_by_side(self._fit(board, self.method), rivals):
            yield (latest := replace(scene, ratings=ratings))
        yield from iter_ratings(cross_validated(latest))

    def _fit(self, board: Board, method: str) -> Iterator[Scene]:
        return iter_scenes(board, self._estimator(method), METHODS[method][0])

    def _estimator(self, method: str) -> BaseS3VM:
        r = "auto" if self.auto_r or len(self.dataset.classes) > 2 else self.r
        settings = {name: getattr(self, name) for name in ("unlabeled_weight", "C", "kernel", "width")}
        return METHODS[method][1](r=r, unlabeled=np.nan, random_state=self.seed, **settings)

    def result_of(self, snapshot: Scene) -> BaseS3VM:
        return snapshot.estimator

    def make_view(self) -> S3VMView:
        return S3VMView(self)

    def extras(self) -> list[Any]:
        dialog = TableDialog("classify", self._use_upload, self)
        return [dialog.upload_button(), dialog]

    def downloads(self) -> dict[str, tuple[str, Writer]]:
        return {"Table with predictions": ("predictions.csv", _predictions_file)}

    def _use_upload(self, table: Table, prepared: PreparedTable) -> None:
        self.use(Dataset(prepared.features, prepared.target, np.nan, table, prepared.rows))


def _predictions_file(scene: Scene, name: str) -> bytes:
    if scene.predictions is None:
        raise InputError("The predictions come with the last step. Let the run finish.")
    return scene.board.dataset.with_predictions(scene.predictions, scene.board.codes, name)
