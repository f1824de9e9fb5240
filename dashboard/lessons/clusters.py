"""Guided lessons for the cluster page."""

from interplay.dashboard.live.lesson import Lesson

_MLSL_CSS = (
    ("", "for each of K batches"),
    ("concentrate", "  relax b seeds; n_steps of CSS"),
    ("select", "  select: none better within τ"),
    ("optimize", "  finish CSS on the selected"),
    ("batch", "  add the results to the sample"),
)
_PAIR_ROUND = (
    ("", "in each round"),
    ("lattice", "  anneal on lattices; CSS"),
    ("random", "  squeeze random starts; CSS"),
    ("revisit", "  hop from the lowest isomers"),
)
_METAL_ROUND = (
    ("", "in each round"),
    ("lattice", "  fill lattices; swap atoms"),
    ("random", "  try symmetric clusters"),
    ("walk", "  move and swap from the best"),
    ("revisit", "  and from the lowest so far"),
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
        algorithm=_PAIR_ROUND,
        settings={"n": 55, "potential": "morse", "method": "portfolio", "budget": 600, "colour": "structure"},
        controls=["rho", "cut"],
        tabs=["Isomers"],
    ),
    Lesson(
        slug="core-shell",
        title="A core and a shell",
        question="Which of two metals goes to the surface?",
        watch="The search tries core–shell, mixed and segregated starts, and swaps unlike atoms. Nickel "
        "is small and binds strongly, silver is large and makes a cheap surface: all 13 nickel atoms end "
        "inside. Move the cut-away to see them. Then type Cu13Au42: copper and gold like each other, so "
        "some copper stays in the shell.",
        equation=r"E_i = \sum_j A e^{-p (r_{ij}/r_0 - 1)} - \sqrt{\sum_j \xi^2 e^{-2q (r_{ij}/r_0 - 1)}}",
        algorithm=_METAL_ROUND,
        settings={"formula": "Ni13Ag42", "formula_budget": 1200, "cut": 0.4},
        controls=["formula", "cut"],
        tabs=["Isomers"],
    ),
    Lesson(
        slug="magic",
        title="Magic numbers",
        question="Why are some sizes of cluster far more common than their neighbours?",
        watch="Each size is searched in turn. The second difference compares a cluster with its two "
        "neighbours, and peaks where a shell closes: at 13, the icosahedron, and at 19, the double "
        "icosahedron. Click a peak, and then the size after it, whose extra atom has few contacts. Type "
        "Cu10..Cu21 to try a metal.",
        equation=r"\Delta_2 E(N) = E(N - 1) + E(N + 1) - 2 E(N)",
        algorithm=(("", "for each size N"), *_PAIR_ROUND[1:]),
        settings={"formula": "10..21", "formula_budget": 1200},
        controls=["formula"],
        tabs=["Isomers", "Scan"],
    ),
)
