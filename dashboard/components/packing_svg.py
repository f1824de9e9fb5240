"""A packing as an SVG picture, coloured as in Figure 4.1. A command loads this, so it needs no Panel."""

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


def to_svg(packing: Packing) -> str:
    """Discs and their contact graph, in the container's own coordinates. Rattlers have a dashed outline."""
    half, radius = packing.container.half_width, packing.radius
    corner = 0 if packing.container.is_square else half
    shapes = [
        f'<rect x="{-half}" y="{-half}" width="{2 * half}" height="{2 * half}" rx="{corner}" fill="none" '
        f'stroke="{_FRAME}" stroke-width="{half / 100}"/>'
    ]
    for (x, y), name in zip(packing.centers.tolist(), packing.classes, strict=True):
        dashes = f' stroke-dasharray="{radius / 5:.3g}"' if name == "rattler" else ""
        shapes.append(f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{CLASS_COLORS[name]}"{dashes}/>')
    path = "".join(f"M{a:.5f} {b:.5f}L{c:.5f} {d:.5f}" for (a, b), (c, d) in packing.centers[packing.pairs])
    edge, width = 1.02 * half, 1.4
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{420 * width:g}" height="420" '
        f'viewBox="{-edge} {-edge} {2 * edge * width:g} {2 * edge}">'
        f"<title>{len(packing.centers)} discs of radius {radius:.12f}</title>"
        f'<g transform="scale(1 -1)" stroke="{OUTLINE}" stroke-width="{radius / 25:.3g}">{"".join(shapes)}'
        f'<path d="{path}" opacity="0.6"/></g>{_legend(packing)}</svg>'
    )


def _legend(packing: Packing) -> str:
    present = [name for name in CLASS_COLORS if name in packing.classes]
    rows = "".join(
        f'<rect x="230" y="{24 * row - 190}" width="14" height="14" rx="7" fill="{CLASS_COLORS[name]}"/>'
        f'<text x="250" y="{24 * row - 178}">{name} ({packing.classes.count(name)})</text>'
        for row, name in enumerate(present)
    )
    scale = packing.container.half_width / 200
    return f'<g transform="scale({scale})" font-family="sans-serif" font-size="13" fill="{_FRAME}">{rows}</g>'
