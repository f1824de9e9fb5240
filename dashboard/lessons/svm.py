"""The lessons of the SVM lecture."""

from interplay.dashboard.live.lesson import Lesson

_DUAL_ASCENT = (
    ("start", "set every multiplier α to 0"),
    ("", "while a KKT condition fails:"),
    ("update", "  optimise the worst pair of α"),
    ("done", "w = Σ αᵢ yᵢ xᵢ"),
)

LESSONS = (
    Lesson(
        slug="support",
        title="Which points matter?",
        question="Thirty-six points are given. How many of them hold the plane in place?",
        watch="The dual value climbs until it meets the primal. At most three points end with a ring, which "
        "is a multiplier above 0, and they lie on the margins. Drag any other point, outside the margins, "
        "and the plane stays where it is.",
        equation=r"\min\ \frac{1}{2}\|w\|^2,\quad y_i(w\cdot x_i+b)\geq 1"
        "\n"
        r"\alpha_i\,[\,y_i(w\cdot x_i+b)-1\,]=0",
        algorithm=_DUAL_ASCENT,
        settings={"method": "hard", "example": "apart"},
        tabs=("w, b and α",),
    ),
    Lesson(
        slug="inseparable",
        title="When the hard margin fails",
        question="What does a hard margin do when the classes overlap?",
        watch="No plane meets every constraint, so the dual value grows without bound and the run gives up. "
        "Switch to the soft margin: slacks buy a solution, and C caps each multiplier. A lower C widens "
        "the margin.",
        equation=r"\min\ \frac{1}{2}\|w\|^2+C\,\Sigma_i\,\xi_i"
        "\n"
        r"y_i(w\cdot x_i+b)\geq 1-\xi_i,\quad \xi_i\geq 0",
        algorithm=(*_DUAL_ASCENT[:3], ("inseparable", "  if no plane separates, give up"), _DUAL_ASCENT[3]),
        settings={"method": "hard", "example": "overlap"},
        controls=("method", "C"),
        tabs=("Primal and dual", "w, b and α"),
    ),
    Lesson(
        slug="crossing",
        title="Two planes for two lines",
        question="The classes lie on crossing lines. Can flat planes tell them apart?",
        watch="The proximal SVM lays one plane along each class and gives a point to the nearer plane, so "
        "it gets at least nine in ten right. Switch to the soft margin: a single plane gets fewer than "
        "three in four.",
        equation=r"\min_{w,b}\ \dfrac{\|Aw+eb\|^2}{\|Bw+eb\|^2}",
        algorithm=(
            ("", "H = [A e], G = [B e], u = (w, b)"),
            ("eigenvector", "solve HᵀH u = λ GᵀG u for the least λ"),
            ("", "do the same with A and B swapped"),
            ("done", "assign each point to the nearer plane"),
        ),
        settings={"method": "proximal", "example": "crossing"},
        controls=("method",),
        tabs=("w, b and α",),
    ),
    Lesson(
        slug="armijo",
        title="Newton, kept in check",
        question="Why not always take the whole Newton step?",
        watch="A step sees only the points that have slack now. At this high price of slack it can overshoot "
        "into others, and the Armijo rule halves it (✗). Each plane still ends on a whole step, exactly "
        "at its optimum. Lower C to 1, and no step is halved.",
        equation=r"g=\|Aw+eb\|^2+c\,\|(e+Bw+eb)_+\|^2"
        "\n"
        r"g(u)-g(u+td)\geq -t\,\mu\,\nabla g\cdot d",
        algorithm=(
            ("start", "start from u = (w, b) = 0"),
            ("", "while ∇g is not 0:"),
            ("", "  d = −(∂²g)⁻¹ ∇g, and t = 1"),
            ("shrink", "  while g falls too little, halve t"),
            ("move", "  u ← u + t d"),
            ("done", "assign each point to the nearer plane"),
        ),
        settings={"method": "newton", "example": "apart", "C": 1000.0, "seed": 1},
        controls=("C",),
        tabs=("Steps", "w, b and α"),
    ),
    Lesson(
        slug="necessary",
        title="KKT is not always enough",
        question="If the KKT conditions hold, is the point a minimum?",
        watch="For the SVM, yes: its problem is convex, and the values meet as the residuals vanish. The "
        "small picture's region has a hole. KKT holds at the point, yet it is the farthest of the rim "
        "from the target. Drag it round to the true minimum.",
        equation=r"\nabla f+\Sigma_i\,\mu_i\nabla g_i=0,\quad g_i\leq 0"
        "\n"
        r"\mu_i\geq 0,\quad \mu_i\,g_i=0",
        algorithm=_DUAL_ASCENT,
        settings={"region": "hole", "target_x": 0.4, "target_y": 0.3, "probe_x": -0.8, "probe_y": -0.6},
        controls=("region",),
        tabs=("KKT residuals", "KKT in two variables"),
    ),
    Lesson(
        slug="unlabelled",
        title="Without the labels",
        question="Does k-means find the two stripes if nobody labels them?",
        watch="It wants round clusters, so it cuts both stripes in half and matches the classes little "
        "better than chance. Switch to the hard margin: with the labels, every point is right.",
        equation=r"\min\ \Sigma_i\ \min_k\ \|x_i-m_k\|^2",
        algorithm=(
            ("", "take two points as the centres"),
            ("assign", "give each point to its nearer centre"),
            ("average", "move each centre to its points' mean"),
            ("done", "repeat until no point changes sides"),
        ),
        settings={"method": "kmeans", "example": "stripes"},
        controls=("method",),
        tabs=("w, b and α",),
    ),
)
