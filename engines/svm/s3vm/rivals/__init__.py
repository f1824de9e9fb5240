"""The other S³VMs that the thesis spells out: label switching, quasi-Newton, and branch and bound."""

from interplay.engines.svm.s3vm.rivals.branch_and_bound import BranchAndBoundS3VM
from interplay.engines.svm.s3vm.rivals.light import S3VMLight
from interplay.engines.svm.s3vm.rivals.quasi_newton import QNS3VM

__all__ = ["QNS3VM", "BranchAndBoundS3VM", "S3VMLight"]
