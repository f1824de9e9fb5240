"""What the search commands share."""

from argparse import Namespace
from collections.abc import Iterable
from typing import Any, TypeVar

from interplay.cli.console import with_progress
from interplay.engines.data.records import Record, standing
from interplay.engines.geometry.search.driver import SearchState

State = TypeVar("State", bound=SearchState)


def search_options(arguments: Namespace) -> dict[str, Any]:
    return {
        "seed": arguments.seed,
        "max_seconds": arguments.seconds,
        "max_local_searches": arguments.searches,
        "target": arguments.target,
        "n_jobs": arguments.jobs,
        "spark": arguments.spark,
    }


def best_reached(states: Iterable[State]) -> State:
    """The last state. Ctrl+C or a kill ends the search and keeps its best so far."""
    last = None
    try:
        for state in with_progress(states):
            last = state
    except KeyboardInterrupt:
        if last is None:
            raise
    assert last is not None
    return last


def _ending(state: SearchState) -> str:
    return state.stop_reason or "interrupted"


def search_facts(state: SearchState, record: Record | None) -> dict[str, Any]:
    return {
        "record": record and record.value,
        "n_local_searches": state.n_local_searches,
        "seconds": state.seconds,
        "stop_reason": _ending(state),
    }


def search_lines(state: SearchState, value: float, record: Record | None) -> list[str]:
    lines = [f"{state.n_local_searches:,} local searches in {state.seconds:.1f} s: {_ending(state)}."]
    if record:
        comparison = (
            f"It {standing(value, record)}" if record.shortfall(value) else "Matches the published record"
        )
        lines.insert(0, f"{comparison}, {record.value:.12g}, from {record.credit}.")
    return lines
