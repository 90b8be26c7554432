"""GCN (Kipf and Welling 2017): H' = P H W + b, where P is one of four propagation matrices."""

from __future__ import annotations

import numpy as np
from torch import Tensor

from gnnviz.models.layer import Layer, Readings, glorot, zeros
from gnnviz.models.messages import AtNode, NodeMessages, Step, row, weighted
from gnnviz.models.ops.dense import first_rows, propagate
from gnnviz.models.ops.sparse import SparseMatrix, States
from gnnviz.models.ops.structure import Structure
from gnnviz.models.polynomial import polynomial_readings
from gnnviz.recipes.models.gcn import GcnSettings


class GcnLayer(Layer[GcnSettings]):
    def __init__(self, settings: GcnSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.weight = glorot(in_width, width)
        self.own_weight = glorot(in_width, width) if settings.self_term == "learned" else None
        self.residual = settings.self_term == "residual" and in_width == width
        self.bias = zeros(width)

    def operator(self, graph: Structure) -> SparseMatrix:
        """P, the propagation matrix."""
        return graph.propagation(self.settings.propagation, self.settings.self_loops)

    def forward(self, x: States, graph: Structure) -> Tensor:
        out = propagate(self.operator(graph), x, self.weight).add_(self.bias)
        if self.own_weight is not None:
            return out + first_rows(x, self.own_weight, len(out))
        return out + x.to_dense()[: len(out)] if self.residual else out

    def as_product(self, graph: Structure) -> tuple[SparseMatrix, Tensor, Tensor] | None:
        plain = type(self) is GcnLayer and self.own_weight is None and not self.residual  # a subclass may do more
        return (self.operator(graph), self.weight, self.bias) if plain else None

    def readings(self, x: States, graph: Structure) -> Readings:
        # I − P is a Laplacian when P is normalised, which puts the low frequencies on the left as everywhere else.
        normalised = self.settings.propagation in ("symmetric", "mean")
        axis = ("eigenvalue λ of I − P", 1, -1) if normalised else ("eigenvalue μ of P", 0, 1)
        return (
            graph.coefficients(self.operator(graph))
            | polynomial_readings(graph, self.operator(graph), *axis, listed=True)
            | {"fixed_residual": np.array(self.residual)}
        )

    def messages(self, x: States, graph: Structure) -> AtNode:
        z, own = x @ self.weight, {}
        if self.own_weight is not None:
            own = {"own term h B": x @ self.own_weight}
        elif self.residual:
            own = {"residual h": x.to_dense()}

        def at(v: int) -> NodeMessages:
            steps = [*(Step(label, h[v], "own") for label, h in own.items()), Step("bias", self.bias)]
            return weighted("P[v, u] · h W", *row(self.operator(graph), v), z, steps)

        return at
