"""What the cluster page shows at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from interplay.engines.core.runs import Snapshot
from interplay.engines.geometry import Cluster, ClusterResult
from interplay.engines.geometry.clusters.problem import ClusterProblem
from interplay.engines.geometry.search.problem import Minimum
from interplay.engines.geometry.search.selection import Sample


@dataclass(frozen=True, kw_only=True, eq=False)
class Scene(Snapshot):
    isomers: tuple[Cluster, ...]
    """Best first. Each stays the same object from scene to scene, so that it is analysed and sent once."""
    search: ClusterResult | None = None
    """None for an uploaded structure that is only analysed."""
    reached: Sequence[float] = ()
    """The energy of each relaxation. The scenes of a run share it, so it may run ahead of `search`."""
    sample: Sample | None = None


def analysed(problem: ClusterProblem, minimum: Minimum) -> Cluster:
    """With what painting needs worked out ahead, on the run's thread."""
    cluster = Cluster.at(minimum, problem)
    _ = cluster.motif, cluster.fingerprint()
    return cluster


@lru_cache(16)
def as_sample(isomers: tuple[Cluster, ...]) -> Sample:
    """For the map, under a method that keeps no sample of its own."""
    table = np.array([[[each.energy, 0, *each.fingerprint()]] * 2 for each in isomers])
    return Sample(table, np.ones(len(isomers), bool))
