"""GIN (Xu 2019): h'_v = MLP((1 + ε) h_v + Σ_u h_u), with a learned ε and an MLP of one hidden layer."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from gnnviz.models.layer import Layer, glorot, zeros
from gnnviz.models.ops.sparse import SparseMatrix, States
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes.models import Gin


class GinLayer(Layer):
    def __init__(self, settings: Gin, in_width: int, width: int, last: bool) -> None:
        super().__init__()
        self.out_width = width
        self.epsilon = zeros(1)
        self.inner_weight, self.inner_bias = glorot(in_width, settings.width), zeros(settings.width)
        self.weight, self.bias = glorot(settings.width, width), zeros(width)

    def operator(self, graph: Structure) -> SparseMatrix:
        return graph.operator("adjacency", lambda adjacency: adjacency)

    def forward(self, x: States, graph: Structure) -> Tensor:
        def summed(h: Tensor) -> Tensor:
            own = h if len(h) == graph.num_targets else h[: graph.num_targets]
            return (1 + self.epsilon) * own + self.operator(graph) @ h

        # The MLP's first product commutes with the sum, so the sum is taken over the narrower signal.
        if isinstance(x, Tensor) and x.shape[1] < self.inner_weight.shape[1]:
            inner = summed(x) @ self.inner_weight
        else:
            inner = summed(x @ self.inner_weight)
        return torch.addmm(self.bias, torch.relu(inner + self.inner_bias), self.weight)

    def readings(self, x: States, graph: Structure) -> dict[str, Any]:
        return graph.coefficients(self.operator(graph))
