"""S³VM: many classes."""

import time
import warnings
from functools import partial

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors

from benchmarks.class_tasks import RAREST, domain, intents, label_each, pictures, thinned
from benchmarks.harness import Bench, Table, verdict
from interplay.engines.svm import LagrangeanS3VM

FIRST_SEED = 5000
TEXTS = {
    **{f"clinc150, domain {k + 1}": lambda seed, k=k: domain(k) for k in range(1, 10, 2)},
    "clinc150, 30 intents": partial(intents, "clinc150", 30),
    "banking77, 10 intents": partial(intents, "banking77", 10),
    "banking77": partial(intents, "banking77", 77),
    "ag_news": partial(intents, "ag_news", 4),
}


def ours(X, codes):
    return LagrangeanS3VM(unlabeled=-1).fit(X, codes).transduction_


def logistic(X, codes):
    with warnings.catch_warnings(action="ignore"):  # of so many classes among so few rows
        return LogisticRegression(C=100).fit(X[codes >= 0], codes[codes >= 0]).predict(X)


def poisson(X, codes):
    graphlearning, labeled = Bench.peer("graphlearning"), np.flatnonzero(codes >= 0)
    distances, neighbors = NearestNeighbors(n_neighbors=11).fit(X).kneighbors(X)
    weights = graphlearning.weightmatrix.knn(None, 10, knn_data=(neighbors, distances))
    return graphlearning.ssl.poisson(weights).fit_predict(labeled, codes[labeled])


def evaluate(load, methods, n_labels, n_draws):
    """For each method, the mean error in per cent on the unlabelled rows, and the median CPU seconds."""
    results = []
    for seed in range(FIRST_SEED, FIRST_SEED + n_draws):
        X, y = load(seed=seed)
        codes = label_each(y, n_labels, seed)
        for method in methods:
            began = time.process_time()
            results.append([100 * np.mean((method(X, codes) != y)[codes < 0]), time.process_time() - began])
    errors, seconds = np.reshape(results, (n_draws, len(methods), 2)).T
    return errors.mean(axis=1), np.median(seconds, axis=1)


def sentences(bench, n_draws):
    tasks, errors = list(TEXTS.items())[: 1 if bench.quick else None], []
    for name, even in tasks:
        loads = {"even": even, "uneven": lambda seed, even=even: thinned(*even(seed=seed), seed)}
        errors.append(
            [
                bench.measure(f"{name} {kind}", evaluate, load, [logistic, ours], 2, n_draws)[0]
                for kind, load in loads.items()
            ]
        )
    means = np.mean(errors, axis=0)
    rows = [
        [name, *(f"{error:.1f}" for error in np.ravel(line))]
        for (name, _), line in zip(tasks, errors, strict=True)
    ]
    verdicts = [
        verdict(f"at most {limit}× with {kind} classes (it is {s3vm / peer:.2f}×)", s3vm <= limit * peer)
        for kind, limit, (peer, s3vm) in zip(loads, (0.55, 0.8), means, strict=True)
    ]
    return Table(
        "Sentence vectors, two labels a class",
        f"Mean error in per cent on the unlabelled rows, over {n_draws} draws, with MiniLM's vectors. "
        f"Uneven classes are thinned to between all and {RAREST:.0%} of their rows, and no method is told "
        "the shares. The constants were fitted on clinc150's other five domains and on other draws of "
        "intents. The 1,500 rows of ag_news were looked at while the method was chosen.",
        ["task", *(f"{method}, {kind}" for kind in loads for method in ("logistic regression", "S³VM"))],
        [*rows, ["**mean**", *(f"**{error:.1f}**" for error in means.ravel())]],
        " ".join(verdicts),
    )


def images(bench, n_draws):
    names = ["digits"] if bench.quick else ["digits", "usps", "mnist", "isolet1"]
    tasks = [(name, n_labels) for name in names for n_labels in (1, 3)]
    results = np.array(
        [
            bench.measure(f"{name} {n}", evaluate, partial(pictures, name), [poisson, ours], n, n_draws)
            for name, n in tasks
        ]
    )
    rows = [
        [*task, *(f"{e:.1f}" for e in errors), *(f"{s:.2f}" for s in seconds)]
        for task, (errors, seconds) in zip(tasks, results, strict=True)
    ]
    error, seconds = (results[..., 1] / results[..., 0]).max(axis=0)
    verdicts = [
        verdict(f"20% less error on each (at worst {error:.2f}×)", error <= 0.8),
        verdict(f"at most twice the time on each (at worst {seconds:.1f}×)", seconds <= 2),
    ]
    return Table(
        "Images and speech, against Poisson learning",
        f"Mean error in per cent on the unlabelled rows over {n_draws} draws, and CPU seconds. "
        "Poisson learning is the `graphlearning` package's, on scikit-learn's exact ten neighbours, "
        "whose time counts. The constants were fitted on parts of these same sets.",
        ["set", "labels a class", "Poisson", "S³VM", "Poisson, s", "S³VM, s"],
        rows,
        " ".join(verdicts),
    )


def blobs(n_classes, seed):
    return make_blobs(3000, 50, centers=n_classes, cluster_std=6.0, random_state=seed)


def growth(bench):
    counts = (5, 10) if bench.quick else (5, 20, 80, 160)
    seconds = [bench.measure(f"blobs {n}", evaluate, partial(blobs, n), [ours], 2, 3)[1][0] for n in counts]
    each = np.divide(seconds, counts)
    return Table(
        "Time as the classes grow",
        "CPU seconds for 3,000 rows of 50 columns, with two labels a class.",
        ["classes", "seconds", "milliseconds a class"],
        [[n, f"{s:.2f}", f"{1000 * s / n:.1f}"] for n, s in zip(counts, seconds, strict=True)],
        verdict("no more time for each class than with the fewest", each.max() == each[0]),
    )


def run(bench):
    n_draws = 1 if bench.quick else 5
    yield sentences(bench, n_draws)
    yield images(bench, n_draws)
    yield growth(bench)
