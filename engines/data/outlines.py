"""Outlines as Shapely polygons: from a DXF drawing, or from corners."""

import re
import warnings
from collections.abc import Sequence
from functools import reduce
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import shapely

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.data.headings import column_named, coordinate_columns
from interplay.engines.data.sources import read_bytes

MAX_CORNERS = 50_000
_DXF = re.compile(rb"AutoCAD Binary DXF|(?:\xef\xbb\xbf)?\s*(?:999\s*\n[^\n]*\n\s*)*0\s*\nSECTION")
_FLAWS = {"Too few": "has fewer than three corners", "Hole lies": "has a hole outside it"}


class Outline(NamedTuple):
    shape: Any
    unit: str | None = None
    """One of `LENGTH_UNITS`, if the file says."""
    notes: tuple[str, ...] = ()


def read_outline(source: Any) -> Any:
    """A Shapely polygon from a DXF file, a file of corners, a table of corners or N × 2 numbers.

    A closed line inside another is a hole. In a table, a line ends where its first corner is repeated,
    or where a column named ring, loop, part or hole changes.
    """
    outline = open_outline(source)
    for note in outline.notes:
        warnings.warn(note, stacklevel=2)
    return outline.shape


def open_outline(source: Any) -> Outline:
    """`read_outline`, with the drawing's unit and the reader's notes."""
    if isinstance(source, shapely.Geometry):
        return Outline(checked_outline(source))
    if isinstance(source, str | bytes | PathLike) or hasattr(source, "read"):
        data = read_bytes(source)
        if re.match(rb"AC10\d\d", data):
            raise InputError("This is a DWG drawing. Save it as DXF.")
        if _DXF.match(data):
            from interplay.engines.data.dxf import read_dxf  # slow to import

            return read_dxf(data)
        from interplay.engines.data import read_table  # slow to import

        source = read_table(data)
    return Outline(enclosed([shapely.Polygon(ring) for ring in _rings(source)]))


def _rings(table: Any) -> list[Floats]:
    is_table = hasattr(table, "columns")
    label = column_named(table, "ring", "loop", "part", "hole", "outline", "contour") if is_table else None
    if label is not None:
        groups = table.groupby(label, sort=False, dropna=False)
        return [ring for _, rows in groups for ring in _rings(rows.drop(columns=label))]
    given = coordinate_columns(table) if is_table else table
    try:
        corners = np.array(given, float).reshape(len(given), 2)
    except (TypeError, ValueError) as error:
        raise InputError("Each corner must be two numbers, x and y.") from error
    if not np.isfinite(corners).all():
        raise InputError("A corner of the outline is missing or infinite.")
    corners = corners[np.diff(corners, axis=0, prepend=np.nan).any(axis=1)]
    rings: list[Floats] = []
    while len(corners) or not rings:
        repeats = np.flatnonzero((corners == corners[:1]).all(axis=1))
        end = repeats[1] if len(repeats) > 1 else len(corners)
        if end < 3:
            raise InputError("A closed line needs at least three corners.")
        rings.append(corners[:end])
        corners = corners[end + 1 :]
    return rings


def enclosed(loops: Sequence[Any]) -> Any:
    """What lies inside an odd number of these polygons."""
    loops = [checked_outline(loop) for loop in loops]
    for first, second in shapely.STRtree(loops).query(loops, "overlaps").T:
        x, y = shapely.get_coordinates(loops[first].boundary & loops[second].boundary)[0]
        raise InputError(f"Two lines of the outline cross each other at ({x:g}, {y:g}).")
    return checked_outline(reduce(shapely.symmetric_difference, loops))


def checked_outline(shape: Any) -> Any:
    """The shape in the plane and without needless corners, or an error that says what is wrong with it."""
    if not isinstance(shape, shapely.Polygon | shapely.MultiPolygon):
        raise InputError(f"The outline must be a polygon, not a {shape.geom_type}.")
    if not np.isfinite(corners := shapely.get_coordinates(shape)).all():
        raise InputError("A corner of the outline is missing or infinite.")
    if len(corners) > MAX_CORNERS:
        raise InputError(f"The outline has {len(corners):,} corners; the limit is {MAX_CORNERS:,}.")
    if not shape.convex_hull.area:
        raise InputError("The outline encloses no area.")
    if not shape.is_valid:
        reason, place = shapely.is_valid_reason(shape).rstrip("]").split("[")
        flaw = next((words for start, words in _FLAWS.items() if reason.startswith(start)), "crosses itself")
        x, y = map(float, place.split()[:2])
        raise InputError(f"The outline {flaw} at ({x:g}, {y:g}).")
    return shapely.remove_repeated_points(shapely.force_2d(shape)).simplify(0)
