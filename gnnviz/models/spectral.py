"""Spectral CNN (Bruna 2014): H' = U g Uᵀ H W + b, with U the lowest eigenvectors of the normalised Laplacian.

The diagonal g has a free gain for each eigenvector, or is a cubic spline in λ. It starts at 1.
"""

from __future__ import annotations

import numpy as np
import torch
from scipy.interpolate import BSpline
from torch import Tensor, nn

from gnnviz.models.layer import Layer, Readings, glorot, zeros
from gnnviz.models.messages import AtNode, Step, weighted
from gnnviz.models.ops.eigenbasis import lowest_eigenpairs
from gnnviz.models.ops.sparse import States
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes.models.spectral import SpectralSettings

SPLINE_POINTS = 8


class SpectralLayer(Layer[SpectralSettings]):
    def __init__(self, settings: SpectralSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.weight, self.bias = glorot(in_width, width), zeros(width)
        self.gains = nn.Parameter(torch.ones(SPLINE_POINTS if settings.gains == "smooth" else settings.basis))

    def basis(self, graph: Structure) -> tuple[Tensor, Tensor, Tensor]:
        """The eigenvalues (k,), the eigenvectors (nodes, k), and the splines at each eigenvalue (k, points)."""

        def solve() -> tuple[Tensor, Tensor, Tensor]:
            found = lowest_eigenpairs(graph.adjacency, self.settings.basis)
            values = found.eigenvalues
            knots = np.r_[0, 0, 0, np.linspace(0, 1, SPLINE_POINTS - 2), 1, 1, 1]
            splines = BSpline.design_matrix(values / (values.max() or 1), knots, 3).toarray()
            return graph.tensor(values), graph.tensor(found.eigenvectors).contiguous(), graph.tensor(splines)

        return graph.cached(("basis", self.settings.basis), solve)

    def filter(self, graph: Structure) -> Tensor:
        """The gain g of each eigenvector, as (k,)."""
        values, _, splines = self.basis(graph)
        return splines @ self.gains if self.settings.gains == "smooth" else self.gains[: len(values)]

    def forward(self, x: States, graph: Structure) -> Tensor:
        u = self.basis(graph)[1]
        if isinstance(x, Tensor) and x.shape[1] < self.out_width:
            coefficients = (u.T @ x) @ self.weight  # (k, width)
        else:
            coefficients = u.T @ (x @ self.weight)
        return u @ (self.filter(graph)[:, None] * coefficients) + self.bias

    def readings(self, x: States, graph: Structure) -> Readings:
        graph = graph.whole
        values = graph.cached(("eigenvalues", self.settings.basis), lambda: self.basis(graph)[0].cpu().numpy())
        # Free gains are the parameter itself, which the next step would overwrite.
        return {"fixed_eigenvalues": values, "gains": self.filter(graph).clone()}

    def messages(self, x: States, graph: Structure) -> AtNode:
        z, u, gains = x @ self.weight, self.basis(graph)[1], self.filter(graph)
        everyone, steps = torch.arange(len(z)), [Step("bias", self.bias)]
        return lambda v: weighted("(U g Uᵀ)[v, u] · h W", everyone, u @ (gains * u[v]), z, steps)

    def script_data(self, graph: Structure) -> Readings:
        _, eigenvectors, splines = self.basis(graph)
        return {"eigenvectors": eigenvectors, **({"splines": splines} if self.settings.gains == "smooth" else {})}
