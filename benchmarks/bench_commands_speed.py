"""Commands: imports, whole jobs and the first start"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Bench, Table, cpu_seconds, process_seconds
from benchmarks.workloads import WORKLOADS, Workload
from interplay.engines import data, geometry, svm

# A package, a name from it, and the libraries that it cannot do without.
IMPORTS = [
    ("interplay.cli.main", "main", "argparse"),
    ("interplay.engines.geometry", "find_cluster", "numba"),
    ("interplay.engines.geometry", "pack_circles", "numba"),
    ("interplay.engines.data", "read_table", "pandas, clevercsv"),
    ("interplay.engines.svm", "LagrangeanS3VM", "numba, sklearn"),
    ("interplay.engines.ranking", "COBAS", "numba, sklearn.feature_selection"),
    ("interplay.dashboard", "S3VMApp", "numba, sklearn, panel, bokeh.plotting"),
]


def import_seconds(statement: str, repeats: int) -> float:
    # The collector is off, as it nearly is in the commands, and the exit is not counted.
    return min(sum(process_seconds(f"import gc; gc.disable(); {statement}")[:-1]) for _ in range(repeats))


def python_seconds(workload: Workload) -> float:
    if workload.n_columns:
        from interplay.engines.ranking import COBAS

        frame = workload.frame()
        model, task = (svm.LagrangeanS3VM, "classify") if workload.command == "s3vm" else (COBAS, "rank")
        prepared = data.prepare_table(frame, frame.columns[-1], task)
        job = partial(model(random_state=0).fit, prepared.features, prepared.target)
    else:
        search = geometry.find_cluster if workload.command == "cluster" else geometry.pack_circles
        job = partial(search, workload.n, seed=0, max_local_searches=workload.n_searches)
    job()  # loads the kernels, or compiles them
    return cpu_seconds(job)


def command_seconds(workload: Workload, repeats: int = 1, cold: bool = False) -> float:
    with TemporaryDirectory() as folder:
        words = list(map(str, workload.arguments(Path(folder))))
        code = f"from interplay.cli.main import main; assert main({words}) == 0"
        return min(sum(process_seconds(code, cold=cold)) for _ in range(repeats))


def run(bench: Bench) -> Iterator[Table]:
    repeats = 1 if bench.quick else 2
    workloads = WORKLOADS[::4] if bench.quick else WORKLOADS

    rows = []
    for package, name, libraries in IMPORTS[: 4 if bench.quick else None]:
        ours, floor = (
            bench.measure(statement, import_seconds, statement, repeats)
            for statement in (f"from {package} import {name}", f"import {libraries}")
        )
        rows.append([f"`{name}` from `{package}`", f"{ours:.2f}", f"`{libraries}`", f"{floor:.2f}"])
    yield Table(
        "Imports",
        "CPU seconds of a new Python that imports one name, beside one that imports only the libraries "
        "beneath it.",
        ["import", "ours", "libraries", "floor"],
        rows,
    )

    def row(workload: Workload, **timings: partial[float]) -> list[str]:
        job = [workload.command, workload.description]
        return job + [
            f"{bench.measure(' '.join([*job, key]), timing):.2f}" for key, timing in timings.items()
        ]

    yield Table(
        "Jobs",
        "CPU seconds, on the inputs of `benchmarks/workloads.py`. In Python: a second fit or search in one "
        "process. The command starts Python, imports, reads the table, loads the kernels from their cache, "
        "runs, and writes CSV or XYZ.",
        ["command", "input", "in Python", "whole command"],
        [
            row(job, python=partial(python_seconds, job), warm=partial(command_seconds, job, repeats))
            for job in workloads
        ],
    )
    if not bench.quick:
        yield Table(
            "The first start",
            "CPU seconds of the same commands when Numba's cache is empty, as it is once after installing.",
            ["command", "input", "whole command"],
            [row(job, cold=partial(command_seconds, job, cold=True)) for job in workloads],
        )
