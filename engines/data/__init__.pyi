# ruff: noqa: TID251, TID252 (lazy_loader reads relative imports only)
from .classification import hide_labels as hide_labels
from .classification import load_classification as load_classification
from .columns.encoder import TableEncoder as TableEncoder
from .columns.preparing import PreparedTable as PreparedTable
from .columns.preparing import prepare_table as prepare_table
from .files import write_file as write_file
from .outlines import read_outline as read_outline
from .reading import open_table as open_table
from .reading import read_table as read_table
from .regression import diabetes as diabetes
from .regression import lagged_table as lagged_table
from .regression import make_function as make_function
from .table import Table as Table
from .writing import table_bytes as table_bytes
