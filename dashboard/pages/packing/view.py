"""The packing page's figures, and its words."""

from typing import TYPE_CHECKING, Any

from bokeh.events import Tap

from interplay.dashboard.components.packing_svg import CLASS_COLORS
from interplay.dashboard.components.text_table import TextTable
from interplay.dashboard.live.view import Key, Reading, View
from interplay.dashboard.pages.packing.charts import GalleryChart, PackingChart, TrialsChart
from interplay.dashboard.pages.packing.scene import Scene, packing_of
from interplay.engines.data.records import packing_record, standing
from interplay.engines.geometry.packing.contacts import FINGERPRINT_FEATURES

if TYPE_CHECKING:
    from interplay.dashboard.pages.packing.app import PackingApp

# Listed even when absent, so that the legend keeps its height from frame to frame.
_USUAL = {*FINGERPRINT_FEATURES, "6 contacts", "rattler"}
_USUAL_CLASSES = {"circle": _USUAL, "square": _USUAL | {"wall + 1", "wall + 4"}}


class PackingView(View):
    def __init__(self, app: "PackingApp") -> None:
        self._app = app
        self._discs, self._trials, self._gallery = PackingChart(), TrialsChart(), GalleryChart()
        self._fingerprint = TextTable(columns=["Feature", "Value"])
        self._scene: Scene | None = None
        self.picture = self._discs.figure
        self.panels = [
            {"Trials": self._trials.figure},
            {"Distinct optima": self._gallery.figure, "Fingerprint": self._fingerprint},
        ]
        self._discs.allow_dragging().on_change("data", self._on_drop)
        self._gallery.figure.on_event(Tap, lambda tap: app.pick(self._gallery.packing_at(tap.x, tap.y)))

    def paint(self, snapshot: Scene) -> Reading:
        self._scene, search = snapshot, snapshot.search
        packing = self._app.packing_in(snapshot)
        self._discs.show(packing, snapshot.moving)
        self._discs.graph.visible = self._app.graph
        self._trials.show(search)
        self._gallery.show([packing_of(search.problem, m) for m in search.lowest] if search else [], packing)
        features = zip(FINGERPRINT_FEATURES, packing.fingerprint.round(2), strict=True)
        self._fingerprint.rows = [[name.capitalize(), f"{value:g}"] for name, value in features]
        record = packing_record(len(packing.centers), packing.container.name)
        gap = record and record.shortfall(packing.radius)
        figures = {
            "Radius": f"{packing.radius:.12f}",
            "Density": f"{packing.density:.2%}",
            "Contacts": str(packing.n_contacts),
            "Rattlers": str(packing.rattlers.sum()),
            "Gap to record": "–" if gap is None else f"{gap:.1e}" if gap else "0",
        }
        if search and search.detail and self._app.method == "expmbh":
            figures["Gain so far"] = f"{search.detail.gain:.0f}%"
        verdict = f"{self._subject(snapshot)} {standing(packing.radius, record)}"
        if snapshot.moving is not None:
            verdict, figures = "Settling…", dict.fromkeys(figures, "–")
        listed = _USUAL_CLASSES[packing.container.name].union(packing.classes)
        legend = [Key(name, colour) for name, colour in CLASS_COLORS.items() if name in listed]
        caption = (
            f"Point at a disc for its hull test, or drag it. Contacts are gaps under {packing.tolerance:.0e}."
        )
        return Reading(verdict, figures, legend, caption)

    def _subject(self, scene: Scene) -> str:
        if self._app.picked:
            return "This optimum"
        if scene.by_hand:
            return "Your packing"
        return "This trial" if self._app.show == "trial" else "The best packing found"

    def _on_drop(self, _attribute: str, _old: Any, dropped: dict[str, Any]) -> None:
        if self._scene and len(dropped["disc"]):
            self._app.drop(self._scene, int(dropped["disc"][0]), (dropped["x"][0], dropped["y"][0]))
