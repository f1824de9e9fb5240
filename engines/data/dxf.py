"""DXF drawings: outlines in, packings out."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import ezdxf
import numpy as np
import shapely
from ezdxf import bbox, recover, zoom
from ezdxf.document import Drawing
from ezdxf.lldxf.tagger import binary_tags_loader

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.data.files import LENGTH_UNITS
from interplay.engines.data.outlines import MAX_CORNERS, Outline, checked_outline, enclosed

_PRECISION = 4e-5  # of the drawing's size: how far a chord strays from its curve, and ends from each other


def read_dxf(data: bytes) -> Outline:
    """What the closed lines of the model space enclose. Text, dimensions and hidden layers are left out."""
    try:
        is_binary = data.startswith(b"AutoCAD Binary")
        drawing = (
            Drawing.from_tags(binary_tags_loader(data)) if is_binary else recover.read(io.BytesIO(data))[0]
        )
        hidden = {layer.dxf.name for layer in drawing.layers if layer.is_off() or layer.is_frozen()}
        strokes = list(islice(_strokes(drawing.modelspace(), hidden), MAX_CORNERS + 1))
        tolerance = _PRECISION * max(bbox.extents(strokes, fast=True).size) if strokes else 0.0
        lines = [_corners(stroke, tolerance) for stroke in strokes]
    except Exception as error:  # the library has many ways to reject a file
        raise InputError("The DXF file is damaged or cut short.") from error
    if sum(len(line) - 1 for line in lines) > MAX_CORNERS:
        raise InputError(f"The drawing has more than {MAX_CORNERS:,} corners. Keep only the outline in it.")
    joined = _joined(lines, tolerance)
    faces, cuts, dangles, crossed = shapely.polygonize_full(list({line.normalize(): 0 for line in joined}))
    loops = [shapely.Polygon(ring) for ring in (*(face.exterior for face in faces.geoms), *crossed.geoms)]
    loose = [*dangles.geoms, *cuts.geoms]
    where = "One ends near ({:g}, {:g}).".format(*_loose_end(loose)) if loose else ""
    if not loops:
        raise InputError(f"The drawing has no closed line. {where}".strip())
    shape = enclosed(loops)
    # A chord may lie on the wrong side of its curve, so the outline keeps clear of both.
    curves = [line for line in joined if len(line.coords) > 2]
    bands = shapely.buffer(curves, tolerance, cap_style="square", join_style="mitre")
    unit = next((name for name, code in LENGTH_UNITS.items() if code == drawing.units), None)
    notes = (f"Lines of the drawing that enclose nothing were left out. {where}",) if loose else ()
    return Outline(checked_outline(shape - shapely.union_all(bands)), unit, notes)


def _strokes(entities: Iterable[Any], hidden: set[str]) -> Iterator[Any]:
    for entity in entities:
        kind = entity.dxftype()
        if kind in ("LINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE") and entity.dxf.layer not in hidden:
            yield entity
        elif kind in ("LWPOLYLINE", "POLYLINE", "INSERT") and entity.dxf.layer not in hidden:
            for copy in entity.multi_insert() if kind == "INSERT" and entity.mcount > 1 else [entity]:
                yield from _strokes(copy.virtual_entities(), hidden)


def _corners(stroke: Any, tolerance: float) -> Floats:
    if stroke.dxftype() == "LINE":
        return np.array([stroke.dxf.start.xyz, stroke.dxf.end.xyz])[:, :2]
    # Half the tolerance, since the library only estimates how far it strays from a spline.
    return np.array([corner.xyz for corner in stroke.flattening(tolerance / 2)]).reshape(-1, 3)[:, :2]


def _joined(lines: list[Floats], tolerance: float) -> list[Any]:
    """Ends that nearly meet are made to meet."""
    lines = [line for line in lines if len(line) > 1]
    ends = np.array([line[[0, -1]] for line in lines]).reshape(-1, 2)
    points, first = shapely.points(ends), np.arange(len(ends))
    np.minimum.at(first, *shapely.STRtree(points).query(points, "dwithin", tolerance))
    for line, met in zip(lines, ends[first].reshape(-1, 2, 2), strict=True):
        line[[0, -1]] = met
    return [shapely.LineString(line) for line in lines if np.ptp(line, axis=0).any()]


def _loose_end(lines: list[Any]) -> Floats:
    ends = shapely.get_coordinates(shapely.MultiLineString(lines).boundary)
    return ends[0] if len(ends) else lines[0].coords[0]


def dxf_text(
    outline: float | Sequence[Floats], centers: Floats, radii: Floats, names: Sequence[str], unit: str | None
) -> str:
    """The layers OUTLINE (closed lines, or a radius about the origin), DISCS and NAMES."""
    drawing = ezdxf.new("R2010", units=LENGTH_UNITS.get(unit or "", 0))
    space = drawing.modelspace()
    for layer, colour in (("OUTLINE", 7), ("DISCS", 1), ("NAMES", 8)):
        drawing.layers.add(layer, color=colour)
    if isinstance(outline, float):
        space.add_circle((0, 0), outline, {"layer": "OUTLINE"})
    else:
        for ring in outline:
            space.add_lwpolyline(ring[:-1].tolist(), close=True, dxfattribs={"layer": "OUTLINE"})
    zoom.extents(space, 1.1)
    for center, radius in zip(centers.tolist(), radii.tolist(), strict=True):
        space.add_circle(center, radius, {"layer": "DISCS"})
    for center, radius, name in zip(centers.tolist(), radii.tolist(), names, strict=False):
        text = space.add_text(" ".join(name.split()), height=1.6 * radius / max(len(name), 4))
        text.set_placement(center, align=ezdxf.enums.TextEntityAlignment.MIDDLE_CENTER).dxf.layer = "NAMES"
    drawing.write(written := io.StringIO())
    return written.getvalue()
