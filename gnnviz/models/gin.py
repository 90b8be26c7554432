"""GIN (Xu 2019): h'_v = MLP((1 + ε) h_v + Σ_u h_u), with a learned ε and an MLP of one hidden layer."""

from __future__ import annotations

import torch
from torch import Tensor

from gnnviz.models.layer import Layer, Readings, glorot, zeros
from gnnviz.models.messages import AtNode, NodeMessages, Step, row, weighted
from gnnviz.models.ops.sparse import SparseMatrix, States
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes.models.gin import GinSettings


class GinLayer(Layer[GinSettings]):
    def __init__(self, settings: GinSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.epsilon = zeros(1)
        self.inner_weight, self.inner_bias = glorot(in_width, settings.width), zeros(settings.width)
        self.weight, self.bias = glorot(settings.width, width), zeros(width)

    def operator(self, graph: Structure) -> SparseMatrix:
        return graph.operator()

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

    def readings(self, x: States, graph: Structure) -> Readings:
        return graph.coefficients(self.operator(graph))

    def messages(self, x: States, graph: Structure) -> AtNode:
        z = x @ self.inner_weight

        def at(v: int) -> NodeMessages:
            (sources, weights), own = row(self.operator(graph), v), (1 + self.epsilon) * z[v]
            hidden = torch.relu(weights @ z[sources] + own + self.inner_bias)
            steps = [
                Step("own term (1 + ε) h W₁", own, "own"),
                Step("inner bias", self.inner_bias),
                Step("ReLU", hidden, "result"),
                Step("times W₂", hidden @ self.weight, "result"),
                Step("bias", self.bias),
            ]
            return weighted("h W₁", sources, weights, z, steps)

        return at
