"""One pair's problem as a Pyomo script that needs nothing of Interplay. Writing it needs no Pyomo."""

from importlib.resources import files
from pprint import pformat
from textwrap import indent
from typing import Any

from interplay.engines.core.arrays import Floats
from interplay.engines.ranking.inversion import PENALTY, Pairs
from interplay.engines.ranking.surrogates.radial import RadialSurrogate

_SCRIPT = """{definitions}

SURROGATE = {surrogate}

PAIR = {pair}

model = build_model(**SURROGATE)
set_pair(model, **PAIR)


def solve_with_casadi(model):
{casadi}
    CasadiIpopt(model, {{}})()


if __name__ == "__main__":
    import shutil
    import sys
    from pathlib import Path

    if program := shutil.which("ipopt") or shutil.which("ipopt", path=Path(sys.executable).parent):
        pyo.SolverFactory("ipopt", executable=program).solve(model)
    else:
        solve_with_casadi(model)
    model.x.display()
    model.cost.display()
"""


def model_data(surrogate: RadialSurrogate, alpha: float) -> dict[str, Any]:
    """The arguments of `build_model`, as plain numbers."""
    arrays = {name: getattr(surrogate, name).tolist() for name in ("centers", "scales", "weights")}
    sigma = None if surrogate.sigma is None else float(surrogate.sigma)
    arrays["trend"] = [] if surrogate.trend is None else surrogate.trend.tolist()
    return arrays | {"bias": float(surrogate.bias), "sigma": sigma, "alpha": float(alpha), "penalty": PENALTY}


def pair_data(pairs: Pairs, index: int, start: Floats) -> dict[str, Any]:
    """The arguments of `set_pair`, as plain numbers."""
    rows = {"origin": pairs.origins, "target": pairs.targets, "lower": pairs.lower, "upper": pairs.upper}
    return {name: values[index].tolist() for name, values in rows.items()} | {"start": start.tolist()}


def _source(name: str) -> str:
    return files(__package__).joinpath("solvers", "pyomo", name).read_text(encoding="utf-8")


def pyomo_script(surrogate: RadialSurrogate, pairs: Pairs, index: int, alpha: float) -> str:
    """The model of pair `index`, which starts at its origin."""
    return _SCRIPT.format(
        definitions=_source("model.py"),
        casadi=indent(_source("casadi_ipopt.py"), "    "),
        surrogate=pformat(model_data(surrogate, alpha), width=110, compact=True),
        pair=pformat(pair_data(pairs, index, pairs.origins[index]), width=110, compact=True),
    )
