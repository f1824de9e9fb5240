"""Equal discs in the unit circle or square."""

from interplay.engines.geometry.packing.api import (
    PackingResult,
    analyze_packing,
    iter_pack_circles,
    pack_circles,
)
from interplay.engines.geometry.packing.contacts import Packing
from interplay.engines.geometry.packing.threshold import ThresholdSearch

__all__ = [
    "Packing",
    "PackingResult",
    "ThresholdSearch",
    "analyze_packing",
    "iter_pack_circles",
    "pack_circles",
]
