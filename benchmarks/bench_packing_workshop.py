"""Circle packing: outlines, unequal discs, and how many fit"""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from benchmarks.harness import Bench, Table, verdict
from interplay.engines.data.records import packing_record
from interplay.engines.geometry import iter_fill_container, iter_pack_circles, pack_circles

SEED = 2028
CONTAINERS = {
    "rectangle": shapely.box(0, 0, 2, 1),
    "l_shape": shapely.box(0, 0, 1, 1) - shapely.box(0.5, 0.5, 1, 1),
    "circle": "circle",
    "circle_unequal": "circle",
}
SHEETS = {
    "1,250 × 610, round hole": (shapely.box(0, 0, 1250, 610) - shapely.Point(400, 300).buffer(100), 38),
    "2,500 × 1,250, round hole": (shapely.box(0, 0, 2500, 1250) - shapely.Point(900, 500).buffer(200), 26),
}


def race(table: str, n: int, seconds: float, allowed: float) -> dict[str, float]:
    """Watch a search that knows no target, and stop it within the `allowed` share of the table's radius."""
    record = packing_record(n, table)
    assert record is not None
    discs = np.arange(1, n + 1) if table == "circle_unequal" else n
    began, short = time.process_time(), 1.0
    for state in iter_pack_circles(discs, CONTAINERS[table], seed=SEED, max_local_searches=10**9):
        if (spent := time.process_time() - began) > seconds:
            break
        if (short := record.shortfall(-state.lowest[0].value) / record.value) <= allowed:
            break
    return {"seconds": spent, "short": short}


def races(bench: Bench, table: str, sizes: Sequence[int], seconds: float, allowed: float = 0) -> pd.DataFrame:
    sizes, seconds = (sizes[:3], 2) if bench.quick else (sizes, seconds)
    rows = [bench.measure(f"{table} {n}", race, table, n, seconds, allowed) for n in sizes]
    return pd.DataFrame(rows, index=sizes).assign(hit=lambda results: results.short <= allowed)


def summary(name: str, results: pd.DataFrame, seconds: float, needed: int) -> list[Any]:
    slowest = results.seconds[results.hit].nlargest(2).items()
    missed = results.short[~results.hit].items()
    return [
        name,
        seconds,
        f"{results.hit.sum()} of {len(results)}",
        needed,
        f"{results.seconds.median():.2f}",
        ", ".join(f"{n} ({spent:.1f} s)" for n, spent in slowest),
        ", ".join(f"{n} ({short:.0e})" for n, short in missed) or "none",
        ", ".join(map(str, results.index[results.short < 0])) or "none",
    ]


def records_table(bench: Bench) -> Table:
    goals = {
        "2 : 1 rectangle, N = 1–50": ("rectangle", range(1, 51), 10, 0, 50),
        "L shape, N = 1–40": ("l_shape", range(1, 41), 30, 0, 38),
        "radii 1…N, N = 5–22": ("circle_unequal", range(5, 23), 60, 0, 18),
        "radii 1…N, N = 23–32, to 1%": ("circle_unequal", range(23, 33), 60, 0.01, 10),
        "circle, N = 105, 110, …, 200": ("circle", range(105, 201, 5), 60, 0, 18),
    }
    rows, missed = [], []
    for name, (table, sizes, seconds, allowed, needed) in goals.items():
        results = races(bench, table, sizes, seconds, allowed)
        rows.append(summary(name, results, seconds, needed))
        missed += [name] * int(results.hit.sum() < needed)
    return Table(
        "Published values",
        "The default search from one seed, with no target, stopped from outside at the table's value to its "
        "last digit (1e-11 for Packomania). Times are CPU seconds on one core. A miss has its share of the "
        "radius. The last row is a sample of N = 101–200, none of which was used for tuning. To pass a value "
        "is to pass that table's: of 2022 for the circle, of 2013 for unequal discs, and else undated.",
        ["problem", "seconds allowed", "reached", "needed", "median seconds", "slowest", "missed", "passed"],
        rows,
        verdict("as many as needed in each row", not missed),
    )


def against_circlify(bench: Bench, n: int) -> list[float]:
    """How much wider than the published circle it and our first packings are, and after how long."""
    record = packing_record(n, "circle_unequal")
    assert record is not None
    circlify, began = bench.peer("circlify"), time.process_time()
    theirs = max(circle.r for circle in circlify.circlify([float(k * k) for k in range(n, 0, -1)]))
    seconds = time.process_time() - began
    ours = race("circle_unequal", n, 60, allowed=1 - theirs / record.value)
    return [record.value / theirs - 1, seconds, 1 / (1 - ours["short"]) - 1, ours["seconds"]]


def circlify_table(bench: Bench) -> Table:
    results = {n: bench.measure(f"circlify {n}", against_circlify, bench, n) for n in (10, 20, 32)}
    return Table(
        "Unequal discs against circlify",
        "Radii 1…N. `circlify` places each disc once. Our search is stopped at its first packing that is as "
        "good. Excess is over the published circle, and times are CPU milliseconds.",
        ["N", "circlify's excess", "its time", "our excess", "our time"],
        [
            [n, f"{a:.1%}", f"{1e3 * b:.0f}", f"{c:.1%}", f"{1e3 * d:.0f}"]
            for n, (a, b, c, d) in results.items()
        ],
    )


def fill(name: str, seconds: float) -> dict[str, Any]:
    (sheet, diameter), began, times = SHEETS[name], time.process_time(), {}
    for state in iter_fill_container(sheet, diameter, seed=SEED, max_local_searches=10**9):
        if (spent := time.process_time() - began) > seconds and times:
            break
        best = state
        times.setdefault(state.gain > 0, spent)
    is_valid = (
        KDTree(best.centers).query(best.centers, [2])[0].min() >= diameter
        and shapely.contains_xy(sheet, *best.centers.T).all()
        and sheet.boundary.distance(shapely.multipoints(best.centers)) >= diameter / 2
    )
    return {"n": best.n, "patterns": best.patterns, "times": [*times.values()], "valid": bool(is_valid)}


def filling_table(bench: Bench) -> Table:
    results = {name: bench.measure(f"fill {name}", fill, name, 1 if bench.quick else 10) for name in SHEETS}
    return Table(
        "How many fit",
        "After 10 CPU seconds on one core, checked with Shapely. The last columns are the CPU seconds until "
        "the first valid answer, and until one that beats every pattern.",
        ["sheet", "diameter", "honeycomb", "grid", "mix of rows", "found", "first answer", "first gain"],
        [
            [
                name,
                SHEETS[name][1],
                *r["patterns"].values(),
                r["n"],
                *[*map("{:.2f}".format, r["times"]), "–"][:2],
            ]
            for name, r in results.items()
        ],
        verdict(
            "valid, and more than the best honeycomb",
            all(r["valid"] and r["n"] > r["patterns"]["honeycomb"] for r in results.values()),
        ),
    )


def run(bench: Bench) -> Iterator[Table]:
    pack_circles([1, 2, 3, 4], CONTAINERS["l_shape"], max_local_searches=20)  # compiles
    pack_circles(20, max_local_searches=100)
    yield filling_table(bench)
    yield circlify_table(bench)
    yield records_table(bench)
