"""One pair's problem as a Pyomo script that needs nothing of Interplay. Writing it needs no Pyomo."""

from importlib.resources import files
from pprint import pformat
from typing import Any

from interplay.engines.core.arrays import Floats
from interplay.engines.ranking.inversion import PENALTY, Pairs
from interplay.engines.ranking.surrogates.radial import RadialSurrogate

_SCRIPT = """{definitions}

SURROGATE = {surrogate}

PAIR = {pair}

model = build_model(**SURROGATE)
set_pair(model, **PAIR)

if __name__ == "__main__":
    pyo.SolverFactory("ipopt").solve(model)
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


def pyomo_script(surrogate: RadialSurrogate, pairs: Pairs, index: int, alpha: float) -> str:
    """The model of pair `index`, which starts at its origin."""
    return _SCRIPT.format(
        definitions=files(__package__).joinpath("solvers", "pyomo", "model.py").read_text(encoding="utf-8"),
        surrogate=pformat(model_data(surrogate, alpha), width=110, compact=True),
        pair=pformat(pair_data(pairs, index, pairs.origins[index]), width=110, compact=True),
    )
