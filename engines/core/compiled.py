"""How kernels are compiled, and the inner product that they share."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit
from numba.extending import register_jitable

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


@inlined
def dot(a: Floats, b: Floats) -> float:
    """The inner product, without the overhead of a BLAS call on short vectors."""
    total = 0.0
    for i in range(a.size):
        total += a[i] * b[i]
    return total
