"""The figures of the lecture's page."""

from typing import TYPE_CHECKING

from bokeh.events import Tap

from interplay.dashboard.components.text_table import TextTable
from interplay.dashboard.live.view import Reading, View
from interplay.dashboard.pages.svm.board import Board
from interplay.dashboard.pages.svm.charts import ValuesChart
from interplay.dashboard.pages.svm.dragging import follow_drags
from interplay.dashboard.pages.svm.frames import Frame
from interplay.dashboard.pages.svm.nearest import NearestPoint
from interplay.dashboard.pages.svm.reports import report
from interplay.engines.svm.lecture.kkt import REGIONS

if TYPE_CHECKING:
    from interplay.dashboard.pages.svm.app import SVMApp


class SVMView(View):
    def __init__(self, app: "SVMApp") -> None:
        self._app = app
        self._board, self._nearest, self._values = Board(), NearestPoint(), ValuesChart()
        self._conditions, self._steps = TextTable(), TextTable()
        self.picture = self._board.figure
        self.panels = [
            {"KKT residuals": self._conditions, "Primal and dual": self._values.figure, "Steps": self._steps},
            {"KKT in two variables": self._nearest.figure},
        ]
        self.picture.on_event(Tap, lambda event: app.click((event.x, event.y)))
        follow_drags(self.picture, app.grab_point)
        self._nearest.figure.on_event(Tap, lambda event: app.move_probe((event.x, event.y)))
        follow_drags(self._nearest.figure, app.grab_probe)
        self._shown: tuple[Frame, Reading] | None = None

    def paint(self, frame: Frame) -> Reading:
        app = self._app
        self._nearest.show(REGIONS[app.region], app.target, app.probe)
        if self._shown is None or self._shown[0] is not frame:
            self._shown = (frame, self._paint_frame(frame))
        return self._shown[1]

    def _paint_frame(self, frame: Frame) -> Reading:
        state = frame.states[-1] if frame.states and frame.step != "inseparable" else None
        legend = self._board.show(frame.points[:, :2], frame.points[:, 2].astype(int), state)
        self._values.show(frame.states)
        words = report(frame)
        self._conditions.param.update(words.conditions)
        self._steps.param.update(words.steps)
        return Reading(words.verdict, words.figures, legend, "Drag a point, or click to add one.")
