"""The ranking page."""

from interplay.dashboard.pages.ranking.app import RankingApp

__all__ = ["RankingApp"]
