"""A guided lesson: a question, the settings that answer it, and what to watch."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Lesson:
    slug: str
    title: str
    question: str
    watch: str
    equation: str
    """LaTeX as Matplotlib's mathtext reads it, narrow enough for the sidebar; a new line starts a new row."""
    algorithm: Sequence[tuple[str, str]]
    """(the `step` of the snapshots that light the line, its text). Leading spaces indent."""
    settings: Mapping[str, Any]
    """Every other setting returns to its default."""
    controls: Sequence[str] = ()
    """The controls to show under the text."""
    tabs: Sequence[str] = ()
    """The titles of the tabs to bring forward."""

    @cached_property
    def card(self) -> dict[str, Any]:
        words = {name: getattr(self, name) for name in ("slug", "question", "watch", "controls")}
        return words | {
            "algorithm": list(self.algorithm),
            "equations": list(map(_svg, self.equation.splitlines())),
        }


def _svg(latex: str) -> str:
    """As outlines, so that the browser needs no script and no mathematical font."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import math_to_image

    image = io.BytesIO()
    math_to_image(f"${latex}$", image, FontProperties(size=12, math_fontfamily="cm"), format="svg")
    return image.getvalue().decode()
