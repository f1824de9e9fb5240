"""The cluster page's figures, and its words."""

from dataclasses import replace

from bokeh.events import Tap

from interplay.dashboard.components.chart import Chart
from interplay.dashboard.components.text_table import TextTable
from interplay.dashboard.live.view import Reading, View
from interplay.dashboard.pages.clusters.charts import map_chart, map_place, record_of, trace_chart
from interplay.dashboard.pages.clusters.molecule import Molecule
from interplay.dashboard.pages.clusters.scene import Scene, as_sample
from interplay.dashboard.pages.clusters.settings import ClusterSettings
from interplay.engines.data.records import standing
from interplay.engines.geometry import FEATURE_NAMES, Cluster
from interplay.engines.geometry.search.selection import CONCENTRATED, OPTIMIZED, Sample


def _number(value: float, places: int = 6, sign: str = "") -> str:
    return f"{value:{sign}z.{places}f}".replace("-", "−")


class ClusterView(View):
    def __init__(self, app: ClusterSettings) -> None:
        self._app = app
        self._scene: Scene | None = None
        self._trace = Chart(trace_chart)
        self._map = Chart(map_chart, lambda figure: figure.on_event(Tap, self._on_tap))
        self._isomers = TextTable(self._on_isomer, columns=["Energy", "Above best", "Family"])
        self._savings = TextTable()
        self._fingerprint = TextTable(columns=["Feature", "Whole", "Core"])
        self.picture = Molecule(sizing_mode="stretch_both")
        self.panels = [
            {"Energy": self._trace, "Isomers": self._isomers},
            {"Map": self._map, "Savings": self._savings, "Fingerprint": self._fingerprint},
        ]

    def paint(self, snapshot: Scene) -> Reading:
        self._scene, app, search = snapshot, self._app, snapshot.search
        cluster, isomers = app.cluster_in(snapshot), snapshot.isomers
        self.picture.show_cluster(cluster, app.colour)
        self.picture.cut = app.cut
        self._trace.show(search, snapshot.reached)
        mapped = snapshot.sample.points if snapshot.sample else [each.positions for each in isomers]
        marked = (place for place, each in enumerate(mapped) if app.picked and each is cluster.positions)
        self._map.show(snapshot.sample or as_sample(isomers), next(marked, None))
        features = zip(FEATURE_NAMES, cluster.fingerprint(), cluster.fingerprint(core=True), strict=True)
        self._fingerprint.rows = [
            [name, _number(whole, 3), _number(core, 3)] for name, whole, core in features
        ]
        self._isomers.param.update(
            rows=[
                [_number(each.energy), _number(each.energy - isomers[0].energy, 3), each.motif]
                for each in isomers
            ],
            selected=isomers.index(cluster) if cluster in isomers else -1,
        )
        self._show_savings(snapshot.sample)
        record = record_of(len(cluster.positions), cluster.potential)
        shortfall = record and record.shortfall(cluster.energy)
        gap = "–" if shortfall is None else _number(shortfall, sign="+") if shortfall else "0"
        figures = {"Energy": _number(cluster.energy), "Gap to record": gap, "Family": cluster.motif}
        if search:
            figures["Relaxations"] = f"{search.n_local_searches:,}"
        if search and app.keeps_sample:
            figures["Saved"] = f"{snapshot.sample.gain:.0%}" if snapshot.sample else "–"
        notes = app.atoms.info.get("notes", []) if app.own and app.atoms else []
        caption = " ".join([*notes, "Drag to turn, and click an atom for its neighbours."])
        verdict = f"{self._subject(snapshot, cluster)} {standing(cluster.energy, record)}"
        return Reading(verdict, figures, self.picture.legend, caption, "Click a point of the map to see it.")

    def _subject(self, scene: Scene, cluster: Cluster) -> str:
        if scene.search is None:
            return "Your structure"
        if cluster is scene.isomers[0]:
            return "The best cluster found"
        return "This isomer" if cluster in scene.isomers else "This seed"

    def _show_savings(self, sample: Sample | None) -> None:
        if sample is None:
            self._savings.param.update(note="MLSL saves relaxations by pruning seeds.", columns=[], rows=[])
            return
        self._savings.param.update(
            note="The page also finishes the pruned seeds, uncounted, so the comparison is exact.",
            columns=["", "MLSL", "Multi-CSS" if self._app.method == "mlsl-css" else "Multistart"],
            rows=[
                ["Seeds finished", str(sample.selected.sum()), str(len(sample.selected))],
                ["Relaxations", f"{sample.cost:,}", f"{sample.costs.sum():,.0f}"],
                ["Best energy", _number(sample.best_value, 3), _number(sample.values[:, OPTIMIZED].min(), 3)],
                ["Gain (4.19)", f"{sample.gain:.0%}", ""],
            ],
        )

    def _on_isomer(self, row: int) -> None:
        if self._scene:
            self._app.pick(self._scene.isomers[row] if row else None)

    def _on_tap(self, tap: Tap) -> None:
        if (scene := self._scene) is None:
            return
        place = map_place(scene.sample or as_sample(scene.isomers), tap.x, tap.y)
        if place is None:
            self._app.pick(None)
        elif scene.sample:
            energy, positions = scene.sample.values[place, CONCENTRATED], scene.sample.points[place]
            self._app.pick(replace(scene.isomers[0], energy=energy, positions=positions))
        else:
            self._app.pick(scene.isomers[place])
