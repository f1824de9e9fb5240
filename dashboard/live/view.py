"""What a page draws, and what it says of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple


class Key(NamedTuple):
    """One entry of a legend. The colour is CSS; for "ramp" it lists the stops, with commas between."""

    label: str
    colour: str
    shape: Literal["dot", "ring", "square", "triangle", "line", "dashed", "ramp"] = "dot"


@dataclass(frozen=True)
class Reading:
    """The words that go with a picture. All of it is shown as plain text."""

    verdict: str = ""
    figures: Mapping[str, str] = field(default_factory=dict)
    """Up to six headline numbers, by label."""
    legend: Sequence[Key] = ()
    caption: str = ""
    prompt: str = ""
    """What the user can do to the picture. A replay, which has no server to answer, leaves it out."""


class View:
    """The figures of one page. A replay makes a second view, so a view keeps no state that `paint` needs."""

    picture: Any
    """The largest thing on the page: a Bokeh or Panel object that stretches both ways."""
    panels: Sequence[Mapping[str, Any]] = ()
    """The cards beside the picture, each a set of tabs by title. A tab is sent when first opened."""
    strip: Any = None
    """A low, wide figure under the picture."""

    def paint(self, snapshot: Any) -> Reading:
        """Show any snapshot, in any order, by changing data sources and properties only."""
        raise NotImplementedError
