"""Runs any method under a budget, and keeps the score."""

import bisect
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from interplay.engines.core.errors import InputError, require_count, require_positive
from interplay.engines.core.runs import Snapshot, StopReason
from interplay.engines.geometry.search.problem import Minimum, Report

N_KEPT_MINIMA = 20


@dataclass(frozen=True)
class Budget:
    max_seconds: float | None = None
    max_local_searches: int | None = None
    target: float | None = None

    def __post_init__(self) -> None:
        if self.max_seconds is not None:
            require_positive("max_seconds", self.max_seconds)
        if self.max_local_searches is not None:
            require_count("max_local_searches", self.max_local_searches)
        if self.target is not None and not math.isfinite(self.target):
            raise InputError(f"target must be a finite number, not {self.target!r}.")

    def share_used(self, seconds: float, n_local_searches: int) -> float:
        shares = (
            seconds / (self.max_seconds or math.inf),
            n_local_searches / (self.max_local_searches or math.inf),
        )
        return min(1.0, max(shares))


@dataclass(frozen=True, kw_only=True, eq=False)
class SearchState(Snapshot):
    lowest: tuple[Minimum, ...]
    """The lowest distinct minima so far, best first."""
    latest: tuple[float, ...]
    """The values reached by the local searches since the previous snapshot."""
    improvements: tuple[tuple[int, float], ...]
    """(local searches made, value) each time the best value fell."""
    n_local_searches: int
    n_evaluations: int
    seconds: float
    detail: Any


def keep_if_distinct(lowest: list[Minimum], minimum: Minimum, resolution: float) -> None:
    place = bisect.bisect(lowest, minimum.value, key=lambda kept: kept.value)
    neighbours = lowest[max(0, place - 1) : place + 1]
    if math.isfinite(minimum.value) and all(
        abs(kept.value - minimum.value) > resolution for kept in neighbours
    ):
        lowest.insert(place, minimum)
        del lowest[N_KEPT_MINIMA:]


def follow(reports: Iterator[Report], budget: Budget, resolution: float) -> Iterator[SearchState]:
    """Turn a method's reports into snapshots, from the first minimum until the budget or the method ends.

    The clock runs only while the method does, so a paused run loses no time.
    """
    lowest: list[Minimum] = []
    improvements: tuple[tuple[int, float], ...] = ()
    n_local_searches, n_evaluations, seconds, detail = 0, 0, 0.0, None
    stop_reason = None
    while stop_reason is None:
        began = time.perf_counter()
        report = next(reports, None)
        if lowest:  # the first report may have had to compile
            seconds += time.perf_counter() - began
        if report is None:
            report, stop_reason = Report("done"), StopReason.FINISHED
        detail = detail if report.detail is None else report.detail
        n_evaluations += report.n_evaluations
        latest = []
        for minimum in report.minima:
            n_local_searches += 1
            n_evaluations += minimum.n_evaluations
            latest.append(minimum.value)
            keep_if_distinct(lowest, minimum, resolution)
            if lowest and lowest[0] is minimum:
                improvements += ((n_local_searches, minimum.value),)
            if budget.target is not None and minimum.value <= budget.target + resolution:
                stop_reason = StopReason.TARGET
            elif n_local_searches == budget.max_local_searches:
                stop_reason = StopReason.WORK
            if stop_reason:
                break
        if stop_reason is None and seconds >= (budget.max_seconds or math.inf):
            stop_reason = StopReason.TIME
        if lowest:
            yield SearchState(
                step=report.step,
                progress=1.0 if stop_reason else budget.share_used(seconds, n_local_searches),
                stop_reason=stop_reason,
                lowest=tuple(lowest),
                latest=tuple(latest),
                improvements=improvements,
                n_local_searches=n_local_searches,
                n_evaluations=n_evaluations,
                seconds=seconds,
                detail=detail,
            )
