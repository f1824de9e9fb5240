"""The local search of problems whose function is Python's."""

from typing import Any

from scipy.optimize import minimize

from interplay.engines.core.arrays import Bools, Floats


def lbfgsb(function: Any, point: Floats, halt: Bools, **arguments: Any) -> Any:
    """SciPy's L-BFGS-B, which here also ends once the flag is set."""

    def check(_point: Floats) -> None:
        if halt[0]:
            raise StopIteration

    return minimize(function, point, method="L-BFGS-B", callback=check, **arguments)
