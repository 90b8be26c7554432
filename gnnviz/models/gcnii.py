"""GCNII (Chen 2020): H' = ((1 − α) P H + α H⁰)((1 − β) I + β W), where P is GCN's matrix and H⁰ the input layer's output."""

from __future__ import annotations

import torch
from torch import Tensor

from gnnviz.models.layer import Layer, Readings, glorot
from gnnviz.models.messages import AtNode, NodeMessages, Step, row, weighted
from gnnviz.models.ops.sparse import SparseMatrix, States
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes.models.gcnii import GcniiSettings


class GcniiLayer(Layer[GcniiSettings]):
    reads_first = True

    def __init__(self, settings: GcniiSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.weight, self.beta = glorot(width, width), settings.beta(index)

    def operator(self, graph: Structure) -> SparseMatrix:
        return graph.propagation("symmetric", True)

    def forward(self, x: States, graph: Structure, *first: Tensor) -> Tensor:
        own = first[0] if len(first[0]) == graph.num_targets else first[0][: graph.num_targets]
        mixed = torch.lerp(self.operator(graph) @ x.to_dense(), own, self.settings.alpha)
        return torch.addmm(mixed, mixed, self.weight, beta=1 - self.beta, alpha=self.beta)

    def readings(self, x: States, graph: Structure) -> Readings:
        return graph.coefficients(self.operator(graph))

    def messages(self, x: States, graph: Structure, *first: Tensor) -> AtNode:
        h, alpha = x.to_dense(), self.settings.alpha
        mapping = (1 - self.beta) * torch.eye(len(self.weight)) + self.beta * self.weight

        def at(v: int) -> NodeMessages:
            (sources, weights), own = row(self.operator(graph), v), alpha * first[0][v]
            mixed = (1 - alpha) * weights @ h[sources] + own
            steps = [Step("first state α h⁰", own), Step("times (1 − β) I + β W", mixed @ mapping, "result")]
            return weighted("(1 − α) P[v, u] · h", sources, (1 - alpha) * weights, h, steps)

        return at
