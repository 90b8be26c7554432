"""GPR-GNN (Chien 2021): Σ_{k=0..K} γ_k Pᵏ MLP(X), where P is GCN's matrix. With γ fixed it is APPNP (Gasteiger 2019).

The layers are the MLP's, and the last of them blends. In a modern network, every layer does.
"""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from gnnviz.models.layer import Layer, Readings, glorot, zeros
from gnnviz.models.messages import AtNode, NodeMessages, weighted
from gnnviz.models.ops.sparse import SparseMatrix, States
from gnnviz.models.ops.structure import Structure
from gnnviz.models.polynomial import blended_row, polynomial_readings
from gnnviz.recipes.models.gpr import GprSettings
from gnnviz.spectral import propagation


class GprLayer(Layer[GprSettings]):
    undecayed = ("gamma",)

    def __init__(self, settings: GprSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.weight, self.bias = glorot(in_width, width), zeros(width)
        blends = self.last or settings.modern
        gamma = torch.tensor(settings.first_blend() if blends else [1.0])
        self.gamma = nn.Parameter(gamma) if blends and settings.blend == "learned" else nn.Buffer(gamma)

    def operator(self, graph: Structure) -> SparseMatrix:
        return graph.filter_operator("gpr", lambda a: sp.csr_array(propagation(a, "symmetric", self_loops=True)))

    def forward(self, x: States, graph: Structure) -> Tensor:
        powers = [x @ self.weight + self.bias]
        if len(self.gamma) == 1:
            return powers[0]
        operator = self.operator(graph)
        while len(powers) < len(self.gamma):
            powers.append(operator @ powers[-1])
        return torch.tensordot(self.gamma, torch.stack(powers), 1)

    def readings(self, x: States, graph: Structure) -> Readings:
        described = polynomial_readings(graph, self.operator(graph.whole), "eigenvalue λ of I − P", 1, -1)
        return described | {"blend": np.array(self.gamma.tolist(), dtype=np.float32)}

    def messages(self, x: States, graph: Structure) -> AtNode:
        z, operator = x @ self.weight + self.bias, self.operator(graph)

        def at(v: int) -> NodeMessages:
            formula = "h W + b" if len(self.gamma) == 1 else "Σₖ γₖ Pᵏ[v, u] · (h W + b)"
            return weighted(formula, *blended_row(operator, self.gamma, v), z, [])

        return at
