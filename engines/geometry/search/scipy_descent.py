"""The local search of problems whose function is Python's."""

from typing import Any

from interplay.engines.core.arrays import Bools, Floats


def lbfgsb(function: Any, point: Floats, halt: Bools, **arguments: Any) -> Any:
    """SciPy's L-BFGS-B, which here also ends once the flag is set."""
    from scipy.optimize import minimize  # slow to import

    def check(_point: Floats) -> None:
        if halt[0]:
            raise StopIteration

    return minimize(function, point, method="L-BFGS-B", callback=check, **arguments)
