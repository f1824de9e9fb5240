"""The balance constraint (2.3): what r says about the share of each class among the unlabelled rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from interplay.engines.core.arrays import Ints
from interplay.engines.core.errors import SettingError
from interplay.engines.data.cells import fold, quoted

Share = float | tuple[float, float]
Ratio = str | Share | Mapping[Any, Share]
_PRIOR_ROWS = 6
"""Imagined rows, spread evenly over the classes, that steady the shares among a few labels."""


@dataclass(frozen=True)
class Balance:
    """The share of one class lies in [low, high], and probably near `expected`."""

    low: float
    expected: float
    high: float
    is_given: bool = True
    """False where the range is only what the labelled rows make plausible."""

    def widened(self, n_rows: int) -> "Balance":
        """Two standard errors more on each side: a sample does not hold its population's share exactly."""
        slack = 2 * np.sqrt(self.expected * (1 - self.expected) / n_rows)
        return Balance(max(self.low - slack, 0.0), self.expected, min(self.high + slack, 1.0), self.is_given)

    def within(self, other: "Balance") -> "Balance":
        """Cut down to the other range, if that is binding."""
        if not other.is_given:
            return self
        return Balance(*np.clip([self.low, self.expected, self.high], other.low, other.high).tolist())

    def counts(self, n_rows: int) -> tuple[int, int]:
        return round(self.low * n_rows), round(self.high * n_rows)

    def clip(self, count: int, n_rows: int) -> int:
        fewest, most = self.counts(n_rows)
        return min(max(count, fewest), most)


def exactly(share: float) -> Balance:
    return Balance(share, share, share)


def _interval(share: Any, name: object) -> tuple[float, float]:
    ends = tuple(share) if isinstance(share, tuple | list) else (share, share)
    if len(ends) != 2 or not all(isinstance(end, Real) for end in ends) or not 0 < ends[0] <= ends[1] < 1:
        allowed = "“auto”, a number strictly between 0 and 1, or an interval (low, high) of such numbers"
        raise SettingError("r", f"is the share of class “{name}”, and must be {allowed}, not {share!r}.")
    return float(ends[0]), float(ends[1])


def position_of(name: object, classes: NDArray[Any], setting: str) -> int:
    """Find a class by its value, or failing that by its text, as it would be typed."""
    exact = [k for k, label in enumerate(classes.tolist()) if label == name]
    spellings = [(fold(label), fold(label).removesuffix(".0")) for label in classes]
    typed = [k for k, own in enumerate(spellings) if fold(name) in own]
    if not exact and len(typed) != 1:
        raise SettingError(setting, f"names the class “{name}”, but the classes are {quoted(classes)}.")
    return (exact or typed)[0]


def _intervals(r: Ratio, classes: NDArray[Any]) -> list[tuple[float, float]]:
    if not isinstance(r, Mapping) and len(classes) > 2:
        raise SettingError("r", f"must be “auto” or give each class its share: {quoted(classes)}.")
    named = r.items() if isinstance(r, Mapping) else [(classes[1], r)]
    given = {position_of(name, classes, "r"): _interval(share, name) for name, share in named}
    missing = [k for k in range(len(classes)) if k not in given]
    if len(missing) > 1:
        raise SettingError(
            "r", f"may leave out one class only, but has no share for {quoted(classes[missing])}."
        )
    least, most = (sum(ends) for ends in zip(*given.values(), strict=True))
    if (least >= 1) if missing else (least > 1.02 or most < 0.98):
        raise SettingError("r", f"must have shares that add up to 1, but they add up to {least:g}.")
    return [given.get(k, (max(1 - most, 0.0), 1 - least)) for k in range(len(classes))]


def balances(r: Ratio, classes: NDArray[Any], n_labels: Ints) -> list[Balance]:
    """A balance for each class, from r and the number of labelled rows in each."""
    total = n_labels.sum()
    expected = (n_labels + _PRIOR_ROWS / len(classes)) / (total + _PRIOR_ROWS)
    is_given = not (isinstance(r, str) and r == "auto")
    tails = [[0.005], [0.995]]
    ranges = _intervals(r, classes) if is_given else betaincinv(n_labels + 1, total - n_labels + 1, tails).T
    return [
        Balance(low, min(max(share, low), high), high, is_given)
        for (low, high), share in zip(ranges, expected, strict=True)
    ]


def apportion(balances: Sequence[Balance], counts: Ints) -> Ints:
    """Whole counts of the same total that meet the balances, and stay near `counts` within ranges."""
    n_rows = counts.sum()
    low, high = np.array([(balance.low, balance.high) for balance in balances]).T * n_rows
    target = np.clip(counts, low, high)
    room = high - target if target.sum() < n_rows else target - low
    target += (n_rows - target.sum()) * (room / room.sum() if room.sum() else target / target.sum())
    counts = np.floor(target).astype(int)
    counts[np.argsort(counts - target, kind="stable")[: n_rows - counts.sum()]] += 1
    return counts
