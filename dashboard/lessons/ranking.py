"""Guided lessons for the ranking page."""

from interplay.dashboard.live.lesson import Lesson

_VOTING = (
    ("validate", "test F on held-out rows"),
    ("train", "train the surrogate F"),
    ("pairs", "draw M pairs (row, target)"),
    ("invert", "  reach each target; the"),
    ("invert", "  fewest changes get the vote"),
    ("rank", "hold the winners; draw again"),
    ("curves", "test the ranking"),
)

LESSONS = (
    Lesson(
        slug="inversion",
        title="Ranking by asking what must change",
        question="Can a feature matter and have no correlation with the target?",
        watch="x3 enters f5 as a parabola, so its correlation is nil. But moving x3 does move the "
        "prediction, so inversions use it: click its bar to read them. COBAS puts the five true "
        "features first. Pearson misses x3, and at five features its error is far higher.",
        equation=r"\min_x\ \sum_i \left(1 - e^{-\alpha |x_i - x_i^p|}\right)"
        "\n"
        r"+\ \frac{C}{2}\,(F(x) - y^q)^2",
        algorithm=_VOTING,
        settings={"feature": "x3"},
        controls=["n_pairs", "noise"],
        tabs=["MSE curves", "Reasons"],
    ),
    Lesson(
        slug="dominant",
        title="A feature that starves the others",
        question="If one change nearly always suffices, who votes for the rest?",
        watch="In the thesis's single round, x1 reaches almost every target alone. x2 gets a few votes and "
        "x3 next to none, though both are real. Turn on knock-out rounds: once x1 is held, the others must "
        "do the work, and the scores come out near 10 : 1 : 0.3.",
        equation=r"y = 10\,x_1 + x_2 + 0.3\,x_3",
        algorithm=(*_VOTING[:5], ("rank", "with rounds: hold the winners")),
        settings={"data": "dominant", "noise": 0.0, "n_features": 8, "knock_out": False, "curves": False},
        controls=["knock_out"],
        tabs=["Surrogate fit", "Reasons"],
    ),
    Lesson(
        slug="useless",
        title="A useless surrogate",
        question="What is a ranking worth if the model behind it is wrong?",
        watch="x1 drives f1, through a deep valley. With σ = 30 the network's units are too flat to bend: "
        "its predictions form a level band, and the held-out R² is near zero. The votes describe F, not the "
        "data, so x1 gets almost none. Bring σ down to 0.1, and x1 leads.",
        equation=r"F(x) = \sum_{i=1}^{h} \dfrac{\lambda_i}{\sqrt{\Vert x - v_i \Vert^2 + \sigma^2}}",
        algorithm=_VOTING[:6],
        settings={
            "data": "f1",
            "n_rows": 1000,
            "n_features": 6,
            "surrogate": "rbfn",
            "sigma": 30.0,
            "curves": False,
        },
        controls=["sigma"],
        tabs=["Surrogate fit"],
    ),
    Lesson(
        slug="echoes",
        title="Columns that echo each other",
        question="Ten lags, each a function of its neighbours: how many are needed?",
        watch="COBAS lets a feature move only as far as the earlier winners leave it free. After lag1 and "
        "lag2 nothing is left to explain, so the other lags score almost zero and two features suffice. "
        "Pearson's first choice has several times the error. These curves always test on later rows.",
        equation=r"x_t = 1 - 1.4\,x_{t-1}^2 + 0.3\,x_{t-2}",
        algorithm=_VOTING,
        settings={"data": "henon", "noise": 0.0, "n_features": 10},
        controls=["noise"],
        tabs=["MSE curves"],
    ),
    Lesson(
        slug="whatif",
        title="What must change?",
        question="What is the least that would change one patient's prediction?",
        watch="The model predicts 218 for row 1, and lower triglycerides alone bring that to 160. Click them "
        "in the table to lock them, and bmi does the work. Move the target to 30, and no plausible change "
        "is left. This is about the model: it does not show that a diet would help.",
        equation=r"\min_x\ \Vert x - x^p \Vert_0 \quad \mathrm{s.t.}\ \ F(x) \leq y",
        algorithm=(*_VOTING[:2], ("invert", "rank the columns"), ("done", "find the fewest changes")),
        settings={"data": "diabetes", "to_value": 160.0, "curves": False},
        tabs=["What must change"],
    ),
)
