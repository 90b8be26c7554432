"""Some nodes' messages, cut out of a whole graph for a mini-batch or a snapshot."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from gnnviz.models.structure import Structure
from gnnviz.spectral import PropagationKind, degrees
from gnnviz.spectral.operators import DEGREE_POWERS, inverse_power


class Block(Structure):
    """Source ``i`` is the whole graph's node ``nodes[i]``, and the targets are the first of the sources.

    Degrees and positions are the whole graph's, so a block that has all of a node's messages computes it exactly.
    """

    def __init__(self, adjacency: sp.csr_array, whole: Structure, nodes: np.ndarray) -> None:
        super().__init__(adjacency, whole.device)
        self._whole, self._nodes = whole, nodes[: adjacency.shape[1]].astype(np.int32)

    @property
    def whole(self) -> Structure:
        return self._whole

    def in_whole(self, rows: np.ndarray) -> np.ndarray:
        return self._nodes[rows]

    def propagation(self, kind: PropagationKind, self_loops: bool) -> sp.csr_array:
        def factors(power: float) -> np.ndarray:
            whole = self.whole
            key = ("degree power", power, self_loops)
            return whole.cached(key, lambda: inverse_power(degrees(whole.adjacency) + self_loops, power))

        (targets, sources), matrix = self.adjacency.shape, self.adjacency
        if self_loops:
            matrix = sp.csr_array(matrix + sp.eye_array(targets, sources, format="csr"))
        left, right = DEGREE_POWERS[kind]
        values = matrix.data * np.repeat(factors(left)[self._nodes[:targets]], np.diff(matrix.indptr))
        values *= factors(right)[self._nodes][matrix.indices]
        return sp.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
