"""The S³VM page."""

from interplay.dashboard.pages.s3vm.app import S3VMApp

__all__ = ["S3VMApp"]
