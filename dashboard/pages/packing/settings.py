"""The settings of the packing page, and what the user has done to its picture."""

import param

from interplay.dashboard.pages.packing.scene import Scene, packing_of, with_tolerance
from interplay.dashboard.pages.search import SearchApp
from interplay.engines.geometry import Packing
from interplay.engines.geometry.packing.contacts import CONTACT_TOLERANCE

MAX_DISCS_ON_PAGE = 2000


class PackingSettings(SearchApp):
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

    dropped: tuple[Scene, Packing, int, tuple[float, float]] | None = None
    """Where a disc was dragged: the scene and packing on show, the disc, and its new centre."""

    def drop(self, scene: Scene, disc: int, position: tuple[float, float]) -> None:
        """Move a disc of the packing on show, and let it settle."""
        packing = self.packing_in(scene)
        if 0 <= disc < len(packing.centers):
            self.dropped, self.picked = (scene, packing, disc, position), None
            self.player.start(paced=True)
            self.repaint()

    def restart(self) -> None:
        self.dropped = None
        super().restart()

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

    def relevance(self) -> dict[str, bool]:
        has_centers, searching = self.own is not None, self.is_searching
        return {
            "improve": has_centers,
            "forget": has_centers or self.dropped is not None,
            **dict.fromkeys(("method", "budget", "show", "seed"), searching),
            **dict.fromkeys(("step_size", "max_no_improves"), searching and self.method != "threshold"),
        }
