"""Problem (3.8) by multistart, with Ipopt or any other nonlinear solver that Pyomo knows."""

import shutil
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.core.extras import expose_programs, from_extra
from interplay.engines.ranking.inversion import Pairs
from interplay.engines.ranking.pyomo_export import model_data, pair_data
from interplay.engines.ranking.surrogates.radial import RadialSurrogate

with from_extra("pyomo"):
    import pyomo.environ as pyo
    from pyomo.common.log import LoggingIntercept
    from pyomo.common.tempfiles import TempfileManager
    from pyomo.opt import SolverStatus

    from interplay.engines.ranking.solvers.pyomo.model import build_model, set_pair

_IPOPT_OPTIONS = {"max_iter": 300}
_ONE_AT_A_TIME = threading.Lock()  # Pyomo's models, temporary files and output capture are not thread-safe


@dataclass(frozen=True)
class PyomoSolver:
    name: str
    """As `SolverFactory` takes it, or "casadi" for the Ipopt inside CasADi."""

    def block_size(self, surrogate: RadialSurrogate) -> int:
        return 1

    def solve(self, surrogate: RadialSurrogate, pairs: Pairs, starts: Floats, alpha: float) -> Floats:
        """Lines 5 and 6 of Algorithm 4. A local search that fails ends where it stopped."""
        ends = np.empty_like(starts)
        with _ONE_AT_A_TIME:
            model, descend = _sketch(self.name, surrogate, alpha)
            for p, start in np.ndindex(starts.shape[:2]):
                set_pair(model, **pair_data(pairs, p, starts[p, start]))
                descend()
                ends[p, start] = [x.value for x in model.x.values()]
        return np.clip(ends, pairs.lower[:, None], pairs.upper[:, None])  # Ipopt relaxes bounds by 1e-8


@lru_cache(maxsize=4)
def _sketch(name: str, surrogate: RadialSurrogate, alpha: float) -> tuple[Any, Callable[[], None]]:
    """Line 1 of Algorithm 4, once in each process: the model, and a local search on it."""
    model = build_model(**model_data(surrogate, alpha))
    if name == "casadi":
        with from_extra("pyomo"):
            from interplay.engines.ranking.solvers.pyomo.casadi_ipopt import CasadiIpopt
        return model, CasadiIpopt(model, _IPOPT_OPTIONS)
    return model, partial(_descend, _find(name), model)


def _find(name: str) -> Any:
    expose_programs()
    with LoggingIntercept(module="pyomo"):  # it logs a page about a name that it does not know
        solver = pyo.SolverFactory(name)
        if not solver.available(exception_flag=False):
            raise InputError(
                f"Pyomo finds no solver {name!r}. Put its program on the PATH, or use Ipopt: "
                'solver="pyomo", after pip install ".[pyomo]" or conda install -c conda-forge ipopt'
            )
    if name == "ipopt":
        solver.options.update(_IPOPT_OPTIONS)
    return solver


def _descend(solver: Any, model: Any) -> None:
    with TempfileManager:  # a solver that is killed would leave the model, and so the rows, on the disk
        results = solver.solve(model, load_solutions=False)
    if results.solver.status in (SolverStatus.ok, SolverStatus.warning):
        results.solver.status = SolverStatus.ok  # (3.9) judges the point, so Pyomo need not warn of it
        model.solutions.load_from(results)


def make_solver(name: str) -> PyomoSolver:
    """The solver of that name, once it has solved a tiny problem.

    "pyomo" prefers the Ipopt inside CasADi, which is faster, and "ipopt" the program. Each takes the other
    where its own is absent.
    """
    expose_programs()
    if name == "pyomo" or (name == "ipopt" and not shutil.which(name)):
        name = "casadi" if find_spec("casadi") else "ipopt"
    solver, one, half = PyomoSolver(name), np.ones((1, 1)), np.full((1, 1), 0.5)
    bell = RadialSurrogate(np.zeros(1, int), one, one[0], one[0])
    pair = Pairs(np.zeros(1, int), half, np.array([0.9]), 0 * one, one)
    advice = 'Try solver="pyomo".'
    try:
        with LoggingIntercept(module="pyomo"):
            end = solver.solve(bell, pair, half[None], 5.0)[0]
    except InputError:
        raise
    except Exception as error:  # every solver has its own way to refuse
        raise InputError(f"{name!r} cannot solve a nonlinear problem ({error}). {advice}") from error
    if not bell.miss(half, end, pair.targets)[0] < 1e-3:
        raise InputError(f"{name!r} did not solve a small nonlinear problem. {advice}")
    return solver
