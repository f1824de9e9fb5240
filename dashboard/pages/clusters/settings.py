"""The settings of the cluster page."""

import param
from ase import Atoms

from interplay.dashboard.pages.clusters.molecule import COLOURINGS
from interplay.dashboard.pages.clusters.scene import Scene
from interplay.dashboard.pages.search import SearchApp
from interplay.engines.geometry import (
    CSS,
    MBH,
    MLSL,
    MLSLCSS,
    Cluster,
    MultiCSS,
    Multistart,
    Portfolio,
)

MAX_ATOMS_ON_PAGE = 1000
METHODS = {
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


class ClusterSettings(SearchApp):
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
        objects=dict(zip(_METHOD_LABELS, METHODS, strict=True)), label="Method", doc="The global search."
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

    atoms: Atoms | None = None
    """The user's own structure, if it came as `Atoms`: they hold its notes and constraints."""

    def cluster_in(self, scene: Scene) -> Cluster:
        """The cluster that the picture shows and a download holds."""
        return self.picked or scene.isomers[0]

    @property
    def keeps_sample(self) -> bool:
        return issubclass(METHODS[self.method], MLSL)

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
