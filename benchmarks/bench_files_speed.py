"""Files: time and memory by size"""

import io
import tracemalloc
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.harness import Bench, Table, cpu_seconds
from interplay.engines.data import open_table, prepare_table, table_bytes


def make_csv(megabytes: int) -> bytes:
    rng = np.random.default_rng(0)
    block = pd.DataFrame(rng.normal(size=(5000, 23)).round(5)).add_prefix("x")
    header, rows = (
        block.assign(label=rng.choice(["sick", "well", ""], 5000)).to_csv(index=False).split("\n", 1)
    )
    return (header + "\n" + rows * megabytes).encode()


def measure(megabytes: int) -> list[float]:
    data = make_csv(megabytes)
    tracemalloc.start()
    table = open_table(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [
        len(data) / 1e6,
        cpu_seconds(pd.read_csv, io.BytesIO(data)),
        cpu_seconds(open_table, data),
        cpu_seconds(prepare_table, table.frame, "label", "classify"),
        cpu_seconds(table_bytes, table),
        peak / len(data),
    ]


def run(bench: Bench) -> Iterator[Table]:
    open_table(make_csv(1))  # the libraries load their models on first use
    results = [bench.measure(f"{size} MB", measure, size) for size in ([1] if bench.quick else [1, 10, 100])]
    yield Table(
        "A CSV file of 23 numbers and a label in each row",
        "CPU seconds. `pandas.read_csv` is the floor: it is the parser inside `read_table`, and guesses no "
        "format. Memory is the peak that Python and NumPy allocate while reading, over the file's size.",
        ["MB", "`pandas.read_csv`", "`read_table`", "`prepare_table`", "export as CSV", "memory"],
        [
            [f"{size:.0f}", *(f"{time:.2f}" for time in times), f"{memory:.1f}×"]
            for size, *times, memory in results
        ],
    )
