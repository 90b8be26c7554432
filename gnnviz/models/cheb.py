"""ChebNet (Defferrard 2016): H' = Σ_{k=0..K} T_k(L̃) H W_k + b, with L̃ = 2L/λmax − I and L the normalised Laplacian."""

from __future__ import annotations

from typing import Any

import scipy.sparse as sp
import torch
from torch import Tensor

from gnnviz.models.layer import Layer, glorot, zeros
from gnnviz.models.ops.sparse import SparseMatrix, States
from gnnviz.models.ops.structure import Structure
from gnnviz.models.polynomial import polynomial_readings
from gnnviz.recipes.models import Cheb
from gnnviz.spectral import laplacian, largest_eigenvalue


class ChebLayer(Layer):
    def __init__(self, settings: Cheb, in_width: int, width: int, last: bool) -> None:
        super().__init__()
        self.settings, self.out_width = settings, width
        self.weight = glorot(settings.order + 1, in_width, width)
        self.bias = zeros(width)

    def lambda_max(self, graph: Structure) -> float:
        if self.settings.lambda_max == "2":
            return 2.0
        whole = graph.whole
        # With no edges every eigenvalue is 0, and any scale will do.
        return whole.cached("lambda max", lambda: largest_eigenvalue(laplacian(whole.adjacency)) or 2.0)

    def operator(self, graph: Structure) -> SparseMatrix:
        top = self.lambda_max(graph)
        return graph.filter_operator(
            ("chebyshev", top), lambda a: sp.csr_array(2 / top * laplacian(a) - sp.eye_array(a.shape[0]))
        )

    def forward(self, x: States, graph: Structure) -> Tensor:
        scaled, order = self.operator(graph), self.settings.order
        if isinstance(x, Tensor) and x.shape[1] < self.out_width:
            # The input is the narrower signal, so T_k(L̃) x is built by its own recurrence.
            terms = [x, scaled @ x][: order + 1]
            while len(terms) <= order:
                terms.append(2 * (scaled @ terms[-1]) - terms[-2])
            return torch.cat(terms, dim=1) @ self.weight.flatten(0, 1) + self.bias
        # Clenshaw's recurrence b_k = x W_k + 2 L̃ b_{k+1} − b_{k+2} gives the same sum while moving only the output.
        *lower, b1 = (x @ weight for weight in self.weight)
        b2 = None
        for k in reversed(range(order)):
            b0 = torch.add(lower[k], scaled @ b1, alpha=2 if k else 1)
            b1, b2 = b0 if b2 is None else b0 - b2, b1
        return b1 + self.bias

    def readings(self, x: States, graph: Structure) -> dict[str, Any]:
        half = self.lambda_max(graph) / 2
        return polynomial_readings(graph, self.operator(graph.whole), "eigenvalue λ of L", half, half)
