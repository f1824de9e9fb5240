"""The SVM lecture: speed"""

from collections.abc import Iterator

from sklearn.datasets import make_classification
from sklearn.svm import LinearSVC

from benchmarks.harness import Bench, Table, cpu_seconds, verdict
from interplay.engines.svm import NewtonTwinSVM

TARGET_SHAPE = (100_000, 50)
SHAPES = [(1000, 20), (10_000, 200), TARGET_SHAPE, (500_000, 20)]


def race(n_rows: int, n_columns: int, separation: float) -> list[float]:
    """The best of three fits, and the accuracy on fresh rows: ours, then the peer's."""
    X, y = make_classification(
        n_rows + 10_000, n_columns, n_informative=n_columns // 2, class_sep=separation, random_state=1
    )
    results = []
    for model in (NewtonTwinSVM(), LinearSVC()):
        seconds = min(cpu_seconds(model.fit, X[:n_rows], y[:n_rows]) for _ in range(3))
        results += [seconds, 100 * model.score(X[n_rows:], y[n_rows:])]
    return results


def run(bench: Bench) -> Iterator[Table]:
    rows, ratios = [], []
    shapes = SHAPES[:1] if bench.quick else SHAPES
    for shape in shapes:
        for classes, separation in (("overlapping", 1.0), ("well apart", 3.0)):
            ours, our_score, peer, peer_score = bench.measure(f"{shape} {classes}", race, *shape, separation)
            if shape == TARGET_SHAPE:
                ratios.append(peer / ours)
            rows.append([
                "{:,} × {}".format(*shape), classes, f"{1000 * ours:.1f}", f"{1000 * peer:.1f}",
                f"{peer / ours:.1f}×", f"{our_score:.1f}", f"{peer_score:.1f}",
            ])  # fmt: skip
    yield Table(
        "The linear Newton twin SVM and LinearSVC",
        "CPU milliseconds for a fit with each one's defaults, and accuracy in percent on 10,000 other rows.",
        ["table", "classes", "ours, ms", "LinearSVC, ms", "ratio", "our accuracy", "LinearSVC's"],
        rows,
        verdict("at least 2× faster at 100,000 × 50", min(ratios) >= 2) if ratios else "",
    )
