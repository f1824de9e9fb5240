"""Atomic clusters and packings of discs, and the global searches that find them (thesis chapter 4).

The names in `__init__.pyi` load on first use, so that a packing does not wait for ASE.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
