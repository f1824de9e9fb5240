"""What a setting may be, and the one check of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar

from numpy.random import RandomState

from interplay.engines.core.errors import SettingError


@dataclass(frozen=True)
class Rule:
    wanted: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(f"{self.wanted} or {other.wanted}", lambda x: self.accepts(x) or other.accepts(x))


def whole(least: int = 1, most: float = math.inf) -> Rule:
    return Rule(
        f"a whole number of at least {least:,}" + (f" and at most {most:,}" if most < math.inf else ""),
        lambda x: isinstance(x, Integral) and not isinstance(x, bool) and least <= int(x) <= most,
    )


def one_of(*choices: object) -> Rule:
    wanted = " or ".join(map(repr, choices))
    return Rule(wanted, lambda x: any(isinstance(x, type(each)) and x == each for each in choices))


FINITE = Rule("a finite number", lambda x: isinstance(x, Real) and math.isfinite(x))
POSITIVE = Rule("a finite number above 0", lambda x: FINITE.accepts(x) and x > 0)
NONE = one_of(None)
RANDOM_STATE = whole(0, 2**32 - 1) | NONE | Rule("a RandomState", lambda x: isinstance(x, RandomState))


def require(name: str, value: object, rule: Rule) -> None:
    if not rule.accepts(value):
        raise SettingError(name, f"must be {rule.wanted}, not {value!r}.")


class HasRules:
    """Declares the rules of its settings. An estimator checks them in `fit`, as scikit-learn asks."""

    rules: ClassVar[dict[str, Rule]]

    def check_settings(self) -> None:
        for name, rule in self.rules.items():
            require(name, getattr(self, name), rule)


class Checked(HasRules):
    """A dataclass whose settings are checked when it is made."""

    def __post_init__(self) -> None:
        self.check_settings()
