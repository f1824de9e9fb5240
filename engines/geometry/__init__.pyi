# ruff: noqa: TID251, TID252 (lazy_loader reads relative imports only)
from .clusters.api import analyze_cluster, find_cluster, iter_find_cluster, relax
from .clusters.css import CSS, MLSLCSS, MultiCSS
from .clusters.fingerprint import FEATURE_NAMES
from .clusters.portfolio import Portfolio
from .clusters.potentials import LennardJones, Morse
from .clusters.results import Cluster, ClusterResult
from .functions.api import iter_minimize_in_box, minimize_in_box
from .packing import (
    Packing,
    PackingResult,
    ThresholdSearch,
    analyze_packing,
    iter_pack_circles,
    pack_circles,
)
from .search.mbh import MBH, ExpMBH
from .search.mlsl import MLSL
from .search.multistart import Multistart
from .search.problem import Report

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
    "Report",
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
