"""Lets a result draw itself in a notebook cell, although no engine knows how to draw."""

from importlib.metadata import entry_points
from typing import Any, ClassVar


class Drawable:
    """List it first among the bases. The dashboard draws, found through the package's entry point."""

    drawn_by: ClassVar[str]
    """The page whose `charts.draw(result)` gives the picture, or None if there is nothing to draw yet."""

    def _repr_mimebundle_(self, **_options: Any) -> Any:
        return entry_points(group="interplay.display")["notebook"].load()(self)
