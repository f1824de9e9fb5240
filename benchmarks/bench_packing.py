"""Circle packing: records, contacts and rattlers"""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Bench, Table, verdict
from interplay.engines.data.records import packing_record
from interplay.engines.geometry import analyze_packing, iter_pack_circles, pack_circles
from interplay.engines.geometry.search.mbh import MBH

SEED = 2028
METHODS = {"default": None, "MBH": MBH()}


def race(n: int, container: str, method: str, seconds: float) -> dict[str, float]:
    """Search until the record is reached or the processor time is spent."""
    record = packing_record(n, container)
    assert record is not None
    began, radius = time.process_time(), 0.0
    for state in iter_pack_circles(
        n, container, method=METHODS[method], seed=SEED, max_local_searches=10**9, target=record.value
    ):
        if (spent := time.process_time() - began) > seconds:
            break
        radius = -state.lowest[0].value
    return {"seconds": spent, "short": record.shortfall(radius), "record": record.value}


def races(bench: Bench, container: str, method: str, sizes: Sequence[int], seconds: float) -> pd.DataFrame:
    rows = [bench.measure(f"{container} {method} {n}", race, n, container, method, seconds) for n in sizes]
    return pd.DataFrame(rows, index=sizes)


def records_table(bench: Bench, container: str, sizes: range, n_misses_allowed: int) -> Table:
    rows = []
    for method, seconds in (("default", 60), ("MBH", 1 if bench.quick else 5)):
        results = races(bench, container, method, sizes, seconds)
        hit = results.short <= 0
        within = [
            int((hit & (results.seconds <= limit)).sum()) if limit <= seconds else "–" for limit in (1, 5, 60)
        ]
        slowest = results.seconds[hit].nlargest(3).items()
        missed = ", ".join(str(n) for n in results.index[~hit]) or "none"
        rows.append([method, *within, ", ".join(f"{n} ({spent:.1f} s)" for n, spent in slowest), missed])
    needed = len(sizes) - n_misses_allowed
    return Table(
        f"Packomania's radius in the {container}, N = {sizes[0]}–{sizes[-1]}",
        "Sizes reached to 1e-11, from one seed, by processor time on one core. MBH is Algorithm 5 with the "
        "thesis's settings over the same local search, and is stopped sooner.",
        ["method", "within 1 s", "within 5 s", "within 60 s", "slowest hits", "missed"],
        rows,
        verdict(f"{needed} of {len(sizes)} sizes within 60 s each", rows[0][3] >= needed),
    )


def large_table(bench: Bench) -> Table:
    allowed, seconds = ({150: 0.1}, 2) if bench.quick else ({150: 0.1, 200: 0.1, 500: 0.5}, 60)
    results = races(bench, "circle", "default", list(allowed), seconds)
    percent = 100 * results.short / results.record
    return Table(
        "Large packings in the circle",
        f"The default search, until it reaches the record or has used {seconds} s. A negative figure is a "
        "larger radius than that of the table, which dates from 2022.",
        ["N", "below the record", "allowed", "seconds"],
        [
            [
                n,
                f"{percent[n]:.4f}%" if results.short[n] else "0 (to 1e-11)",
                f"{limit}%",
                f"{results.seconds[n]:.1f}",
            ]
            for n, limit in allowed.items()
        ],
        verdict("each within its allowance", all(percent[n] <= limit for n, limit in allowed.items())),
    )


def published_centers(folder: Path, n: int) -> np.ndarray:
    return np.loadtxt(folder / f"cci{n:03d}.xyz", skiprows=2, usecols=(1, 2))


def contacts_table(bench: Bench) -> Table:
    published = pd.read_csv(bench.data("geometry/cinac.csv"), index_col="n")
    folder, sizes = bench.data("geometry/packings"), range(3, 101)
    rng = np.random.default_rng(SEED)
    differing: dict[str, list[int]] = {"as published": [], "six digits, scaled and shifted": []}
    changed = []
    for n in sizes:
        centers = published_centers(folder, n)
        for found, given in zip(differing.values(), (centers, 40 * centers.round(6) + 7), strict=True):
            packing = analyze_packing(given)
            if (packing.rattlers.sum(), packing.n_contacts) != (published.rattlers[n], published.contacts[n]):
                found.append(n)
        angle = rng.uniform(0, 2 * np.pi)
        mirror = np.array([[np.cos(angle), np.sin(angle)], [np.sin(angle), -np.cos(angle)]])
        moved = analyze_packing(rng.permutation(centers) @ mirror)
        if not np.allclose(moved.fingerprint, analyze_packing(centers).fingerprint, rtol=0, atol=1e-12):
            changed.append(n)
    checks = {f"rattlers and contacts, {name}": found for name, found in differing.items()}
    checks["fingerprint after rotating, mirroring and renumbering"] = changed
    return Table(
        "Contacts and rattlers of the published packings, N = 3–100",
        "Against the counts in `cinac.csv`, with a contact tolerance of 1e-9.",
        ["check", "sizes that agree", "sizes that differ"],
        [[name, len(sizes) - len(found), found or "none"] for name, found in checks.items()],
        verdict("all agree", not any(checks.values())),
    )


def run(bench: Bench) -> Iterator[Table]:
    pack_circles(20, max_local_searches=100)  # compiles
    yield records_table(bench, "circle", range(2, 31 if bench.quick else 101), n_misses_allowed=2)
    yield records_table(bench, "square", range(2, 16 if bench.quick else 51), n_misses_allowed=4)
    yield large_table(bench)
    yield contacts_table(bench)
