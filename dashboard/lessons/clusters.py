"""Guided lessons for the cluster page."""

from interplay.dashboard.live.lesson import Lesson

_MLSL_CSS = (
    ("", "for each of K batches"),
    ("concentrate", "  relax b seeds; n_steps of CSS"),
    ("select", "  select: none better within τ"),
    ("optimize", "  finish CSS on the selected"),
    ("batch", "  add the results to the sample"),
)
_THRESHOLD = (
    r"\tau = \dfrac{1}{\sqrt{2\pi}} \left( \sigma \Gamma(1 + \frac{d}{2}) \dfrac{\log bk}{bk} \right)^{1/d}"
)

LESSONS = (
    Lesson(
        slug="surface",
        title="Smoothing a surface",
        question="How far can a cluster fall if only its surface atoms move?",
        watch="Step through it. The random start relaxes to a glass. Each step of CSS moves surface atoms to "
        "vacant sites and relaxes again, and in under 20 relaxations these 55 atoms become Mackay's "
        "icosahedron. Now change the seed: CSS only finds the bottom of the funnel it starts in, and most "
        "runs stop higher.",
        equation=r"E = \sum_{i < j} \left( r_{ij}^{-12} - 2 r_{ij}^{-6} \right)",
        algorithm=(
            ("start", "relax a random start"),
            ("", "repeat"),
            ("improve", "  move atoms to vacant sites"),
            ("improve", "  relax; keep if lower"),
            ("done", "until no move is lower"),
        ),
        settings={"n": 55, "method": "css", "seed": 11, "colour": "structure"},
        controls=["cut", "seed"],
        tabs=["Energy", "Fingerprint"],
    ),
    Lesson(
        slug="funnels",
        title="The two funnels of LJ38",
        question="Why does basin hopping miss the best cluster of 38 atoms?",
        watch="After 200 hops no low isomer is fcc: most starts drain into the wide icosahedral funnel, and "
        "a hop seldom climbs out. Choose Portfolio. It starts on lattices too, and within the same budget "
        "finds the narrow funnel that holds the record, the fcc truncated octahedron.",
        equation=r"x \leftarrow x' \quad \mathrm{only\ if} \quad E(x') < E(x)",
        algorithm=(
            ("start", "relax a random start"),
            ("", "repeat: shake and relax"),
            ("accept", "  lower energy: move there"),
            ("reject", "  else count a failure"),
            ("end", "too many failures: new trial"),
        ),
        settings={"method": "mbh", "budget": 200, "colour": "structure"},
        controls=["method"],
        tabs=["Isomers"],
    ),
    Lesson(
        slug="pruning",
        title="A σ that prunes the winner",
        question="How many seeds can MLSL skip before it skips the wrong one?",
        watch="At σ = 1000 it saves about two thirds of multi-CSS's relaxations, but every seed in a green "
        "ring, which would have led to the record, is a pruned cross. Lower σ to 0.07: the saving falls to "
        "a third, a ringed seed is selected, and the record appears.",
        equation=_THRESHOLD,
        algorithm=_MLSL_CSS,
        settings={"sigma": 1000.0},
        controls=["sigma"],
        tabs=["Energy", "Map"],
    ),
    Lesson(
        slug="range",
        title="The reach of a bond",
        question="Does the best shape depend on the width of the well?",
        watch="With a wide well, ρ = 6, these 55 atoms form an icosahedron: its many contacts pay for its "
        "stretched bonds. Raise ρ to 14. A narrow well punishes strain, and the best cluster becomes a "
        "decahedron, with a single five-fold axis.",
        equation=r"V(r) = \left( 1 - e^{\rho (1 - r)} \right)^2 - 1",
        algorithm=(
            ("", "in each round"),
            ("lattice", "  anneal on lattices; CSS"),
            ("random", "  squeeze random starts; CSS"),
            ("revisit", "  hop from the lowest isomers"),
        ),
        settings={"n": 55, "potential": "morse", "method": "portfolio", "budget": 600, "colour": "structure"},
        controls=["rho", "cut"],
        tabs=["Isomers"],
    ),
)
