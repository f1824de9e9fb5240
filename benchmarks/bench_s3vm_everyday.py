"""S³VM: everyday tables, and probabilities."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import everyday
from benchmarks.harness import Table, verdict
from interplay.engines.svm import LagrangeanS3VM

FIRST_SEED = 5000
N_LABELS = (30, 100)


def rate(chances, y):
    """The error in per cent, the log loss, and the mean probability of the predicted class in per cent."""
    loss = -np.log(chances[np.arange(len(y)), y].clip(1e-15)).mean()
    return 100 * np.mean(chances.argmax(axis=1) != y), loss, 100 * chances.max(axis=1).mean()


def evaluate(name, n_labels, n_draws):
    """The ratings of the SVM, the S³VM and logistic regression on the unlabelled rows."""
    X, y = everyday.features(name)
    ratings = []
    for seed in range(FIRST_SEED, FIRST_SEED + n_draws):
        labeled = everyday.draw_labels(y, n_labels, seed)
        models = [LagrangeanS3VM(unlabeled_weight=w).fit(X, np.where(labeled, y, np.nan)) for w in (0, 1)]
        models.append(make_pipeline(StandardScaler(), LogisticRegression()).fit(X[labeled], y[labeled]))
        ratings.append([rate(model.predict_proba(X[~labeled]), y[~labeled]) for model in models])
    return np.mean(ratings, axis=0)


def harm(names, errors):
    groups = {"**mean**": names, "**mean of the unseen**": everyday.FOR_REPORTING}
    rows = [
        [name + " *" * (name in everyday.FOR_FITTING), *(f"{error:.1f}" for error in line.ravel())]
        for name, line in zip(names, errors, strict=True)
    ]
    for title, group in groups.items():
        rows.append([title, *(f"**{e:.2f}**" for e in errors[np.isin(names, group)].mean(axis=0).ravel())])
    verdicts = [
        verdict(
            f"with {n} labels, no worse on the mean, and no table worse by over 2 "
            f"(the worst is {more.max():+.1f})",
            more.mean() <= 0 and more.max() <= 2,
        )
        for n, more in zip(N_LABELS, (errors[..., 1] - errors[..., 0]).T, strict=True)
    ]
    return Table(
        "Unlabelled rows do no harm",
        "Mean error in per cent on the unlabelled rows, over six draws of the labels. The SVM is the same "
        "estimator with `unlabeled_weight=0`. The constants were fitted on the tables with a star, "
        "under other draws.",
        ["table", *(f"{method}, {n} labels" for n in N_LABELS for method in ("SVM", "S³VM"))],
        rows,
        " ".join(verdicts),
    )


def calibration(ratings):
    rows = [
        [method, n_labels, f"{100 - error:.1f}", f"{confidence:.1f}", f"{loss:.3f}"]
        for n_labels, means in zip(N_LABELS, ratings.mean(axis=0), strict=True)
        for method, (error, loss, confidence) in zip(
            ["SVM", "S³VM", "logistic regression"], means, strict=True
        )
    ]
    return Table(
        "Probabilities",
        "Means over the ten tables without a star. A calibrated model is right as often as it expects to be.",
        ["method", "labels", "right, %", "expects to be right, %", "log loss"],
        rows,
    )


def run(bench):
    names, n_draws = (list(everyday.TABLES)[9:13], 1) if bench.quick else (list(everyday.TABLES), 6)
    ratings = np.array(
        [[bench.measure(f"{name} {n}", evaluate, name, n, n_draws) for n in N_LABELS] for name in names]
    )
    yield harm(names, ratings[..., :2, 0])
    yield calibration(ratings[np.isin(names, everyday.FOR_REPORTING)])
