"""Atomic clusters and packings of discs, and the global searches that find them (thesis chapter 4)."""

from interplay.engines.geometry.clusters.api import analyze_cluster, find_cluster, iter_find_cluster, relax
from interplay.engines.geometry.clusters.css import CSS, MLSLCSS, MultiCSS
from interplay.engines.geometry.clusters.fingerprint import FEATURE_NAMES
from interplay.engines.geometry.clusters.portfolio import Portfolio
from interplay.engines.geometry.clusters.potentials import LennardJones, Morse
from interplay.engines.geometry.clusters.results import Cluster, ClusterResult
from interplay.engines.geometry.packing import (
    Packing,
    PackingResult,
    ThresholdSearch,
    analyze_packing,
    iter_pack_circles,
    pack_circles,
)
from interplay.engines.geometry.search.box import iter_minimize_in_box, minimize_in_box
from interplay.engines.geometry.search.mbh import MBH, ExpMBH
from interplay.engines.geometry.search.mlsl import MLSL
from interplay.engines.geometry.search.multistart import Multistart

__all__ = [
    "CSS",
    "FEATURE_NAMES",
    "MBH",
    "MLSL",
    "MLSLCSS",
    "Cluster",
    "ClusterResult",
    "ExpMBH",
    "LennardJones",
    "Morse",
    "MultiCSS",
    "Multistart",
    "Packing",
    "PackingResult",
    "Portfolio",
    "ThresholdSearch",
    "analyze_cluster",
    "analyze_packing",
    "find_cluster",
    "iter_find_cluster",
    "iter_minimize_in_box",
    "iter_pack_circles",
    "minimize_in_box",
    "pack_circles",
    "relax",
]
