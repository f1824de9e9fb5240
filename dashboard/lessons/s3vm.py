"""Lessons of the S³VM page."""

from interplay.dashboard.live.lesson import Lesson

_OBJECTIVE = (
    r"P = \frac{1}{2}\Vert w\Vert^2 + C\sum_{\mathrm{labelled}} \xi_i + C^*\sum_{\mathrm{others}} \xi_i"
    "\n"
    r"\xi_i = \max(0,\ 1 - y_i f(x_i))"
)
_ALGORITHM_2 = (
    ("supervised", "train an SVM on the labelled rows"),
    ("", "for C* = 0.1 C, 0.25 C, 0.5 C, C"),
    ("label", "  label the top r·u rows positive"),
    ("train", "  train on all rows, weighted by C*"),
    ("done", "return the last SVM"),
)

LESSONS = (
    Lesson(
        slug="annealing",
        title="Rows without labels",
        question="How can rows without a label move the boundary?",
        watch="The supervised SVM (dashed) only rings B's one label. Every row inside the margin costs C*, "
        "so as C* rises the boundary slides into the gap and the error all but vanishes. "
        "Set C* to 0 and it returns.",
        equation=_OBJECTIVE,
        algorithm=_ALGORITHM_2,
        settings={"method": "thesis", "auto_r": False, "width": 0.6, "C": 1.0, "seed": 6},
        controls=["unlabeled_weight", "n_labels"],
        tabs=["Steps"],
    ),
    Lesson(
        slug="wrong-r",
        title="A wrong r",
        question="What if we are wrong about the share of each class?",
        watch="A quarter of the rows are B, but r says 0.6. The balance must be met, so the boundary leaves "
        "the gap and cuts through A: far worse than the supervised SVM. The error is least near the true "
        "share. Move r to 0.25.",
        equation=r"\dfrac{1}{u}\sum_{\mathrm{unlabelled}} \max(y_i, 0) = r",
        algorithm=_ALGORITHM_2,
        settings={"data": "Uneven blobs", "method": "thesis", "auto_r": False, "r": 0.6},
        controls=["r"],
        tabs=["Error against r"],
    ),
    Lesson(
        slug="dual",
        title="The cutting plane",
        question="How does one number λ label hundreds of rows?",
        watch="At a price λ for being positive, each row picks its own label. The slope of L is the surplus "
        "of positive rows. Each cut lies above L, and the next λ is where two cuts cross. At the top the "
        "slope is 0, so the balance holds exactly.",
        equation=r"L(\lambda) = \min_y \sum_i (\xi_i + \lambda y_i) - \lambda\beta"
        "\n"
        r"\beta = (2r - 1)\,u",
        algorithm=_ALGORITHM_2,
        settings={"data": "Uneven blobs", "method": "thesis", "auto_r": False, "r": 0.25, "noise": 0.15},
        controls=["r"],
        tabs=["Dual"],
    ),
    Lesson(
        slug="local-minimum",
        title="A local minimum",
        question="Does annealing always find the gap?",
        watch="On the right, Algorithm 2 starts from a poor supervised SVM and ends across both moons. On "
        "the left, labels also spread along the neighbour graph. That start ends at a lower objective, wins "
        "the blend, and makes no error.",
        equation=r"\min_y\ \min_{w,\,b}\ P(w, b, y)",
        algorithm=(
            ("supervised", "train an SVM on the labelled rows"),
            ("", "from it, a component and the graph"),
            ("label", "  label the rows"),
            ("train", "  train, until the labels settle"),
            ("blend", "blend the answers by their merit"),
            ("done", "return the blend"),
        ),
        settings={"rival": "thesis", "auto_r": False, "n_labels": 2},
        controls=["n_labels", "seed"],
        tabs=["Steps"],
    ),
    Lesson(
        slug="labelling",
        title="Which row next?",
        question="With time to label only a few rows, which should they be?",
        watch="Four learners are weighed by the labels that each predicts unseen. The rings mark the closest "
        "calls. Click a ringed point to reveal its class, or judge the row under “Label next” yourself, and "
        "watch the error. Then undo your clicks, and add as many random labels.",
        equation=r"\log p(c \mid x) = \sum_m w_m \log p_m(c \mid x) - Z"
        "\n"
        r"x_{\mathrm{next}} = \arg\min_x\ p(c_1 \mid x) - p(c_2 \mid x)",
        algorithm=(
            ("train", "train the S³VM and three others"),
            ("test", "hold out each label in turn"),
            ("done", "weigh the learners by the test"),
            ("", "ask about the closest call"),
        ),
        settings={"data": "Breast cancer", "method": "table", "n_labels": 6},
        controls=["n_labels", "undo"],
        tabs=["Label next"],
    ),
)
