"""The runs that the packing page's settings describe."""

from collections.abc import Callable, Iterator
from typing import Any

from numpy.typing import ArrayLike

from interplay.dashboard.lessons.packing import LESSONS
from interplay.dashboard.pages.packing.scene import Scene
from interplay.dashboard.pages.packing.settings import MAX_DISCS_ON_PAGE, PackingSettings
from interplay.dashboard.pages.packing.view import PackingView
from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import Snapshot, StopReason
from interplay.engines.data.reading import read_table
from interplay.engines.data.writing import table_bytes
from interplay.engines.geometry import (
    Packing,
    PackingResult,
    ThresholdSearch,
    analyze_packing,
    iter_pack_circles,
)
from interplay.engines.geometry.packing.coordinates import read_centers
from interplay.engines.geometry.packing.settle import iter_settle
from interplay.engines.geometry.search.mbh import MBH, ExpMBH


def _scene(snapshot: Snapshot, **contents: Any) -> Scene:
    return Scene(step=snapshot.step, progress=snapshot.progress, stop_reason=snapshot.stop_reason, **contents)


class PackingApp(PackingSettings):
    """`PackingApp(n=62)` searches; `PackingApp(centers)` analyses N × 2 centres of your own."""

    lessons = LESSONS
    upload_words = "Upload centres", "A table with x and y for each disc, on any scale"
    rehearsals = ({"n": 20, "budget": 60},)

    def __init__(self, centers: ArrayLike | None = None, **params: Any) -> None:
        super().__init__(**params)
        if centers is not None:
            self.load(centers)

    def load(self, centers: ArrayLike) -> None:
        """Take N × 2 centres, or a table of them, on any scale."""
        points = read_centers(centers)
        if len(points) > MAX_DISCS_ON_PAGE:
            raise InputError(f"The page takes up to {MAX_DISCS_ON_PAGE:,} discs, not {len(points):,}.")
        self.adopt(points, points)

    def load_file(self, content: bytes, name: str) -> None:
        self.load(read_table(content))

    def run(self) -> Iterator[Scene]:
        if self.dropped:
            scene, packing, disc, position = self.dropped
            for state in iter_settle(packing, disc, position):
                moving = None if state.stop_reason else state.centers
                yield _scene(state, search=scene.search, by_hand=state.packing, moving=moving)
        elif not self.is_searching:
            own = analyze_packing(self.own, self.container)
            yield Scene(step="polish", progress=1.0, stop_reason=StopReason.FINISHED, by_hand=own)
        else:
            options = {"seed": self.seed, "max_local_searches": self.budget, "start": self.own}
            for search in iter_pack_circles(self.n, self.container, method=self._method(), **options):
                yield _scene(search, search=search)

    def result_of(self, snapshot: Scene) -> Packing | PackingResult | None:
        return snapshot.by_hand or snapshot.search

    def make_view(self) -> PackingView:
        return PackingView(self)

    def downloads(self) -> dict[str, tuple[str, Callable[[Scene, str], bytes]]]:
        return {
            "Centres": (
                "packing.csv",
                lambda scene, name: table_bytes(self.packing_in(scene).to_frame(), name),
            ),
            "Picture (SVG)": ("packing.svg", lambda scene, _name: self.packing_in(scene).to_svg().encode()),
        }

    def _method(self) -> ThresholdSearch | MBH:
        if self.method == "threshold":
            return ThresholdSearch()
        hopping = ExpMBH if self.method == "expmbh" else MBH
        return hopping(step_size=self.step_size, max_no_improves=self.max_no_improves)
