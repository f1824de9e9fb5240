"""The `interplay` command: its arguments, and what a mistake looks like."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from typing import Any, NoReturn

from interplay.engines.core.errors import InputError


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"a whole number from 0 to {2**32 - 1} is needed, not {text!r}")
    return int(text)


def _add_output(parser: argparse.ArgumentParser, contents: str) -> None:
    parser.add_argument("--seed", type=_seed, default=0, help="the source of all randomness (default 0)")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--out", metavar="FILE", help=f"write {contents}")


def _add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, default=1, help="cores to use; -1 is all (default 1)")
    parser.add_argument(
        "--spark", metavar="MASTER", help="run on Spark, such as local[2] or spark://host:7077"
    )


def _add_table(parser: argparse.ArgumentParser, option: str, meaning: str) -> None:
    parser.add_argument("file", metavar="FILE", help="CSV or other text, Excel, Parquet, ARFF or LIBSVM")
    parser.add_argument(option, dest="column", required=True, help=f"{meaning}: its name, or number from 1")
    group = parser.add_argument_group("reading the table")
    columns: dict[str, Any] = {"action": "append", "default": [], "metavar": "COLUMN"}
    group.add_argument("--ignore", help="leave this column out; may be repeated", **columns)
    group.add_argument(
        "--keep", help="use this column although it looks like an id; may be repeated", **columns
    )
    group.add_argument("--sheet", help="the sheet of a workbook")
    group.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        default="auto",
        help="whether a row names the columns",
    )
    group.add_argument("--decimal", choices=".,", metavar="MARK", help="the decimal mark: . or ,")
    group.add_argument("--encoding", help="the text encoding, such as cp1252")


def _add_search(parser: argparse.ArgumentParser, things: str, value: str) -> None:
    parser.add_argument("n", metavar="N", type=int, help=f"the number of {things}")
    parser.add_argument("--seconds", type=float, metavar="S", help="stop after this time (default 10)")
    parser.add_argument(
        "--searches", type=int, metavar="K", help="stop after K local searches; repeats exactly"
    )
    parser.add_argument("--target", type=float, help=f"stop on reaching this {value}")
    parser.add_argument("--start", metavar="FILE", help="improve on the coordinates in this file")
    _add_workers(parser)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="interplay", description="A live laboratory for global optimisation and learning.")
    parser.add_argument("--version", action="version", version=version("interplay"))
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    serve = command("serve", "Serve the dashboard.")
    serve.epilog = "Other options go to `panel serve`, such as --basic-auth and --cookie-secret."
    serve.add_argument("--port", type=int, default=5006, help="default 5006")
    serve.add_argument("--address", default="127.0.0.1", help="default 127.0.0.1: this machine only")
    serve.add_argument("--spark", metavar="MASTER", help="offer this Spark master on the ranking page")

    s3vm = command("s3vm", "Classify a table in which only some rows have a label.")
    _add_table(s3vm, "--label", "the column of labels, empty where unknown")
    s3vm.add_argument(
        "--ratio",
        action="append",
        default=[],
        metavar="[CLASS=]R",
        help="a class's expected share, or an interval LOW:HIGH; may be repeated (default: estimated)",
    )
    s3vm.add_argument("--unlabeled", metavar="MARK", help="the label that means unknown")
    s3vm.add_argument("--kernel", choices=["rbf", "linear"], default="rbf", help="default rbf")
    _add_output(s3vm, "your table with the predictions: .csv, .tsv, .xlsx or .parquet")

    rank = command("rank", "Rank a table's columns by how much they drive a numeric target.")
    _add_table(rank, "--target", "the column to explain")
    rank.add_argument(
        "--solver", default="native", help="native (default), pyomo, or a solver that Pyomo knows"
    )
    _add_workers(rank)
    _add_output(rank, "the ranking: .csv, .tsv, .xlsx or .parquet")

    cluster = command("cluster", "Search for the lowest-energy cluster of N atoms.")
    _add_search(cluster, "atoms", "energy")
    cluster.add_argument("--morse", type=float, metavar="RHO", help="the Morse potential, not Lennard-Jones")
    _add_output(cluster, "the structure: .xyz, or another format that ASE writes")

    pack = command("pack", "Search for the largest N equal discs that fit in a container.")
    _add_search(pack, "discs", "radius")
    pack.add_argument("--container", choices=["circle", "square"], default="circle", help="default circle")
    _add_output(pack, "the packing: .svg, .csv, .tsv, .xlsx or .parquet")
    return parser


def main(words: Sequence[str] | None = None) -> int:
    try:
        parser = _parser()
        arguments, unknown = parser.parse_known_args(words)
        if unknown and arguments.command != "serve":
            parser.error(f"unrecognized arguments: {' '.join(unknown)}")
        arguments.panel_options = unknown
        # Imported late, so that --help is instant and each command loads only its own engine.
        import_module(f"interplay.cli.{arguments.command}").run(arguments)
    except InputError as error:
        print(f"interplay: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
