"""LightGCN (He 2020): the mean of Pᵏ H W over k = 0..K, where P = D^-1/2 A D^-1/2 has no loops.

On one-hot ids, H W is the paper's table of learned vectors E.
"""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gnnviz.models.layer import Layer, Readings, glorot
from gnnviz.models.messages import AtNode, NodeMessages, weighted
from gnnviz.models.ops.sparse import SparseMatrix, States
from gnnviz.models.ops.structure import Structure
from gnnviz.models.polynomial import blended_row, polynomial_readings
from gnnviz.recipes.models.lightgcn import LightGcnSettings
from gnnviz.spectral import propagation


class LightGcnLayer(Layer[LightGcnSettings]):
    def __init__(self, settings: LightGcnSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.weight, self.blend = glorot(in_width, width), np.full(settings.hops + 1, 1 / (settings.hops + 1), "f4")

    def operator(self, graph: Structure) -> SparseMatrix:
        return graph.filter_operator("lightgcn", lambda a: sp.csr_array(propagation(a, "symmetric", self_loops=False)))

    def forward(self, x: States, graph: Structure) -> Tensor:
        total = own = x @ self.weight
        operator = self.operator(graph)
        for _ in range(self.settings.hops):
            total = own + operator @ total
        return total / len(self.blend)

    def readings(self, x: States, graph: Structure) -> Readings:
        described = polynomial_readings(graph, self.operator(graph.whole), "eigenvalue λ of I − P", 1, -1)
        return described | {"blend": self.blend}

    def messages(self, x: States, graph: Structure) -> AtNode:
        z, blend = x @ self.weight, torch.from_numpy(self.blend)

        def at(v: int) -> NodeMessages:
            return weighted("meanₖ Pᵏ[v, u] · h W", *blended_row(self.operator(graph), blend, v), z, [])

        return at
