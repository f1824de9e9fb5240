"""From a file's bytes to a table of cells."""

from interplay.engines.data.reading.formats import open_table, read_table

__all__ = ["open_table", "read_table"]
