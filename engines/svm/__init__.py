"""Support vector machines: semi-supervised, twin and proximal.

The names in `__init__.pyi` load on first use, so that each estimator waits for its own libraries only.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
