"""Lets a result draw itself, although no engine knows how to draw."""

from pkgutil import resolve_name
from typing import Any, ClassVar


def from_dashboard(name: str) -> Any:
    """A drawing function, loaded only when a picture is asked for."""
    return resolve_name(f"interplay.dashboard.{name}")


class Drawable:
    """List it first among the bases."""

    drawn_by: ClassVar[str]
    """The page whose `charts.draw(result)` gives the picture, or None if there is nothing to draw yet."""

    def _repr_mimebundle_(self, **_options: Any) -> Any:
        return from_dashboard("display:display_result")(self)
