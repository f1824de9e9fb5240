"""The settings that say what is packed into what: the discs, and a container that can be drawn on."""

import math
from typing import Any

import numpy as np
import param
import shapely

from interplay.dashboard.components.pointer import Position
from interplay.dashboard.pages.search import SearchApp
from interplay.engines.core.errors import InputError
from interplay.engines.data.outlines import Outline, read_outline
from interplay.engines.data.sizes import Sizes
from interplay.engines.geometry.packing.containers import CONTAINERS, Container, as_container, sheet

MAX_DISCS_ON_PAGE = 2000

_CABLES = {"power": (14.0, 3), "network": (6.2, 8), "coaxial": (10.3, 2), "signal": (4.0, 10)}
_EXAMPLE_SIZES = Sizes(
    np.array([diameter / 2 for diameter, count in _CABLES.values() for _ in range(count)]),
    tuple(name for name, (_, count) in _CABLES.items() for _ in range(count)),
)


def _length(default: float, label: str, doc: str, usual: tuple[float, float], least: float = 1e-6) -> Any:
    step = 0.5 if usual[1] <= 200 else 10
    return param.Number(default, bounds=(least, 10**9), softbounds=usual, step=step, label=label, doc=doc)


class Workpiece(SearchApp):
    task = param.Selector(
        objects={
            "How large can N be?": "largest",
            "How many fit?": "fill",
            "How much room for sizes?": "sizes",
        },
        label="Question",
        doc="The largest N equal discs, the most of one diameter, or the least container for given sizes.",
    )
    n = param.Integer(
        62,
        bounds=(1, MAX_DISCS_ON_PAGE),
        softbounds=(2, 200),
        label="Discs N",
        doc="How many equal discs to pack.",
    )
    diameter = _length(40, "Disc diameter", "In the unit of the sheet.", (10, 200))
    container = param.Selector(
        objects={
            "Unit circle": "circle",
            "Unit square": "square",
            "Sheet": "sheet",
            "Round sheet": "round",
            "Outline": "outline",
        },
        label="Container",
        doc="What they must fit in. An outline is drawn or uploaded.",
    )
    sheet_width = _length(600, "Sheet width", "In any unit.", (100, 2500))
    sheet_height = _length(400, "Sheet height", "In the unit of the width.", (100, 2500))
    sheet_diameter = _length(500, "Sheet diameter", "In any unit.", (100, 2500))
    gap = _length(0, "Gap", "Kept between discs, as for the width of a cut.", (0, 20), least=0)
    margin = _length(0, "Margin", "Kept between a disc and the edge.", (0, 50), least=0)
    corners = param.List([[0, 0], [600, 0], [600, 200], [300, 200], [300, 400], [0, 400]], label="Corners")
    holes = param.List([], label="Holes", doc="The corners of each.")
    draw_outline = param.Event(label="Draw an outline", doc="Click its corners in the picture.")
    draw_hole = param.Event(label="Draw a hole", doc="Click its corners in the picture.")

    sizes = _EXAMPLE_SIZES
    outline: Outline | None = None
    """An uploaded one, which stands in for `corners`."""
    sketch: tuple[Position, ...] | None = None
    """The corners clicked so far, while the user draws."""
    sketched = "outline"

    @property
    def has_lengths(self) -> bool:
        """The unit circle and square have no size to measure a gap by, until the discs give them one."""
        return self.container not in CONTAINERS or self.task != "largest"

    @property
    def notes(self) -> tuple[str, ...]:
        """Of the readers of the files in use."""
        of_outline = self.outline.notes if self.outline and self.container == "outline" else ()
        return *of_outline, *(self.sizes.notes if self.task == "sizes" else ())

    def make_container(self) -> Container:
        if self.container in CONTAINERS:
            return CONTAINERS[self.container]
        if self.container == "outline":
            whole = as_container(self.outline.shape if self.outline else read_outline(self.corners))
        else:
            is_round = self.container == "round"
            whole = sheet(self.sheet_diameter) if is_round else sheet(self.sheet_width, self.sheet_height)
        if not self.holes:
            return whole
        return as_container(whole.shape - shapely.union_all([read_outline(hole) for hole in self.holes]))

    def add_corner(self, position: Position, reach: float) -> None:
        """Corners snap to round numbers, and a click within `reach` of the first closes the line."""
        if self.sketch is None:
            return
        if len(self.sketch) < 3 or math.dist(position, self.sketch[0]) > 1.5 * reach:
            decimals = -math.floor(math.log10(1.5 * reach))
            self.sketch += ((round(position[0], decimals), round(position[1], decimals)),)
            self.refuse("")
            return
        corners, self.sketch = [list(corner) for corner in self.sketch], ()
        try:
            read_outline(corners)
        except InputError as error:
            self.refuse(f"{error} Draw it again.")
            return
        if self.sketched == "hole":
            self.holes = [*self.holes, corners]
        else:
            self.take_outline(None, corners=corners)

    def take_outline(self, outline: Outline | None, **settings: Any) -> None:
        self.outline = outline
        self.param.update(container="outline", holes=[], **settings)
        self.restart()

    def restart(self) -> None:
        self.sketch = None
        super().restart()

    @param.depends("task", "container", watch=True, on_init=True)
    def _fill_something_real(self) -> None:
        if self.task == "fill" and self.container in CONTAINERS:
            self.container = "sheet"

    @param.depends("draw_outline", watch=True)
    def _sketch_outline(self) -> None:
        self.sketch, self.sketched = (), "outline"
        self.repaint()

    @param.depends("draw_hole", watch=True)
    def _sketch_hole(self) -> None:
        self.sketch, self.sketched = (), "hole"
        self.repaint()
