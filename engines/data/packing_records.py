"""Which published table, if any, speaks of a packing."""

from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from interplay.engines.data.records import Record, packing_record


def record_of(packing: Any) -> Record | None:
    """The largest known radius for these discs and this container, in the packing's own unit."""
    container, n = packing.container, len(packing.radii)
    shape, size = _shape_name(container), container.size
    if np.ptp(packing.radii):
        is_series = np.allclose(np.sort(packing.radii) * n / packing.radius, np.arange(1, n + 1), 1e-12, 0)
        shape = "circle_unequal" if is_series and shape == "circle" else None
    record = None if packing.gap or packing.margin or not shape else packing_record(n, shape)
    if record and shape == "rectangle":
        size /= 2
    return record and replace(record, value=size * record.value, tolerance=size * record.tolerance)


def _shape_name(container: Any) -> str | None:
    if container.name != "outline":
        return container.name
    low, high = container.bounds
    box, middle = container.shape.envelope, (low + high) / 2
    corners = shapely.get_coordinates(box)[:4]
    candidates = [("square", 1.0, box), ("rectangle", 0.5, box)]
    candidates += [("l_shape", 1.0, box - shapely.box(*middle, *corner)) for corner in corners]
    for name, aspect, shape in candidates:
        misfit = (shape ^ container.shape).area / box.area
        if misfit + abs(min(high - low) / container.size - aspect) < 1e-13:
            return name
    return None
