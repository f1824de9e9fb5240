# ruff: noqa: TID251, TID252 (lazy_loader reads relative imports only)
from .folds import LabeledKFold
from .lecture.margin import MarginSVM
from .lecture.twins import NewtonTwinSVM, ProximalSVM, TwinSVM
from .s3vm.lagrangean import LagrangeanS3VM
from .s3vm.rivals import QNS3VM, BranchAndBoundS3VM, S3VMLight
from .s3vm.snapshots import S3VMSnapshot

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
