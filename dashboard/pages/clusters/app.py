"""The runs that the cluster page's settings describe."""

from collections.abc import Callable, Iterator
from typing import Any

from ase import Atoms

from interplay.dashboard.lessons.clusters import LESSONS
from interplay.dashboard.live.lesson import Lesson
from interplay.dashboard.pages.clusters.scene import Scene, analysed
from interplay.dashboard.pages.clusters.settings import MAX_ATOMS_ON_PAGE, METHODS, ClusterSettings
from interplay.dashboard.pages.clusters.view import ClusterView
from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import StopReason
from interplay.engines.data.structures import FORMATS, parse_structure, structure_bytes
from interplay.engines.geometry import (
    Cluster,
    ClusterResult,
    LennardJones,
    Morse,
    analyze_cluster,
    iter_find_cluster,
)
from interplay.engines.geometry.search.problem import Minimum
from interplay.engines.geometry.search.selection import Sample

_N_ISOMERS = 10
_SAMPLE_SETTINGS = ("n", "potential", "rho", "method", "n_steps", "core", "batch_size", "n_batches", "seed")


class ClusterApp(ClusterSettings):
    """`ClusterApp(n=38)` searches; `ClusterApp(structure=atoms)` analyses a structure of your own."""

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
        self.atoms = structure.copy() if isinstance(structure, Atoms) else None
        self.adopt(own, own.positions)

    def load_file(self, content: bytes, name: str) -> None:
        self.load(parse_structure(content, name))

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
        start = own and (self.atoms or own)
        options = {"method": method, "seed": self.seed, "start": start, "max_local_searches": budget}
        yield from self._scenes(iter_find_cluster(self.n, own.potential if own else potential, **options))

    def _method(self) -> Any:
        if not self.keeps_sample:
            return METHODS[self.method]()
        names = ("sigma", "n_steps", "batch_size", "n_batches", *["core"] * (self.method == "mlsl-css"))
        return METHODS[self.method](audit=True, **{name: getattr(self, name) for name in names})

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

    def downloads(self) -> dict[str, tuple[str, Callable[[Scene, str], bytes]]]:
        return {
            "This structure (XYZ)": ("cluster.xyz", lambda scene, _name: _xyz(self.cluster_in(scene))),
            "The lowest isomers (XYZ)": ("isomers.xyz", lambda scene, _name: _xyz(*scene.isomers)),
        }


def _xyz(*clusters: Cluster) -> bytes:
    return structure_bytes([cluster.to_ase() for cluster in clusters], "cluster.xyz")
