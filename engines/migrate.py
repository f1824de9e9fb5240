"""Opens what version 0.2.0 pickled, whose classes have since moved to other modules."""

import sys
from importlib import import_module
from os import PathLike
from typing import IO, Any

import joblib

_MOVED = {
    "svm.kernels": "svm.solvers.kernels",
    "svm.lagrangean": "svm",
    "svm.rivals": "svm",
    "ranking.curves": "ranking",
    "ranking.rivals": "ranking",
    "ranking.rounds": "ranking.knock_out.rounds",
    "ranking.gaussian_process": "ranking.surrogates.gaussian_process",
    "ranking.radial": "ranking.surrogates.radial",
    "ranking.regressor": "ranking.surrogates.regressor",
    "geometry.search.box": "geometry.functions.api",
}


def load_pickle(file: str | PathLike[str] | IO[bytes]) -> Any:
    """What `pickle` or `joblib` saved, now or in 0.2.0. A pickle can run code, so open only your own."""
    # joblib has no hook for finding classes, so the old names stand in for the new while it reads.
    aliases = {f"{__package__}.{old}": import_module(f"{__package__}.{new}") for old, new in _MOVED.items()}
    sys.modules.update(aliases)
    try:
        return joblib.load(file)
    finally:
        for name in aliases:
            sys.modules.pop(name, None)
