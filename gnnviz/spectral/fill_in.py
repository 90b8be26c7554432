"""Whether a sparse matrix can be factorised cheaply, found without trying.

The LU factors of a path, a tree or a grid stay sparse. Those of a random graph fill in until they are dense.
"""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

# The most rows that may be left to factorise densely, and the most entries that the factors may hold before then.
DENSE_CORE = 3000
FACTOR_ENTRIES = 15_000_000


def factorises_cheaply(matrix: sp.csr_array) -> bool:
    """Rehearse a minimum-degree elimination on the pattern alone, many nodes at a time, and see if it stays sparse."""
    pattern = sp.csr_array(matrix.astype(bool) + sp.eye_array(matrix.shape[0], dtype=bool))
    allowed, entries = 4 * pattern.nnz + 500_000, 0
    generator = np.random.default_rng(0)
    while pattern.shape[0] > DENSE_CORE:
        degree = np.diff(pattern.indptr)
        rank = degree + generator.random(len(degree))
        # A node goes if its degree is low and it is the lowest among its neighbours, so no two neighbours go together.
        lowest_near = np.minimum.reduceat(rank[pattern.indices], pattern.indptr[:-1])
        gone = (rank == lowest_near) & (degree <= np.quantile(degree, 0.3))
        entries += int(degree[gone].sum())
        if pattern.nnz > allowed or entries > FACTOR_ENTRIES or (degree[gone] ** 2.0).sum() > 4 * allowed:
            return False
        rest = pattern[~gone]
        links = rest[:, gone]
        pattern = sp.csr_array(rest[:, ~gone] + links @ links.T)
    return True
