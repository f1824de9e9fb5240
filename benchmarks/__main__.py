"""Run benchmarks, and rewrite their sections of docs/benchmarks.md."""

import argparse
import importlib
import re
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.harness import Bench, Skipped

FOLDER = Path(__file__).parent
PAGE = FOLDER.parent / "docs" / "benchmarks.md"
# The papers' chapters come first, and then the interfaces. A name that begins otherwise goes last.
TOPICS = (
    "s3vm",
    "lecture",
    "ranking",
    "pyomo",
    "spark",
    "clusters",
    "packing",
    "geometry",
    "files",
    "commands",
    "page",
)
NAMES = sorted(
    (path.stem.removeprefix("bench_") for path in FOLDER.glob("bench_*.py")),
    key=lambda name: ([not name.startswith(topic) for topic in TOPICS], name),
)


def run(name: str, quick: bool, fresh: bool) -> str:
    module = importlib.import_module(f"benchmarks.bench_{name}")
    heading = f"## {str(module.__doc__).splitlines()[0].rstrip('.')}\n\n`python -m benchmarks {name}`"
    with threadpool_limits(1):
        tables = [table.to_markdown() for table in module.run(Bench(name, quick, fresh))]
    return "\n\n".join([heading, *tables])


def publish(name: str, section: str) -> None:
    introduction, *parts = re.split(r"<!-- (\w+) -->", PAGE.read_text())
    sections = dict(zip(parts[::2], parts[1::2], strict=True)) | {name: section}
    marked = [f"<!-- {name} -->\n{sections[name].strip()}" for name in NAMES if name in sections]
    PAGE.write_text("\n\n".join([introduction.strip(), *marked]) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(NAMES)}")
    parser.add_argument("--quick", action="store_true", help="a small sample, printed but not written")
    parser.add_argument("--fresh", action="store_true", help="forget the instances of earlier runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    for name in arguments.names or NAMES:
        try:
            section = run(name, arguments.quick, arguments.fresh)
        except Skipped as reason:
            print(f"Skipped {name}: {reason}.")
            continue
        print(section, end="\n\n")
        if not arguments.quick:
            publish(name, section)


if __name__ == "__main__":
    main()
