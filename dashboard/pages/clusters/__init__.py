"""The page of atomic clusters."""

from interplay.dashboard.pages.clusters.app import ClusterApp

__all__ = ["ClusterApp"]
