"""The page of the SVM lecture."""

from interplay.dashboard.pages.svm.app import SVMApp

__all__ = ["SVMApp"]
