"""Errors that are the user's to mend. Pages and the command line show their text as it stands."""

import math
from numbers import Integral, Real


class InputError(ValueError):
    """The data, a setting or the installation does not allow the request; the message names the cause."""


def require_count(name: str, value: object, minimum: int = 1) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")


def require_positive(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a finite number above 0, not {value!r}.")
