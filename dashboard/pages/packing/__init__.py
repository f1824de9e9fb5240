"""The packing page."""

from interplay.dashboard.pages.packing.app import PackingApp

__all__ = ["PackingApp"]
