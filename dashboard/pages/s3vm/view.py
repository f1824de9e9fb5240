"""What the S³VM page draws and says."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import panel as pn
from bokeh.events import Tap

from interplay.dashboard.components.figures import lighten
from interplay.dashboard.components.text_table import TextTable
from interplay.dashboard.live.view import Key, Reading, View
from interplay.dashboard.pages.s3vm.charts import DualChart, RatioChart, StepsChart
from interplay.dashboard.pages.s3vm.pictures import (
    BOUNDARY,
    SUPERVISED,
    Filmstrip,
    Picture,
    colour_of,
    percent,
    shape_of,
)
from interplay.dashboard.pages.s3vm.scene import Scene, weight_text
from interplay.engines.svm.targets import UNLABELED

if TYPE_CHECKING:
    from interplay.dashboard.pages.s3vm.app import S3VMApp

_N_RINGED = 3
_STEPS = {
    "supervised": "The supervised SVM sees the labelled rows only",
    "label": "Labelling the unlabelled rows",
    "train": "Training on those labels",
    "bound": "Ruling out other labellings",
    "blend": "Blending the starts",
    "features": "Carrying the fit over to all rows",
}


def _errors(scene: Scene) -> tuple[float | None, float | None]:
    """Ours and the supervised SVM's: on the hidden labels if there are any, else cross-validated."""
    if scene.stage.error is not None:
        return scene.stage.error, scene.film[0].error
    return scene.cross_validated, scene.ratings.supervised


def _verdict(scene: Scene) -> str:
    if scene.predictions is None:
        is_annealing = scene.step in ("label", "train") and scene.iterate.weight
        return _STEPS[scene.step] + (f" at {weight_text(scene.iterate.weight)}" if is_annealing else "")
    ours, supervised = _errors(scene)
    if scene.stage.error is None or ours is None or supervised is None:
        n_unlabeled = np.count_nonzero(scene.board.codes == UNLABELED)
        return f"Classified {n_unlabeled:,} rows from {len(scene.board.codes) - n_unlabeled:,} labels"
    if percent(ours) == percent(supervised):
        return f"The same error as the supervised SVM, {percent(ours)}"
    change = "cut" if ours < supervised else "raise"
    return f"The unlabelled rows {change} the error from {percent(supervised)} to {percent(ours)}"


def _figures(scene: Scene) -> dict[str, str]:
    board, (ours, supervised) = scene.board, _errors(scene)
    kind = "Error" if scene.stage.error is not None else "Cross-validated error"
    figures = {kind: percent(ours), "Supervised error": percent(supervised)}
    if len(classes := board.dataset.classes) == 2:
        signs = (
            scene.iterate.signs[board.codes == UNLABELED]
            if len(scene.iterate.signs) == len(board.codes)
            else ()
        )
        figures[f"Share of {str(classes[1])[:12]}"] = (
            f"{np.mean(np.greater(signs, 0)):.2f}" if np.any(signs) else "–"
        )
    labels = f"{np.count_nonzero(board.codes != UNLABELED):,} of {len(board.codes):,}"
    return figures | {"Labels": labels, "Objective P": f"{scene.objective:,.2f}"}


def _legend(scene: Scene) -> list[Key]:
    names = scene.board.dataset.classes
    return [
        *(Key(str(name)[:16], colour_of(code), shape_of(code)) for code, name in enumerate(names)),
        Key("unlabelled", colour_of(UNLABELED)),
        Key("boundary", BOUNDARY, "line"),
        Key("margin", colour_of(0), "line"),
        Key("supervised", SUPERVISED, "dashed"),
        Key("label next", BOUNDARY, "ring"),
    ]


def _caption(scene: Scene) -> str:
    board = scene.board
    plane, (n_rows, n_columns) = board.dataset.plane, board.X.shape
    sample = f"{len(board.drawn):,} of {n_rows:,} rows drawn. " if len(board.drawn) < n_rows else ""
    if plane.is_exact:
        return f"{sample}Large marks have a label. Click a point to label or unlabel it, or a gap to add one."
    if n_columns == 1:
        return f"{sample}One column, drawn along a line. Click a point to label or unlabel it."
    kept = f"{plane.explained:.0%} of the variance"
    return f"{sample}Fitted in {n_columns:,} dimensions, drawn in a projection that keeps {kept}."


class S3VMView(View):
    def __init__(self, app: "S3VMApp", method_names: Mapping[str, str]) -> None:
        self._app, self._method_names = app, method_names
        self.picture = pn.Row()
        self._main = self._add(Picture())
        self._film = Filmstrip()
        self._steps, self._dual, self._ratios = StepsChart(), DualChart(), RatioChart()
        self._asked = TextTable(self._on_row, columns=["Row", "Predicted", "Decision value"])
        self.strip = self._film.figure
        self.panels = [
            {"Error against r": self._ratios.figure, "Label next": self._asked},
            {"Steps": self._steps.figure, "Dual": self._dual.figure},
        ]
        self._scene: Scene | None = None

    def _add(self, picture: Picture) -> Picture:
        picture.figure.on_event(Tap, self._on_tap)
        self.picture.append(pn.pane.Bokeh(picture.figure, margin=(0, 2)))
        return picture

    @cached_property
    def _rival(self) -> Picture:
        picture = Picture()
        lighten(picture.figure)  # the instrument lightens only what is there when it is built
        return self._add(picture)

    def paint(self, snapshot: Scene) -> Reading:
        scene, before = snapshot, self._scene
        self._scene = scene

        def changed(*names: str) -> bool:
            return any(getattr(scene, name) is not getattr(before, name, ()) for name in names)

        if changed("stage", "predictions"):
            self._main.show(scene.board, scene.stage, scene.film[0], scene.rows_to_label[:_N_RINGED])
            self._show_asked(scene)
        if changed("steps"):
            self._film.show(scene.board, scene.film)
            self._steps.show(scene.steps)
        if changed("labelling"):
            self._dual.show(scene.labelling)
        if changed("rival") and scene.rival:
            self._rival.show(scene.board, scene.rival.stage, scene.rival.film[0])
            self._rival.entitle(self._title(self._app.rival, scene.rival))
        if changed("ratings", "predictions", "stop_reason"):
            self._ratios.show(scene)
        self._main.entitle(self._title(self._app.method, scene) if scene.rival else "")
        for pane in self.picture[1:]:
            pane.visible = scene.rival is not None
        return Reading(_verdict(scene), _figures(scene), _legend(scene), _caption(scene))

    def _title(self, method: str, scene: Scene) -> str:
        return f"{self._method_names.get(method)}: {percent(scene.stage.error)}".removesuffix(": –")

    def _show_asked(self, scene: Scene) -> None:
        rows, positions, table = [], scene.board.dataset.positions, scene.predictions
        for row in scene.rows_to_label:
            assert table is not None
            number = str(positions[row] + 1) if row < len(positions) else "added"
            rows.append([number, str(table["predicted"][row]), f"{table['decision value'][row]:+.2f}"])
        note = "Near the boundary, and unlike each other. Click a row to label it."
        self._asked.param.update(
            rows=rows, note=note if rows else "Unlabelled rows appear when the fit ends."
        )

    def _on_tap(self, event: Any) -> None:
        if self._scene:
            self._app.click(self._scene.board, (event.x, event.y))

    def _on_row(self, position: int) -> None:
        if self._scene:
            self._app.relabel(self._scene.board, self._scene.rows_to_label[position])
