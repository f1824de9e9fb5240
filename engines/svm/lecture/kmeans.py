"""Lloyd's k-means, step by step: what the same points give without their labels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.vq import vq

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.runs import Snapshot, StopReason


@dataclass(frozen=True, kw_only=True, eq=False)
class Clustering(Snapshot):
    centers: Floats
    labels: Ints
    inertia: float
    """The sum of squared distances from the points to their centres."""


def iter_kmeans(X: Floats, n_clusters: int = 2, seed: int = 0) -> Iterator[Clustering]:
    def state(step: str) -> Clustering:
        inertia = float(((X - centers[labels]) ** 2).sum())
        return Clustering(step=step, progress=progress, centers=centers, labels=labels, inertia=inertia)

    centers = np.random.default_rng(seed).choice(X, n_clusters, replace=False)
    labels, progress = vq(X, centers)[0], 0.0
    while True:
        yield state("assign")
        means = [X[labels == k].mean(axis=0) if k in labels else centers[k] for k in range(n_clusters)]
        centers = np.array(means)
        progress += (1 - progress) / 4
        yield (averaged := state("average"))
        labels = vq(X, centers)[0]
        if np.array_equal(labels, averaged.labels):
            yield replace(averaged, step="done", progress=1.0, stop_reason=StopReason.FINISHED)
            return
