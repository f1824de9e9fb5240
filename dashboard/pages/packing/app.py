"""The settings of the packing page, and the runs that they describe."""

from collections.abc import Callable, Iterator
from typing import Any

import param
from numpy.typing import ArrayLike

from interplay.dashboard.lessons.packing import LESSONS
from interplay.dashboard.pages.packing.scene import Scene, packing_of, with_tolerance
from interplay.dashboard.pages.packing.view import PackingView
from interplay.dashboard.pages.search import SearchApp
from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import Snapshot, StopReason
from interplay.engines.data.reading import read_table
from interplay.engines.data.writing import table_bytes
from interplay.engines.geometry.packing import (
    Packing,
    PackingResult,
    ThresholdSearch,
    analyze_packing,
    iter_pack_circles,
)
from interplay.engines.geometry.packing.contacts import CONTACT_TOLERANCE
from interplay.engines.geometry.packing.coordinates import read_centers
from interplay.engines.geometry.packing.settle import iter_settle
from interplay.engines.geometry.search.mbh import MBH, ExpMBH

MAX_DISCS_ON_PAGE = 2000


def _scene(snapshot: Snapshot, **contents: Any) -> Scene:
    return Scene(step=snapshot.step, progress=snapshot.progress, stop_reason=snapshot.stop_reason, **contents)


class PackingApp(SearchApp):
    """`PackingApp(n=62)` searches; `PackingApp(centers)` analyses N × 2 centres of your own."""

    n = param.Integer(
        62,
        bounds=(1, MAX_DISCS_ON_PAGE),
        softbounds=(2, 200),
        label="Discs N",
        doc="How many equal discs to pack.",
    )
    container = param.Selector(
        objects={"Unit circle": "circle", "Unit square": "square"},
        label="Container",
        doc="What they must fit in.",
    )
    method = param.Selector(
        objects={
            "Threshold search": "threshold",
            "MBH (Algorithm 5)": "mbh",
            "ExpMBH (Algorithm 6)": "expmbh",
        },
        label="Method",
        doc="How to get from one local optimum to the next.",
    )
    budget = param.Integer(
        1000,
        bounds=(1, 1_000_000),
        softbounds=(10, 100_000),
        label="Local searches",
        doc="The work allowed, over all trials.",
    )
    show = param.Selector(
        objects={"Best so far": "best", "Current trial": "trial"},
        label="Show",
        doc="The packing in the picture.",
    )
    graph = param.Boolean(True, label="Contact graph", doc="Join the discs that touch.")
    step_size = param.Number(
        0.6,
        bounds=(0.01, 10),
        softbounds=(0.05, 2),
        step=0.05,
        label="Perturbation φ",
        doc="The reach of a hop, in diameters.",
    )
    max_no_improves = param.Integer(
        100,
        bounds=(0, 1000),
        softbounds=(0, 200),
        label="Patience",
        doc="max_no_improves: failed hops that end a trial.",
    )
    tolerance = param.Number(
        CONTACT_TOLERANCE,
        bounds=(1e-13, 1e-2),
        label="Contact tolerance",
        doc="The widest gap that counts as a contact.",
    )

    title = "Packing"
    common = ("n", "container", "method", "budget", "show", "graph", "improve", "forget")
    folded = ("step_size", "max_no_improves", "tolerance", "seed")
    view_settings = ("show", "graph", "tolerance")
    logarithmic = ("budget", "tolerance")
    lessons = LESSONS
    upload_words = "Upload centres", "A table with x and y for each disc, on any scale"
    rehearsals = ({"n": 20, "budget": 60},)

    def __init__(self, centers: ArrayLike | None = None, **params: Any) -> None:
        super().__init__(**params)
        self._drop: Callable[[], Iterator[Scene]] | None = None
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

    def drop(self, scene: Scene, disc: int, position: tuple[float, float]) -> None:
        """Move a disc of the packing on show, and let it settle."""
        packing = self.packing_in(scene)

        def settle() -> Iterator[Scene]:
            for state in iter_settle(packing, disc, position):
                moving = None if state.stop_reason else state.centers
                yield _scene(state, search=scene.search, by_hand=state.packing, moving=moving)

        if 0 <= disc < len(packing.centers):
            self._drop, self.picked = settle, None
            self.player.start(paced=True)
            self.repaint()

    def packing_in(self, scene: Scene) -> Packing:
        """The packing that the picture shows and a download holds."""
        packing, search = self.picked or scene.by_hand, scene.search
        if packing is None:
            assert search is not None
            minimum = (
                search.detail.trial.current if self.show == "trial" and search.detail else search.lowest[0]
            )
            packing = packing_of(search.problem, minimum)
        return with_tolerance(packing, self.tolerance)

    def restart(self) -> None:
        self._drop = None
        super().restart()

    def run(self) -> Iterator[Scene]:
        if self._drop:
            yield from self._drop()
        elif not self.is_searching:
            own = analyze_packing(self.own, self.container)
            yield Scene(step="polish", progress=1.0, stop_reason=StopReason.FINISHED, by_hand=own)
        else:
            options = {"seed": self.seed, "max_local_searches": self.budget, "start": self.own}
            for state in iter_pack_circles(self.n, self.container, method=self._method(), **options):
                yield _scene(state, search=state)

    def result_of(self, snapshot: Scene) -> Packing | PackingResult | None:
        return snapshot.by_hand or snapshot.search

    def make_view(self) -> PackingView:
        return PackingView(self)

    def relevance(self) -> dict[str, bool]:
        has_centers, searching = self.own is not None, self.is_searching
        return {
            "improve": has_centers,
            "forget": has_centers or self._drop is not None,
            **dict.fromkeys(("method", "budget", "show", "seed"), searching),
            **dict.fromkeys(("step_size", "max_no_improves"), searching and self.method != "threshold"),
        }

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
