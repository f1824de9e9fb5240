"""What the commands on tables share."""

from argparse import Namespace
from typing import Any

from interplay.cli.console import remark
from interplay.engines.data.columns.preparing import PreparedTable, Task, prepare_table
from interplay.engines.data.reading import open_table
from interplay.engines.data.table import Table


def read(arguments: Namespace) -> Table:
    table = open_table(
        arguments.file, arguments.sheet, arguments.header, arguments.decimal, arguments.encoding
    )
    for note in table.notes:  # they may explain why a column is not found
        remark(note)
    return table


def load(
    arguments: Namespace, task: Task, unlabeled: str | None = None, **options: Any
) -> tuple[Table, PreparedTable]:
    """Read and prepare the table, and say what was done with it."""
    table = read(arguments)
    prepared = prepare_table(
        table.frame, arguments.column, task, arguments.ignore, unlabeled, arguments.keep, arguments.missing,
        **options,
    )  # fmt: skip
    for note in prepared.notes:
        remark(note)
    return table, prepared
