"""Users' tables, built-in data sets, structure files and records.

The names in `__init__.pyi` load on first use, so that a search for clusters does not wait for pandas.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
