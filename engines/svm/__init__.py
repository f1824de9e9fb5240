"""Support vector machines: semi-supervised, twin and proximal."""

from interplay.engines.svm.lagrangean import LagrangeanS3VM
from interplay.engines.svm.lecture.margin import MarginSVM
from interplay.engines.svm.lecture.twins import NewtonTwinSVM, ProximalSVM, TwinSVM
from interplay.engines.svm.rivals import QNS3VM, BranchAndBoundS3VM, S3VMLight
from interplay.engines.svm.snapshots import S3VMSnapshot
from interplay.engines.svm.targets import LabeledKFold

__all__ = [
    "QNS3VM",
    "BranchAndBoundS3VM",
    "LabeledKFold",
    "LagrangeanS3VM",
    "MarginSVM",
    "NewtonTwinSVM",
    "ProximalSVM",
    "S3VMLight",
    "S3VMSnapshot",
    "TwinSVM",
]
