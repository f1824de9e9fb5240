"""What the cluster page shows at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from interplay.engines.core.runs import Snapshot
from interplay.engines.geometry import Cluster, ClusterResult, Scan
from interplay.engines.geometry.search.selection import Sample

N_ISOMERS = 10


@dataclass(frozen=True, kw_only=True, eq=False)
class Scene(Snapshot):
    isomers: tuple[Cluster, ...]
    """Best first. Each stays the same object from scene to scene, so that it is analysed and sent once."""
    search: ClusterResult | None = None
    """None for an uploaded structure that is only analysed."""
    reached: Sequence[float] = ()
    """The energy of each relaxation. The scenes of a run share it, so it may run ahead of `search`."""
    sample: Sample | None = None
    scan: Scan | None = None
    """`search` is then its latest, or at the end the one that stands out."""

    def around(self, cluster: Cluster) -> Self:
        """In a scan, this scene with the search that found a cluster."""
        for result in self.scan.results if self.scan else ():
            if cluster in result.minima:
                return replace(self, search=result, isomers=result.minima[:N_ISOMERS])
        return self


def analysed(cluster: Cluster) -> Cluster:
    """With what painting needs worked out ahead, on the run's thread."""
    _ = cluster.motif, cluster.point_group, cluster.fingerprint()
    return cluster


@lru_cache(16)
def as_sample(isomers: tuple[Cluster, ...]) -> Sample:
    """For the map, under a method that keeps no sample of its own."""
    table = np.array([[[each.energy, 0, *each.fingerprint()]] * 2 for each in isomers])
    return Sample(table, np.ones(len(isomers), bool))
