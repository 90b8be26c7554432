"""ChebNet (Defferrard 2016): H' = Σ_{k=0..K} T_k(L̃) H W_k + b, with L̃ = 2L/λmax − I and L the normalised Laplacian."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gnnviz.models.layer import Layer, Readings, glorot, zeros
from gnnviz.models.messages import AtNode, NodeMessages, Step
from gnnviz.models.ops.dense import linear, linear_by_each
from gnnviz.models.ops.sparse import SparseMatrix, States
from gnnviz.models.ops.structure import Structure
from gnnviz.models.polynomial import polynomial_readings
from gnnviz.recipes.models.cheb import ChebSettings
from gnnviz.spectral import laplacian, largest_eigenvalue


class ChebLayer(Layer[ChebSettings]):
    def __init__(self, settings: ChebSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.weight = glorot(settings.order + 1, in_width, width)
        self.bias, self.first = zeros(width), index == 0

    def lambda_max(self, graph: Structure) -> float:
        """The largest eigenvalue of the whole graph's L, or its bound."""
        if self.settings.lambda_max == "2":
            return 2.0
        whole = graph.whole
        # With no edges every eigenvalue is 0, and any scale will do.
        return whole.cached("lambda max", lambda: largest_eigenvalue(laplacian(whole.adjacency)) or 2.0)

    def operator(self, graph: Structure) -> SparseMatrix:
        """L̃, whose eigenvalues lie between −1 and 1."""
        top = self.lambda_max(graph)
        return graph.filter_operator(
            ("chebyshev", top), lambda a: sp.csr_array(2 / top * laplacian(a) - sp.eye_array(a.shape[0]))
        )

    def forward(self, x: States, graph: Structure) -> Tensor:
        scaled, order = self.operator(graph), self.settings.order
        if isinstance(x, Tensor) and x.shape[1] < self.out_width:
            # The input is the narrower signal, so T_k(L̃) x is built by its own recurrence.
            terms = scaled.kept(_terms, x, order) if self.first else _terms(scaled, x, order)
            return linear(terms, self.weight.flatten(0, 1), self.bias)
        # Clenshaw's recurrence b_k = x W_k + 2 L̃ b_{k+1} − b_{k+2} gives the same sum while moving only the output.
        *lower, b1 = linear_by_each(x, self.weight)
        b2 = None
        for k in reversed(range(order)):
            b0 = torch.add(lower[k], scaled @ b1, alpha=2 if k else 1)
            b1, b2 = b0 if b2 is None else b0 - b2, b1
        return b1 + self.bias

    def readings(self, x: States, graph: Structure) -> Readings:
        half = self.lambda_max(graph) / 2
        return polynomial_readings(graph, self.operator(graph.whole), "eigenvalue λ of L", half, half)

    def messages(self, x: States, graph: Structure) -> AtNode:
        z, scaled = torch.stack([x @ weight for weight in self.weight], dim=1), self.operator(graph)

        def at(v: int) -> NodeMessages:
            # L̃ is symmetric, so row v of T_k(L̃) is T_k(L̃) applied to an impulse at v.
            rows = _terms(scaled, (torch.arange(len(z)) == v).float()[:, None], self.settings.order)
            sources = rows.any(1).nonzero()[:, 0]
            messages = (rows[sources, :, None] * z[sources]).sum(1)
            return NodeMessages("Σₖ Tₖ[v, u] · h Wₖ", sources, None, messages, [Step("bias", self.bias)])

        return at

    def script_data(self, graph: Structure) -> Readings:
        computed = self.settings.lambda_max == "computed"
        return {"lambda_max": np.array(self.lambda_max(graph), dtype=np.float32)} if computed else {}


def _terms(scaled: SparseMatrix, x: Tensor, order: int) -> Tensor:
    """T_0(L̃) x to T_order(L̃) x, side by side."""
    terms = [x]
    for k in range(order):
        terms.append(2 * (scaled @ terms[-1]) - terms[-2] if k else scaled @ x)
    return torch.cat(terms, dim=1)
