"""GIN (Xu 2019): h'_v = MLP((1 + ε) h_v + Σ_u h_u), with a learned ε and an MLP of one hidden layer.

With features e on the edges, each message is ReLU(h_u + E e_uv + c) instead (Hu 2020).
"""

from __future__ import annotations

import torch
from torch import Tensor

from gnnviz.models.layer import Layer, Readings, glorot, zeros
from gnnviz.models.messages import AtNode, NodeMessages, Step, into, row
from gnnviz.models.ops.sparse import SparseMatrix, States, take_rows
from gnnviz.models.ops.structure import Structure
from gnnviz.models.wrapping import Dense
from gnnviz.recipes.models.gin import GinSettings


class GinLayer(Layer[GinSettings]):
    def __init__(self, settings: GinSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.epsilon = zeros(1)
        self.inner_weight, self.inner_bias = glorot(in_width, settings.width), zeros(settings.width)
        self.weight, self.bias = glorot(settings.width, width), zeros(width)

    def take_edge_features(self, names: tuple[str, ...]) -> None:
        self.edge_names, self.edge = names, Dense(len(names), len(self.inner_weight))

    def operator(self, graph: Structure) -> SparseMatrix:
        return graph.operator()

    def forward(self, x: States, graph: Structure) -> Tensor:
        def summed(h: Tensor) -> Tensor:
            own = h if len(h) == graph.num_targets else h[: graph.num_targets]
            return (1 + self.epsilon) * own + self.operator(graph) @ h

        # The MLP's first product commutes with the sum, so the sum is taken over the narrower signal.
        if self.edge_names:
            h, edges = x.to_dense(), graph.edges
            sent = self.edge(graph.edge_features(self.edge_names, edges.pattern)).add_(edges.at_source(h)).relu_()
            heard = SparseMatrix(edges.into_target, self.operator(graph).values) @ sent
            inner = ((1 + self.epsilon) * edges.of_targets(h) + heard) @ self.inner_weight
        elif isinstance(x, Tensor) and x.shape[1] < self.inner_weight.shape[1]:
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
            sent, formula = z[sources], "h W₁"
            if self.edge_names:
                features = graph.edge_features(self.edge_names, graph.edges.pattern)[into(graph.edges, v)[1]]
                sent = torch.relu(take_rows(x, sources).to_dense() + self.edge(features)) @ self.inner_weight
                formula = "ReLU(h + e E) W₁"
            hidden = torch.relu(weights @ sent + own + self.inner_bias)
            steps = [
                Step("own term (1 + ε) h W₁", own, "own"),
                Step("inner bias", self.inner_bias),
                Step("ReLU", hidden, "result"),
                Step("times W₂", hidden @ self.weight, "result"),
                Step("bias", self.bias),
            ]
            return NodeMessages(formula, sources, weights, weights[:, None] * sent, steps)

        return at
