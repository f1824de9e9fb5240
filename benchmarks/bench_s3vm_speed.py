"""S³VM: speed and memory."""

import time
import tracemalloc
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from benchmarks.harness import Table, cpu_seconds, verdict
from benchmarks.s3vm_tasks import TABLE_2_2
from interplay.engines.data.classification import hide_labels
from interplay.engines.svm import LagrangeanS3VM

FIRST_SEED = 7000


def plain_algorithm_2(X, y, r, C):
    labeled = ~np.isnan(y)
    signs, svm = np.where(y == 1, 1, -1), SVC(C=C, gamma=1 / X.shape[1])
    svm.fit(X[labeled], signs[labeled])
    for weight in (0.1, 0.25, 0.5, 1.0):
        values = svm.decision_function(X[~labeled])
        signs[~labeled] = np.where(values >= np.sort(values)[-round(r * len(values))], 1, -1)
        svm.fit(X, signs, sample_weight=np.where(labeled, 1, weight))
    return svm


def time_fits(C, tasks, n_splits):
    """Mean seconds, each the least of three fits."""
    seconds = []
    for split in (task.split(FIRST_SEED + k) for task in tasks for k in range(n_splits)):
        fits = [
            lambda X, y, r=split.r: plain_algorithm_2(X, y, r, C),
            LagrangeanS3VM.thesis(split.r, C=C).fit,
            LagrangeanS3VM(split.r, C=C).fit,
            LagrangeanS3VM(C=C).fit,
        ]
        seconds.append([min(cpu_seconds(fit, split.X, split.y) for _ in range(3)) for fit in fits])
    return np.mean(seconds, axis=0)


def against_svc(bench):
    tasks = [task for task in TABLE_2_2 if task.name.startswith("usps")][: 1 if bench.quick else None : 2]
    rows, verdicts = [], []
    for C in (1.0, 4.0):
        plain, *ours = bench.measure(f"C={C}", time_fits, C, tasks, 1 if bench.quick else 3)
        rows.append([f"{C:g}", f"{1000 * plain:.0f}", *(f"{1000 * t:.1f} ({plain / t:.1f}×)" for t in ours)])
        met = all(plain / t >= factor for t, factor in zip(ours, (20, 4, 1), strict=True))
        verdicts.append(verdict(f"20×, 4× and 1× at C = {C:g}", met))
    return Table(
        "Against Algorithm 2 on scikit-learn's SVC",
        "CPU milliseconds for a fit on one core, mean over the four usps pairs. "
        "The thesis uses C = 1 when it cannot cross-validate; 4 is our default.",
        ["C", "plain SVC", "`.thesis()`", "default, r given", 'default, "auto"'],
        rows,
        " ".join(verdicts),
    )


def dense_set(n_rows, rng):
    y = rng.integers(2, size=n_rows)
    return rng.standard_normal((n_rows, 256)) + np.outer(2 * y - 1, np.full(256, 2.5 / 16)), y


def sparse_set(n_rows, rng, n_columns=47_000, n_words=75):
    """Documents of Zipf-distributed words, of which a class uses one half a little more than the other."""
    y = rng.integers(2, size=n_rows)
    ranks = (20 * (n_columns / 40) ** rng.random((n_rows, n_words))).astype(int) - 20
    words = 2 * ranks + (rng.random(ranks.shape) < np.where(y, 0.65, 0.35)[:, None])
    counts = sparse.csr_array(
        (np.ones(words.size), words.ravel(), np.arange(n_rows + 1) * n_words), shape=(n_rows, n_columns)
    )
    counts.sum_duplicates()
    return normalize(counts), y


def fit_large(make, n_rows):
    X, y = make(n_rows + 5000, np.random.default_rng(FIRST_SEED))
    X, X_test, hidden, y_test = X[:n_rows], X[n_rows:], hide_labels(y[:n_rows], 100), y[n_rows:]
    model = LagrangeanS3VM()
    tracemalloc.start()
    moments = [time.process_time(), *(time.process_time() for _ in model.iter_fit(X, hidden))]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    errors = [
        100 - 100 * m.score(X_test, y_test)
        for m in (LagrangeanS3VM(unlabeled_weight=0).fit(X, hidden), model)
    ]
    return moments[-1] - moments[0], np.diff(moments).max(), peak / 1e6, *errors


def large(bench):
    sizes = (5000,) if bench.quick else (25_000, 50_000, 100_000)
    rows, met = [], True
    for name, make in {"dense, 256": dense_set, "sparse, 47,000": sparse_set}.items():
        results = {n: bench.measure(f"{name} {n}", fit_large, make, n) for n in sizes}
        rows += [[name, f"{n:,}", *(f"{value:.1f}" for value in result)] for n, result in results.items()]
        met &= all(result[2] < 2000 for result in results.values())
        met &= all(results[more][0] < 2.3 * results[fewer][0] for fewer, more in pairwise(sizes))
    return Table(
        "Large tables",
        'Synthetic rows, 100 labels, r = "auto". Memory is the peak allocation beyond the data.',
        ["columns", "rows", "CPU s", "longest wait for progress, s", "MB", "SVM error, %", "S³VM error, %"],
        rows,
        verdict("under 2 GB, and twice the rows in at most 2.3 times the time", met),
    )


def run(bench):
    yield against_svc(bench)
    yield large(bench)
