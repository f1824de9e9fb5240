"""`python -m benchmarks.fit_s3vm [--fresh]` fits the last lines of engines/svm/s3vm/constants.py.

It sees half of the everyday tables and 22 more, half of clinc150's domains, parts of the image sets, and the
two-class tasks under seeds below 200. The benchmarks report on the other halves and seeds as well.
"""

import sys
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from sklearn.datasets import make_blobs
from sklearn.preprocessing import minmax_scale, scale
from threadpoolctl import threadpool_limits

from benchmarks import everyday
from benchmarks.class_tasks import domain, intents, label_each, pictures, thinned
from benchmarks.harness import Bench
from benchmarks.s3vm_tasks import AWKWARD, OTHERS, TABLE_2_2, UNEVEN
from interplay.engines.data.classification import GENERATORS, SHIPPED, load_classification
from interplay.engines.svm import LagrangeanS3VM
from interplay.engines.svm.classifier import decide
from interplay.engines.svm.s3vm.balance import balances
from interplay.engines.svm.s3vm.multistart.consensus import JointFaults, solve_all, trust_in
from interplay.engines.svm.s3vm.multistart.doubt import Evidence, doubt_from
from interplay.engines.svm.s3vm.multistart.joint import JointProblem, Layout
from interplay.engines.svm.s3vm.probabilities import (
    LOG_SLOPES,
    Verdict,
    held_out_losses,
    log_losses,
    supervised_log_slope,
)
from interplay.engines.svm.solvers.kernels import fit_kernel

DOUBTS = np.linspace(0, 1, 11)
MOST_ROWS = 1500
HARM, BLUR = 2000, 0.05


def from_table(name, n_labels, seed):
    """People also scale their tables first."""
    X, y = everyday.features(name)
    X = [np.asarray, scale, np.asarray, minmax_scale][seed % 4](X)
    rows = np.random.default_rng(seed).permutation(len(y))[:MOST_ROWS]
    X, y = X[rows], np.unique(y[rows], return_inverse=True)[1]
    return X, y, np.where(everyday.draw_labels(y, n_labels, seed), y, -1), "auto"


def from_task(task, seed):
    """The test rows come last, unlabelled; r is given under every other seed."""
    split = task.split(seed)
    return (
        split.X,
        (split.X_test, split.y_test),
        np.nan_to_num(split.y, nan=-1).astype(int),
        split.r if seed % 2 else "auto",
    )


def from_page(name, n_labels, seed):
    X, y = load_classification(name, seed=seed)
    y = np.unique(y, return_inverse=True)[1]
    return X.to_numpy(), y, np.where(everyday.draw_labels(y, n_labels, seed), y, -1), "auto"


def from_classes(load, is_even, n_labels, seed):
    X, y = load(seed=seed) if is_even else thinned(*load(seed=seed), seed)
    return X, y, label_each(y, n_labels, seed), "auto"


def blobs(n_columns, spread, seed):
    return make_blobs(600, n_columns, centers=5, cluster_std=spread, random_state=seed)


CLASSES = {
    **{f"domain {k}": lambda seed, k=k: domain(k) for k in range(0, 10, 2)},
    "clinc150, 10": partial(intents, "clinc150", 10),
    "banking77, 20": partial(intents, "banking77", 20),
    "banking77, 40": partial(intents, "banking77", 40),
    "digits, 7": partial(pictures, "digits", None, 7),
    "usps, 7": partial(pictures, "usps", 3000, 7),
    "mnist, 7": partial(pictures, "mnist", 3000, 7),
    "isolet, 18": partial(pictures, "isolet1", None, 18),
    "coil20": partial(pictures, "coil20"),
    "blobs in 2": partial(blobs, 2, 0.8),
    "blobs in 10": partial(blobs, 10, 4.0),
}
FEW_EACH = {
    f"{name}, {n_labels}, {'even' if is_even else 'uneven'}": partial(from_classes, load, is_even, n_labels)
    for name, load in CLASSES.items()
    for is_even, n_labels in [(True, 1), (True, 3), (False, 2)]
}
MANY = FEW_EACH | {f"{name}, 10": partial(from_classes, load, True, 10) for name, load in CLASSES.items()}
TABLES = {
    f"{name}, {n_labels}": partial(from_table, name, n_labels)
    for name in [*everyday.FOR_FITTING, *everyday.MORE_FOR_FITTING]
    for n_labels in (12, 30, 100)
}
PAGE = {f"{name}, {n}": partial(from_page, name, n) for name in [*GENERATORS, *SHIPPED] for n in (3, 10)}
WELL_LABELLED = [replace(task, n_labels=120) for task in [*TABLE_2_2[::3], *OTHERS[:3], *OTHERS[8:10]]]
PAIRS = {
    f"{task.name}, {task.n_labels}": partial(from_task, task)
    for task in [*TABLE_2_2, *UNEVEN, *OTHERS, *AWKWARD, *WELL_LABELLED]
}


def joint_case(draw, seed):
    """The faults and the errors of the joint answers."""
    X, y, codes, r = draw(seed)
    shares = balances(r, np.unique(y), np.bincount(codes[codes >= 0]))
    answers, faults = solve_all(JointProblem(Layout(fit_kernel(X).prepare(X), len(shares)), codes, shares))
    errors = [np.mean((answer.memberships.argmax(axis=1) != y)[codes < 0]) for answer in answers]
    return {"faults": faults, "errors": errors}


def verdict_case(draw, seed):
    """The evidence, the error under each of DOUBTS, and the losses under each of LOG_SLOPES."""
    X, y, codes, r = draw(seed)
    with patch.object(Evidence, "judge", autospec=True, return_value=Verdict(doubt=0.0)) as judge:
        first, *_, last = LagrangeanS3VM(r, unlabeled=-1).iter_fit(X, codes)
    X, y = y if isinstance(y, tuple) else (X[codes < 0], y[codes < 0])
    supervised, ours = first.model(X), last.model(X)
    return {
        "n_classes": codes.max() + 1,
        "evidence": np.array(judge.call_args.args[0], float),
        "errors": [np.mean(decide(part * supervised + (1 - part) * ours) != y) for part in DOUBTS],
        "losses": log_losses(ours, y) / len(y),
        "supervised_losses": log_losses(supervised, y) / len(y),
        "held_out_losses": held_out_losses(last.problems[0].solver.gram, codes),
    }


def collect(bench, case, draws, n_seeds):
    """The cases as arrays by name, among which is the number of each one's task."""
    cases = [
        bench.measure(f"{case.__name__} {name} {seed}", case, draw, seed) | {"task": task}
        for task, (name, draw) in enumerate(draws.items())
        for seed in range(n_seeds(name))
    ]
    return {key: np.array([case[key] for case in cases]) for key in cases[0]}


def by_task(cases, values):
    tasks = np.unique(cases["task"], return_inverse=True)[1]
    return np.bincount(tasks, values) / np.bincount(tasks)


def read_off(curves, grid, places):
    """Each curve's value at its place."""
    nearness = 1 - np.abs(places.clip(grid[0], grid[-1])[:, None] - grid) / (grid[1] - grid[0])
    return (nearness.clip(0) * curves).sum(axis=1)


def fit_weights(loss, names, ridge, n_starts=1):
    """The best of several starts, since a doubt of 0 or 1 has no gradient."""
    starts = np.random.default_rng(0).normal(0, 0.5, (n_starts, len(names)))
    fits = [minimize(lambda w: loss(w) + ridge * w @ w, start) for start in starts]
    return dict(zip(names, min(fits, key=lambda fit: fit.fun).x.round(2).tolist(), strict=True))


def fit_penalties(cases):
    """The least mean logarithm of the tasks' errors."""

    def loss(weights):
        trust = trust_in(cases["faults"], JointFaults(*weights)._asdict())
        return np.log(by_task(cases, (trust * cases["errors"]).sum(axis=1)) + 0.02).mean()

    return fit_weights(loss, JointFaults._fields, 1e-4)


def errors_under(cases, weights):
    """A needless doubt blurs the probabilities even where it changes no class, so it has a small price."""
    errors = cases["errors"] + BLUR * DOUBTS * (cases["errors"][:, -1:] - cases["errors"][:, :1]).clip(0)
    return by_task(cases, read_off(errors, DOUBTS, doubt_from(cases["evidence"] @ weights)))


def fit_doubt(cases):
    """The same, and what a task loses to the supervised SVM counts many times."""
    supervised = by_task(cases, cases["errors"][:, -1])

    def loss(weights):
        errors = errors_under(cases, weights)
        return np.mean(np.log(errors + 0.02) + HARM * (errors - supervised).clip(0) ** 2)

    return fit_weights(loss, Evidence._fields, 1e-5, n_starts=8)


def fit_slope(cases, doubt):
    """The least log loss of the answers that are trusted."""
    trust = 1 - doubt_from(cases["evidence"] @ Evidence(**doubt))

    def loss(weights):
        return np.average(read_off(cases["losses"], LOG_SLOPES, cases["evidence"] @ weights), weights=trust)

    return fit_weights(loss, Evidence._fields, 1e-4)


def fit_supervised_slope(cases):
    def loss(constants):
        slopes = supervised_log_slope(cases["held_out_losses"], cases["n_classes"][:, None], *constants)
        return read_off(cases["supervised_losses"], LOG_SLOPES, slopes).mean()

    constants = minimize(loss, [0.7, 0, 0.5, 0], method="Nelder-Mead").x.round(2).tolist()
    return dict(zip(["usual", "per_classes", "spread", "shift"], constants, strict=True))


def fit_all(bench):
    """The verdicts rest on the penalties that stand in the source. If those change, run it anew."""
    yield "JOINT_PENALTIES", fit_penalties(collect(bench, joint_case, FEW_EACH, lambda name: 5))
    cases = collect(bench, verdict_case, PAGE | PAIRS | TABLES | MANY, lambda name: 2 if name in MANY else 8)
    for prefix, chosen in ("", cases["n_classes"] == 2), ("JOINT_", cases["n_classes"] > 2):
        own = {key: values[chosen] for key, values in cases.items()}
        yield f"{prefix}DOUBT", (doubt := fit_doubt(own))
        yield f"{prefix}SLOPE", fit_slope(own, doubt)
    yield "SUPERVISED_SLOPE", fit_supervised_slope(cases)


if __name__ == "__main__":
    with threadpool_limits(1):
        fitted = dict(fit_all(Bench("fit_s3vm", quick=False, fresh="--fresh" in sys.argv)))
    print(*(f"{name} = {weights}" for name, weights in fitted.items()), sep="\n")
