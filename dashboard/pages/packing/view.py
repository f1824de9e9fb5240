"""The packing page's figures, and its words."""

from bokeh.events import Tap

from interplay.dashboard.components.chart import BARE, Chart
from interplay.dashboard.components.packing_svg import CLASS_COLORS
from interplay.dashboard.components.text_table import TextTable
from interplay.dashboard.live.view import Key, Reading, View
from interplay.dashboard.pages.packing.charts import gallery_chart, gallery_place, trials_chart
from interplay.dashboard.pages.packing.picture import Picture
from interplay.dashboard.pages.packing.scene import Scene, packing_of
from interplay.dashboard.pages.packing.settings import PackingSettings
from interplay.engines.data.records import packing_record, standing
from interplay.engines.geometry import Packing
from interplay.engines.geometry.packing.contacts import FINGERPRINT_FEATURES

# Listed even when absent, so that the legend keeps its height from frame to frame.
_USUAL = {*FINGERPRINT_FEATURES, "6 contacts", "rattler"}
_USUAL_CLASSES = {"circle": _USUAL, "square": _USUAL | {"wall + 1", "wall + 4"}}


class PackingView(View):
    def __init__(self, app: PackingSettings) -> None:
        self._app = app
        self._discs = Picture(self._on_drop)
        self._trials = Chart(trials_chart)
        self._gallery = Chart(gallery_chart, lambda figure: figure.on_event(Tap, self._on_tap), **BARE)
        self._fingerprint = TextTable(columns=["Feature", "Value"])
        self._scene: Scene | None = None
        self._optima: tuple[Packing, ...] = ()
        self.picture = self._discs.figure
        self.panels = [
            {"Trials": self._trials},
            {"Distinct optima": self._gallery, "Fingerprint": self._fingerprint},
        ]

    def paint(self, snapshot: Scene) -> Reading:
        self._scene, search = snapshot, snapshot.search
        packing = self._app.packing_in(snapshot)
        self._discs.show(packing, snapshot.moving)
        self._discs.graph.visible = self._app.graph
        self._trials.show(search)
        self._optima = tuple(packing_of(search.problem, low) for low in search.lowest) if search else ()
        marked = (place for place, each in enumerate(self._optima) if each.centers is packing.centers)
        self._gallery.show(self._optima, next(marked, None))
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
        caption = f"Contacts are gaps under {packing.tolerance:.0e}. Point at a disc for its hull test."
        return Reading(verdict, figures, legend, caption, "Drag a disc to move it.")

    def _subject(self, scene: Scene) -> str:
        if self._app.picked:
            return "This optimum"
        if scene.by_hand:
            return "Your packing"
        return "This trial" if self._app.show == "trial" else "The best packing found"

    def _on_drop(self, disc: int, position: tuple[float, float]) -> None:
        if self._scene:
            self._app.drop(self._scene, disc, position)

    def _on_tap(self, tap: Tap) -> None:
        self._app.pick(gallery_place(self._optima, tap.x, tap.y))
