"""The runs that the ranking page's settings describe."""

import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd
from sklearn.base import clone

from interplay.dashboard.components.table_dialog import TableDialog
from interplay.dashboard.lessons.ranking import LESSONS
from interplay.dashboard.pages.ranking.pair_model import model_file
from interplay.dashboard.pages.ranking.scene import Dataset, Scene
from interplay.dashboard.pages.ranking.settings import RankingSettings
from interplay.dashboard.pages.ranking.view import RankingView
from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import StopReason
from interplay.engines.data.columns.preparing import PreparedTable
from interplay.engines.data.regression import FUNCTIONS, diabetes, henon_series, lagged_table, make_function
from interplay.engines.data.table import Table
from interplay.engines.data.writing import table_bytes
from interplay.engines.ranking import COBAS, iter_mse_curves
from interplay.engines.ranking.evaluation.curves import MIN_CURVE_ROWS
from interplay.engines.ranking.evaluation.rivals import make_rivals

_MAX_CELLS = 5_000_000
_CURVE_ROWS = 500
_CURVE_PAIRS = 200
_RANKING_SHARE = 0.5
_HEARTBEAT_SECONDS = 0.3


class RankingApp(RankingSettings):
    """`RankingApp()` shows the thesis's functions; `RankingApp(frame, target="price")` ranks your table."""

    lessons = LESSONS
    rehearsals = ({"n_rows": 40, "n_features": 5, "n_pairs": 10, "curves": False},)

    def __init__(
        self, frame: pd.DataFrame | None = None, target: Hashable | None = None, **params: Any
    ) -> None:
        super().__init__(**params)
        self._own: tuple[Table, PreparedTable] | None = None
        self._dialog = TableDialog("rank", self._use_table, self)
        if frame is not None:
            self._dialog.load(frame, target)

    def run(self) -> Iterator[Scene]:
        dataset = self._dataset()
        settings = ("n_pairs", "surrogate", "alpha", "epsilon", "sigma", "knock_out")
        model = COBAS(random_state=self.seed, **{name: getattr(self, name) for name in settings})
        model.set_params(**self.compute_options())
        with_curves = self.curves and len(dataset.y) >= MIN_CURVE_ROWS
        for votes in model.iter_fit(dataset.X, dataset.y):
            scene = Scene(
                step=votes.step,
                progress=votes.progress * (_RANKING_SHARE if with_curves else 1),
                stop_reason=None if with_curves else votes.stop_reason,
                dataset=dataset,
                votes=votes,
                model=model if votes.stop_reason is StopReason.FINISHED else None,
            )
            yield scene
        if with_curves:
            yield from self._add_curves(scene, clone(model))

    def result_of(self, snapshot: Scene) -> COBAS | None:
        return snapshot.model

    def make_view(self) -> RankingView:
        return RankingView(self)

    def extras(self) -> list[Any]:
        return [self._dialog.upload_button(), self._dialog]

    def downloads(self) -> dict[str, tuple[str, Callable[[Scene, str], bytes]]]:
        return {
            "Ranking": ("ranking.csv", lambda scene, name: table_bytes(scene.standings(self.keep), name)),
            "Reduced table": ("reduced.csv", self._reduced_table),
            "Pyomo model of one pair": (
                "pair.py",
                lambda scene, _: model_file(scene, self.feature, self.alpha),
            ),
        }

    def _dataset(self) -> Dataset:
        if self.data == "own":
            if self._own is None:
                raise InputError("Upload a table, or choose other data.")
            return Dataset.of_upload(*self._own, self.n_lags)
        if self.data == "diabetes":
            return Dataset.of(*diabetes(), "442 patients, and how far their disease went in a year.")
        if self.n_rows * self.n_features > _MAX_CELLS:
            raise InputError(f"The page generates at most {_MAX_CELLS:,} cells: lower n or d.")
        if self.data == "henon":
            table = lagged_table(
                henon_series(self.n_rows + self.n_features, self.noise, self.seed), self.n_features
            )
            return Dataset.of(*table, "next value = 1 − 1.4 lag1² + 0.3 lag2.", n_true=2, is_series=True)
        function = FUNCTIONS[self.data]
        table = make_function(self.data, self.n_rows, self.n_features, self.noise, self.seed)
        return Dataset.of(*table, f"y = {function.formula}.", n_true=function.n_relevant)

    def _add_curves(self, scene: Scene, cobas: COBAS) -> Iterator[Scene]:
        data, shown_at = scene.dataset, time.monotonic()
        cobas.set_params(n_pairs=min(cobas.n_pairs, _CURVE_PAIRS), solver="native", n_jobs=1, spark=None)
        rankers = {"COBAS": cobas, **make_rivals(self.seed)}
        for curves in iter_mse_curves(
            data.X, data.y, rankers, series=data.is_series, seed=self.seed, max_rows=_CURVE_ROWS
        ):
            # The stream repeats itself while it works; a repeat is passed on only to let the run be stopped.
            if curves is not scene.curves or time.monotonic() - shown_at > _HEARTBEAT_SECONDS:
                progress = _RANKING_SHARE + (1 - _RANKING_SHARE) * curves.progress
                yield (
                    scene := replace(
                        scene, step="curves", progress=progress, stop_reason=curves.stop_reason, curves=curves
                    )
                )
                shown_at = time.monotonic()

    def _reduced_table(self, scene: Scene, name: str) -> bytes:
        if scene.model is None:
            raise InputError("No feature is selected until the ranking has finished.")
        standings = scene.standings(self.keep)
        return table_bytes(scene.dataset.reduced(standings["feature"][standings["selected"]].tolist()), name)

    def _use_table(self, table: Table, prepared: PreparedTable) -> None:
        self._own = table, prepared
        if self.data == "own":
            self.restart()
        self.data = "own"
