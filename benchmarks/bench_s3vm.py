"""S³VM: accuracy."""

import warnings

import numpy as np
from sklearn.metrics import f1_score
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC

from benchmarks.harness import Table, verdict
from benchmarks.s3vm_tasks import AWKWARD, OTHERS, TABLE_2_2, TABLE_2_3, UNEVEN
from interplay.engines.svm import QNS3VM, LagrangeanS3VM, S3VMLight
from interplay.engines.svm.solvers.kernels import fit_kernel

FIRST_SEED = 5000
"""The defaults were chosen on seeds below 200."""
SVM, GIVEN, AUTO, THESIS = "SVM", "default, r given", 'default, "auto"', "`.thesis()`"
PEERS = ["LabelSpreading, knn", "LabelSpreading, rbf", "SelfTraining"]


def ours(make):
    return lambda split: make(split.r).fit(split.X, split.y).predict(split.X_test)


def peer(make):
    """A scikit-learn estimator, given our scaling of the columns and our γ."""

    def predict(split):
        kernel = fit_kernel(split.X)
        X, X_test = (
            rows if kernel.scale is None else rows / kernel.scale for rows in (split.X, split.X_test)
        )
        with warnings.catch_warnings(action="ignore"):
            return make(kernel.gamma).fit(X, np.nan_to_num(split.y, nan=-1).astype(int)).predict(X_test)

    return predict


METHODS = {
    SVM: ours(lambda r: LagrangeanS3VM(unlabeled_weight=0)),
    GIVEN: ours(LagrangeanS3VM),
    AUTO: ours(lambda r: LagrangeanS3VM()),
    THESIS: ours(LagrangeanS3VM.thesis),
    "S³VM-light": ours(S3VMLight),
    "QN-S³VM": ours(QNS3VM),
    PEERS[0]: peer(lambda gamma: LabelSpreading("knn", n_neighbors=10, alpha=0.9, max_iter=100)),
    PEERS[1]: peer(lambda gamma: LabelSpreading(gamma=10 * gamma)),
    PEERS[2]: peer(
        lambda gamma: SelfTrainingClassifier(SVC(C=4, gamma=gamma, probability=True, random_state=0))
    ),
}


def evaluate(task, method, n_splits):
    """The mean test error, and the mean F-score of the rarer class, in per cent."""
    scores = []
    for split in map(task.split, range(FIRST_SEED, FIRST_SEED + n_splits)):
        predicted = METHODS[method](split)
        f_score = f1_score(split.y_test, predicted, pos_label=int(split.r < 0.5), zero_division=0)
        scores.append([np.mean(predicted != split.y_test), f_score])
    return 100 * np.mean(scores, axis=0)


def compare(bench, tasks, methods):
    """Each method's errors on the tasks, and the rows of their table."""
    n_splits = 1 if bench.quick else 20
    scores = np.array(
        [
            [bench.measure(f"{t.name} {t.n_labels} {t.sizes} {m}", evaluate, t, m, n_splits) for m in methods]
            for t in tasks
        ]
    )
    rows = []
    for task, line in zip(tasks, scores, strict=True):
        is_uneven = abs(task.split(0).r - 0.5) > 0.1
        rows.append(
            [task.name, task.n_labels, *(f"{e:.2f} ({f:.0f})" if is_uneven else f"{e:.2f}" for e, f in line)]
        )
    rows.append(["**mean**", "", *(f"**{error:.2f}**" for error in scores[..., 0].mean(axis=0))])
    return dict(zip(methods, scores[..., 0].T, strict=True)), rows


def excess(errors, methods, limit):
    worst = max((errors[method] - errors[SVM]).max() for method in methods)
    return verdict(f"no task more than {limit} above the SVM (the worst is {worst:+.2f})", worst <= limit)


def table_2_2(bench, tasks):
    methods = [SVM, THESIS, "S³VM-light", "QN-S³VM", GIVEN, AUTO]
    errors, rows = compare(bench, tasks, methods)
    paper = [task.paper for task in tasks]
    for row, value in zip(rows, [*paper, np.mean(paper)], strict=True):
        row.insert(2, f"{value:.2f}")
    verdicts = [
        verdict("at most 1.5 with r given", errors[GIVEN].mean() <= 1.5),
        verdict('at most 2.0 with "auto"', errors[AUTO].mean() <= 2.0),
        verdict("`.thesis()` within 1 of the paper", abs(errors[THESIS].mean() - np.mean(paper)) <= 1),
        excess(errors, [AUTO], 1),
    ]
    return Table(
        "The 17 rows of Table 2.2",
        "Mean test error in per cent over twenty splits, with half the rows for testing and one setting for "
        "all tasks. A given r is the share in the whole set. The SVM has the default's kernel and C, and the "
        "labelled rows only. S³VM-light and QN-S³VM are ours, untuned. "
        "In brackets: the F-score of the rarer class.",
        ["task", "labels", "paper", *methods],
        rows,
        " ".join(verdicts),
    )


def uneven(bench, tasks):
    methods = [SVM, GIVEN, AUTO]
    errors, rows = compare(bench, tasks, methods)
    verdicts = [verdict('at most 3.0 with "auto"', errors[AUTO].mean() <= 3.0), excess(errors, [AUTO], 1)]
    method = "The second digit is thinned to the stated share of the rows."
    return Table("Uneven classes", method, ["task", "labels", *methods], rows, " ".join(verdicts))


def others(bench, tasks):
    methods = [SVM, *PEERS, GIVEN, AUTO]
    errors, rows = compare(bench, tasks, methods)
    worse = max(errors[GIVEN].mean(), errors[AUTO].mean())
    gain = 1 - worse / errors[SVM].mean()
    verdicts = [
        verdict(f"both means 25% below the SVM's (the worse is {gain:.1%} below)", gain >= 0.25),
        verdict("both below every peer's", all(worse < errors[name].mean() for name in PEERS)),
        excess(errors, [GIVEN, AUTO], 3),
    ]
    method = "Images, speech, text and the lecture's six sets. The peers get our scaling of the columns."
    return Table("Sixteen other tasks", method, ["task", "labels", *methods], rows, " ".join(verdicts))


def table_2_3(bench):
    methods, rows = [SVM, THESIS, "QN-S³VM", GIVEN, AUTO], []
    for (name, n_labels), (paper, tasks) in list(TABLE_2_3.items())[: 1 if bench.quick else None]:
        errors, _ = compare(bench, tasks, methods)
        means = [errors[method].mean() for method in methods]
        rows.append([name, n_labels, *(f"{error:.1f}" for error in (*paper, *means))])
    return Table(
        "Table 2.3, in part",
        "Mean test error over four pairs of classes, with the paper's numbers of rows. Our copy of that "
        "table has lost its row names: the sets are inferred from their sizes, and the pairs may differ from "
        "ours. Its isolet rows need 600 rows a pair, and we have 120. Table 2.4 and Figure 2.8 are not run: "
        "they need 150,000 rcv1 documents, and we have 1,498.",
        ["set", "labels", "paper's SVM", "paper", *methods],
        rows,
    )


def awkward(bench, tasks):
    methods = [SVM, *PEERS[:2], GIVEN, AUTO]
    _, rows = compare(bench, tasks, methods)
    method = (
        "The defaults were adjusted on tables of these kinds, with other seeds. "
        "The repeated moons have the same points among their training and test rows."
    )
    return Table("Winding, repeated and mixed tables", method, ["task", "labels", *methods], rows)


def run(bench):
    every = slice(None, None, 8 if bench.quick else 1)
    yield table_2_2(bench, TABLE_2_2[every])
    yield table_2_3(bench)
    for table, tasks in [(uneven, UNEVEN), (others, OTHERS), (awkward, AWKWARD)]:
        yield table(bench, tasks[every])
