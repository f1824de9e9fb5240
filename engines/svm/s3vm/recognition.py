"""Which of some rows an estimator was trained on. It keeps a number for each row, and not the table."""

import numpy as np
import pandas as pd
from scipy import sparse

from interplay.engines.core.arrays import Ints
from interplay.engines.svm.solvers.kernels import Rows, blocks_of


def row_keys(X: Rows) -> Ints:
    """A hash of each row, which is the same whether the table is dense or sparse."""
    factors = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64)
    if sparse.issparse(X):
        return sparse.csr_array((_bits(X.data), X.indices, X.indptr), X.shape) @ factors
    return np.concatenate([np.einsum("ij,j->i", _bits(X[block]), factors) for block in blocks_of(X)])


def _bits(values: Rows) -> Ints:
    """The high half is folded in, since round numbers end in zeros, and products would lose the rest."""
    bits = np.asarray(values, dtype=float).view(np.uint64)
    return bits ^ (bits >> 32)


def find_rows(keys: Ints, known: Ints) -> Ints:
    """Each key's position among the known ones, or −1. Equal rows are matched in their order."""
    if np.array_equal(keys, known):
        return np.arange(len(keys))
    wanted, held = (
        pd.MultiIndex.from_arrays([each, pd.Series(each).groupby(each).cumcount()]) for each in (keys, known)
    )
    return held.get_indexer(wanted)
