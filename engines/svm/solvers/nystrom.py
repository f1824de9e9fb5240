"""Explicit coordinates for a kernel's feature space, so that a linear method serves every kernel."""

from dataclasses import dataclass

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.svm.solvers.kernels import Expansion, Kernel, Rows


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """The Nyström map φ(x) = k(x, landmarks) · whitening, or without landmarks φ(x) = x."""

    kernel: Kernel
    landmarks: Rows | None = None
    whitening: Floats | None = None
    """Any W for which WᵀKW is the identity, where K is the landmarks' Gram matrix."""

    def __call__(self, rows: Rows) -> Rows:
        return rows if self.whitening is None else self.kernel(rows, self.landmarks) @ self.whitening

    def planes(self, w: Floats, bias: Floats) -> Expansion:
        """The functions w·φ(x) + b, from a column of w for each."""
        if self.whitening is None:
            return Expansion(self.kernel, w.T, np.eye(len(bias)), bias)
        return Expansion(self.kernel, self.landmarks, self.whitening @ w, bias)
