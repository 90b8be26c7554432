"""MoNet (Monti 2017): h'_v = Σ_j Σ_u w_j(u_vu) h_u G_j + b, over v's neighbours and v itself.

w_j is a Gaussian with a learned mean and diagonal covariance, over pseudo-coordinates passed through tanh(A u + c).
"""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gnnviz.models.layer import Layer, glorot, zeros
from gnnviz.models.sparse import States
from gnnviz.models.structure import Structure
from gnnviz.recipes.models import Monet


class MonetLayer(Layer):
    def __init__(self, settings: Monet, in_width: int, width: int, last: bool) -> None:
        super().__init__()
        self.settings, self.out_width = settings, width
        self.weight = glorot(in_width, settings.kernels * width)
        self.bias = zeros(width)
        self.warp, self.warp_bias = nn.Parameter(torch.eye(2)), zeros(2)
        self.means = nn.Parameter(torch.empty(settings.kernels, 2).uniform_(-0.5, 0.5))
        self.inverse_widths = nn.Parameter(torch.ones(settings.kernels, 2))

    def coordinates(self, graph: Structure) -> Tensor:
        """u, as (edges, 2). Offsets between positions are in units of the mean edge length."""

        def build() -> Tensor:
            source, target = graph.looped.index
            if self.settings.coordinates == "degrees":
                return graph.tensor(graph.looped.degrees[np.c_[target, source]] ** -0.5)
            assert graph.positions is not None
            offsets = graph.positions[source] - graph.positions[target]
            lengths = np.linalg.norm(offsets, axis=1)
            return graph.tensor(offsets / (lengths[lengths > 0].mean() if lengths.any() else 1))

        return graph.cached(("coordinates", self.settings.coordinates), build)

    def warped(self, graph: Structure) -> Tensor:
        return torch.tanh(torch.addmm(self.warp_bias, self.coordinates(graph), self.warp))

    def kernel_weights(self, graph: Structure) -> Tensor:
        """w_j(u), scaled, as (edges, kernels)."""
        u, precision, edges = self.warped(graph), self.inverse_widths.square(), graph.looped
        # −½ Σ p (u − μ)², multiplied out so that nothing of size edges × kernels × 2 is built.
        factors = torch.cat([-0.5 * precision, precision * self.means], dim=1)
        exponent = torch.addmm(
            -0.5 * (precision * self.means.square()).sum(1), torch.cat([u.square(), u], 1), factors.T
        )
        if self.settings.kernel_scaling == "softmax":
            return edges.softmax(exponent)
        return exponent.exp() * graph.cached(
            "1 / degree", lambda: graph.tensor(1 / edges.degrees[edges.index[1], None])
        )

    def forward(self, x: States, graph: Structure) -> Tensor:
        z = (x @ self.weight).view(-1, self.settings.kernels, self.out_width)
        return graph.looped.mix(self.kernel_weights(graph), z).sum(0) + self.bias

    def readings(self, x: States, graph: Structure) -> dict[str, Any]:
        return {
            "fixed_edges": graph.looped.index,
            "kernels": self.kernel_weights(graph),
            "fixed_coordinates": self.coordinates(graph),
            "warp": torch.cat([self.warp, self.warp_bias[None]]),  # (3, 2): A above c
            "gaussians": torch.stack([self.means, self.inverse_widths]),  # (2, kernels, 2)
        }
