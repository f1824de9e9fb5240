"""How kernels are compiled, and the vector maths that they share."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import njit, types
from numba.extending import intrinsic, register_jitable

from interplay.engines.core import compiling  # noqa: F401  (it announces the first compilation)
from interplay.engines.core.arrays import Floats

F = TypeVar("F", bound=Callable[..., Any])

# Everything in fastmath except the promise that no NaN or infinity occurs.
OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"}}


def kernel(function: F) -> F:
    """Compile a function to vectorised code that releases the GIL and is cached on disk."""
    return njit(cache=True, no_cfunc_wrapper=True, **OPTIONS)(function)


def inlined(function: F) -> F:
    """Compile a helper into its callers, so that their loops still vectorise. Python gets it uncompiled."""
    return register_jitable(forceinline=True, **OPTIONS)(function)


@intrinsic
def _power_of_two(_context: Any, _exponent: Any) -> Any:
    """2 to a whole-valued float in [−1022, 1023], by writing the exponent's bits."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        # AVX2 converts vectors of doubles to 32-bit integers only.
        whole = builder.fptosi(arguments[0], context.get_value_type(types.int32))
        wide = builder.sext(whole, context.get_value_type(types.int64))
        bits = builder.shl(builder.add(wide, wide.type(1023)), wide.type(52))
        return builder.bitcast(bits, context.get_value_type(types.float64))

    return types.float64(types.float64), generate


@inlined
def exp(x: float) -> float:
    """eˣ to 1e-12, for x clamped to ±700. Unlike the C library's, it vectorises."""
    x = x if x > -700.0 else -700.0
    x = x if x < 700.0 else 700.0
    doublings = np.rint(x * 1.4426950408889634)
    r = x - doublings * 0.6931471805599453
    series = 1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * (1 / 362880 + r * (1 / 3628800))))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * series)))))
    return series * _power_of_two(doublings)


@inlined
def dot(a: Floats, b: Floats) -> float:
    """The inner product, without the overhead of a BLAS call on short vectors."""
    total = 0.0
    for i in range(a.size):
        total += a[i] * b[i]
    return total
