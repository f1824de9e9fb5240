"""A packing in SVG: to scale, or coloured as in Figure 4.1. A command loads this, so it needs no Panel."""

from html import escape
from itertools import repeat

import numpy as np

from interplay.engines.geometry.packing.contacts import Packing

# Blues inside and ambers at the wall, darker with more contacts: they stay apart under colour blindness.
CLASS_COLORS = {
    "3 contacts": "#bcdcf5",
    "4 contacts": "#82bce8",
    "5 contacts": "#4f96d4",
    "6 contacts": "#2f6bb3",
    "wall + 0": "#fff3cf",
    "wall + 1": "#fde8a6",
    "wall + 2": "#f5c257",
    "wall + 3": "#dd8a1f",
    "wall + 4": "#a2560c",
    "rattler": "#f3a6cf",
}
OUTLINE = "#22303f"
_FRAME = "#7d8896"  # legible on white and on black
_SVG = '<svg xmlns="http://www.w3.org/2000/svg"'
_SVG_LENGTHS = {"m": (100, "cm"), "ft": (12, "in")}


def drawing(packing: Packing, unit: str | None) -> str:
    """The outline and the discs alone, at their true size, as a cutter or a printer needs them."""
    (left, bottom), (right, top) = packing.container.bounds.tolist()
    factor, unit = _SVG_LENGTHS.get(unit or "", (1, unit or "mm"))
    width, height = right - left, top - bottom
    return (
        f'{_SVG} width="{factor * width}{unit}" height="{factor * height}{unit}" '
        f'viewBox="{left} {-top} {width} {height}"><g transform="scale(1 -1)" fill="none" stroke="black" '
        f'stroke-width="{packing.radii.min() / 50:.3g}">{_outline(packing, "")}'
        f"{_discs(packing, [''] * len(packing.radii))}</g></svg>"
    )


def picture(packing: Packing) -> str:
    """Discs and their contact graph, in the container's own coordinates. Rattlers have a dashed outline."""
    bounds, radius = packing.container.bounds, packing.radii.mean()
    pixel = np.max(np.ptp(bounds, axis=0) / (640, 412))
    (left, bottom), (right, top) = bounds + 4 * pixel * np.array([[-1], [1]])
    width, height = right - left + 168 * pixel, max(top - bottom, 250 * pixel)
    dashes = {"rattler": f' stroke-dasharray="{radius / 5:.3g}"'}
    styles = [f' fill="{CLASS_COLORS[name]}"{dashes.get(name, "")}' for name in packing.classes]
    path = "".join(f"M{a:.7g} {b:.7g}L{c:.7g} {d:.7g}" for (a, b), (c, d) in packing.centers[packing.pairs])
    wall = _outline(packing, f' fill="none" stroke="{_FRAME}" stroke-width="{2 * pixel}"')
    return (
        f'{_SVG} width="{width / pixel:.0f}" height="{height / pixel:.0f}" '
        f'viewBox="{left} {-top} {width} {height}">'
        f"<title>{len(packing.centers)} discs of radius {packing.radius:.12f}</title>"
        f'<g transform="scale(1 -1)" stroke="{OUTLINE}" stroke-width="{radius / 25:.3g}">'
        f'{wall}{_discs(packing, styles)}<path d="{path}" opacity="0.6"/></g>'
        f'<g transform="translate({right} {-top}) scale({pixel})">{_legend(packing)}</g></svg>'
    )


def _outline(packing: Packing, style: str) -> str:
    """A path, so that every circle in the file is a disc."""
    if packing.container.is_circle:
        r = packing.container.size
        path = f"M{r} 0A{r} {r} 0 0 0 {-r} 0A{r} {r} 0 0 0 {r} 0Z"
    else:
        rings = (ring[:-1].tolist() for ring in packing.container.rings)
        path = "".join("M" + "L".join(f"{x} {y}" for x, y in ring) + "Z" for ring in rings)
    return f'<path d="{path}"{style}/>'


def _discs(packing: Packing, styles: list[str]) -> str:
    titles = [f"<title>{escape(''.join(filter(str.isprintable, name)))}</title>" for name in packing.names]
    discs = zip(packing.centers.tolist(), packing.radii.tolist(), styles, titles or repeat(""), strict=False)
    return "".join(
        f'<circle cx="{x}" cy="{y}" r="{r}"{style}>{title}</circle>' for (x, y), r, style, title in discs
    )


def _legend(packing: Packing) -> str:
    present = [name for name in CLASS_COLORS if name in packing.classes]
    rows = "".join(
        f'<rect x="24" y="{24 * row + 8}" width="14" height="14" rx="7" fill="{CLASS_COLORS[name]}"/>'
        f'<text x="44" y="{24 * row + 20}">{name} ({packing.classes.count(name)})</text>'
        for row, name in enumerate(present)
    )
    return f'<g font-family="sans-serif" font-size="13" fill="{_FRAME}">{rows}</g>'
