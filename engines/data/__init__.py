"""Users' tables, built-in data sets, structure files and records.

The names below load on first use, so that a search for clusters does not wait for pandas.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "classification": ["hide_labels", "load_classification"],
        "files": ["write_file"],
        "columns.encoder": ["TableEncoder"],
        "columns.preparing": ["PreparedTable", "prepare_table"],
        "reading": ["open_table", "read_table"],
        "regression": ["diabetes", "lagged_table", "make_function"],
        "table": ["Table"],
        "writing": ["table_bytes"],
    },
)
