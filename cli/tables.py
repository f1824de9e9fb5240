"""What the commands on tables share."""

from argparse import Namespace
from typing import Any

from interplay.cli.console import remark
from interplay.engines.data.files import TABLE_FORMATS, check_output, require_suffix
from interplay.engines.data.preparing import PreparedTable, prepare_table
from interplay.engines.data.reading import open_table
from interplay.engines.data.table import Table


def load(arguments: Namespace, task: Any, unlabeled: str | None = None) -> tuple[Table, PreparedTable]:
    """Read and prepare the table, having made sure that the result can be written."""
    if arguments.out:
        check_output(arguments.out, arguments.file)
        require_suffix(arguments.out, TABLE_FORMATS)
    reading = {name: getattr(arguments, name) for name in ("sheet", "header", "decimal", "encoding")}
    table = open_table(arguments.file, **reading)
    prepared = prepare_table(
        table.frame, arguments.column, task, ignore=arguments.ignore, unlabeled=unlabeled, keep=arguments.keep
    )
    for note in (*table.notes, *prepared.notes):
        remark(note)
    return table, prepared
