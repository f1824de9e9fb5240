"""The pages of Interplay. Each app displays in a notebook cell, and its `.result` is the fit."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
