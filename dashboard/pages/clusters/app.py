"""The settings of the cluster page, and the runs that they describe."""

from collections.abc import Callable, Iterator
from typing import Any

import param

from interplay.dashboard.lessons.clusters import LESSONS
from interplay.dashboard.live.lesson import Lesson
from interplay.dashboard.pages.clusters.molecule import COLOURINGS
from interplay.dashboard.pages.clusters.scene import Scene, analysed
from interplay.dashboard.pages.clusters.view import ClusterView
from interplay.dashboard.pages.search import SearchApp
from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import StopReason
from interplay.engines.data.structures import FORMATS, parse_structure, structure_bytes
from interplay.engines.geometry import (
    CSS,
    MBH,
    MLSL,
    MLSLCSS,
    Cluster,
    ClusterResult,
    LennardJones,
    Morse,
    MultiCSS,
    Multistart,
    Portfolio,
    analyze_cluster,
    iter_find_cluster,
)
from interplay.engines.geometry.search.problem import Minimum
from interplay.engines.geometry.search.selection import Sample

MAX_ATOMS_ON_PAGE = 1000
_N_ISOMERS = 10
_METHODS = {
    "mlsl-css": MLSLCSS,
    "portfolio": Portfolio,
    "multi-css": MultiCSS,
    "css": CSS,
    "mbh": MBH,
    "mlsl": MLSL,
    "multistart": Multistart,
}
_METHOD_LABELS = (
    "MLSL-CSS (Algorithm 8)", "Portfolio (the strongest)", "Multi-CSS", "One run of CSS", "MBH (Algorithm 5)",
    "MLSL (Algorithm 7)", "Multistart",
)  # fmt: skip
_SAMPLE_SETTINGS = ("n", "potential", "rho", "method", "n_steps", "core", "batch_size", "n_batches", "seed")


class ClusterApp(SearchApp):
    """`ClusterApp(n=38)` searches; `ClusterApp(structure=atoms)` analyses a structure of your own."""

    n = param.Integer(
        38,
        bounds=(2, MAX_ATOMS_ON_PAGE),
        softbounds=(2, 150),
        label="Atoms N",
        doc="The size of the cluster.",
    )
    potential = param.Selector(
        objects={"Lennard-Jones": "lj", "Morse": "morse"},
        label="Potential",
        doc="The energy of a pair of atoms.",
    )
    rho = param.Number(
        6.0,
        bounds=(1, 30),
        softbounds=(3, 14),
        step=1,
        label="Range ρ",
        doc="A larger ρ makes a narrower well.",
    )
    method = param.Selector(
        objects=dict(zip(_METHOD_LABELS, _METHODS, strict=True)), label="Method", doc="The global search."
    )
    sigma = param.Number(
        0.07,
        bounds=(1e-12, 1e9),
        softbounds=(1e-6, 1e4),
        label="Threshold σ",
        doc="A larger σ prunes more seeds.",
    )
    n_steps = param.Integer(
        1,
        bounds=(0, 1000),
        softbounds=(0, 5),
        label="Concentration n_steps",
        doc="Steps that a seed takes before selection.",
    )
    budget = param.Integer(
        1000, bounds=(1, 1_000_000), softbounds=(10, 100_000), label="Relaxations", doc="The work allowed."
    )
    colour = param.Selector(objects=COLOURINGS, label="Colour by", doc="What an atom's colour shows.")
    cut = param.Number(
        0.0, bounds=(0, 0.9), step=0.05, label="Cut-away", doc="Take off the side that faces you."
    )
    n_batches = param.Integer(
        6, bounds=(1, 100), softbounds=(1, 50), label="Batches K", doc="How many batches of seeds to draw."
    )
    batch_size = param.Integer(20, bounds=(1, 100), label="Batch size b", doc="The seeds in each batch.")
    core = param.Boolean(True, label="Fingerprint the core", doc="Off, it is of the whole cluster.")

    title = "Clusters"
    common = (
        "n",
        "potential",
        "rho",
        "method",
        "sigma",
        "n_steps",
        "budget",
        "colour",
        "cut",
        "improve",
        "forget",
    )
    folded = ("n_batches", "batch_size", "core", "seed")
    view_settings = ("colour", "cut")
    logarithmic = ("sigma", "budget")
    lessons = LESSONS
    upload_words = "Upload a structure", f"{', '.join(FORMATS)} or three bare columns, in any unit"
    rehearsals = (
        {"n": 13, "n_batches": 1, "batch_size": 4},
        {"structure": [[0, 0, 0], [1, 0, 0], [0, 1, 0]]},
    )

    def __init__(self, n: int = 38, structure: Any = None, **params: Any) -> None:
        super().__init__(n=n, **params)
        self._known: tuple[Any, Sample] | None = None
        """The largest sample drawn under some settings. It holds for every σ."""
        if structure is not None:
            self.load(structure)

    def load(self, structure: Any) -> None:
        """Take N × 3 coordinates, `Atoms` or a result, in any unit of length."""
        if len(getattr(structure, "positions", structure)) > MAX_ATOMS_ON_PAGE:
            raise InputError(f"The page takes up to {MAX_ATOMS_ON_PAGE:,} atoms.")
        own = analyze_cluster(structure)
        self.adopt(own, own.positions)

    def load_file(self, content: bytes, name: str) -> None:
        self.load(parse_structure(content, name))

    def cluster_in(self, scene: Scene) -> Cluster:
        """The cluster that the picture shows and a download holds."""
        return self.picked or scene.isomers[0]

    @property
    def keeps_sample(self) -> bool:
        return issubclass(_METHODS[self.method], MLSL)

    def set_up(self, lesson: Lesson) -> None:
        self._known = None
        super().set_up(lesson)

    def run(self) -> Iterator[Scene]:
        potential = LennardJones() if self.potential == "lj" else Morse(self.rho)
        own = self.own and analyze_cluster(self.own, potential)
        if own and not self.improve:
            yield Scene(step="analyse", progress=1.0, stop_reason=StopReason.FINISHED, isomers=(own,))
            return
        method = self._method()
        # MLSL ends after its batches. The limit only stands in for the default budget of seconds.
        budget = 10**9 if self.keeps_sample else self.budget
        options = {"method": method, "seed": self.seed, "start": own, "max_local_searches": budget}
        yield from self._scenes(iter_find_cluster(self.n, own.potential if own else potential, **options))

    def _method(self) -> Any:
        if not self.keeps_sample:
            return _METHODS[self.method]()
        names = ("sigma", "n_steps", "batch_size", "n_batches", *["core"] * (self.method == "mlsl-css"))
        return _METHODS[self.method](audit=True, **{name: getattr(self, name) for name in names})

    def _scenes(self, search: Iterator[ClusterResult]) -> Iterator[Scene]:
        """A scene for each new step or better cluster, and at least one in every 15 ms of work."""
        key = (self.own, *(getattr(self, name) for name in _SAMPLE_SETTINGS))
        n_seeds = self.n_batches * self.batch_size
        # When only σ has changed, the map is right at once and the search catches up with it.
        sample = (
            self._known[1].replay(self.sigma, self.batch_size)
            if self._known and self._known[0] == key
            else None
        )
        reached: list[float] = []
        isomers: dict[Minimum, Cluster] = {}
        shown, n_skipped = None, 0
        for state in search:
            reached += state.latest
            n_skipped += max(1, len(state.latest))
            if state.step == "batch" and (sample is None or len(state.detail.points) > len(sample.points)):
                sample = state.detail
                self._known = (key, state.detail)
            news = (state.step, state.energy, state.stop_reason)
            if news != shown or n_skipped >= state.problem.searches_per_report:
                shown, n_skipped = news, 0
                lowest = state.lowest[:_N_ISOMERS]
                isomers = {low: isomers.get(low) or analysed(state.problem, low) for low in lowest}
                drawn = len(state.detail.points) / n_seeds if isinstance(state.detail, Sample) else 0.0
                yield Scene(
                    step=state.step,
                    progress=max(state.progress, drawn),
                    stop_reason=state.stop_reason,
                    isomers=tuple(isomers.values()),
                    search=state,
                    reached=reached,
                    sample=sample,
                )

    def result_of(self, snapshot: Scene) -> Cluster | ClusterResult:
        return snapshot.search or snapshot.isomers[0]

    def make_view(self) -> ClusterView:
        return ClusterView(self)

    def relevance(self) -> dict[str, bool]:
        searching = self.is_searching
        return {
            "rho": self.potential == "morse",
            "budget": searching and not self.keeps_sample and self.method != "css",
            "core": searching and self.method == "mlsl-css",
            **dict.fromkeys(("improve", "forget"), self.own is not None),
            **dict.fromkeys(("method", "seed"), searching),
            **dict.fromkeys(("sigma", "n_steps", "n_batches", "batch_size"), searching and self.keeps_sample),
        }

    def downloads(self) -> dict[str, tuple[str, Callable[[Scene, str], bytes]]]:
        return {
            "This structure (XYZ)": ("cluster.xyz", lambda scene, _name: _xyz(self.cluster_in(scene))),
            "The lowest isomers (XYZ)": ("isomers.xyz", lambda scene, _name: _xyz(*scene.isomers)),
        }


def _xyz(*clusters: Cluster) -> bytes:
    return structure_bytes([cluster.to_ase() for cluster in clusters], "cluster.xyz")
