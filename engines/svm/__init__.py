"""Support vector machines: semi-supervised, twin and proximal."""

from interplay.engines.svm.lagrangean import LagrangeanS3VM
from interplay.engines.svm.snapshots import S3VMSnapshot
from interplay.engines.svm.targets import LabeledKFold

__all__ = ["LabeledKFold", "LagrangeanS3VM", "S3VMSnapshot"]
