"""MoNet (Monti 2017): h'_v = Σ_j Σ_u w_j(u_vu) h_u G_j + b, over v's neighbours and v itself.

w_j is a Gaussian with a learned mean and diagonal covariance, over pseudo-coordinates passed through tanh(A u + c).
"""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn

from gnnviz.models.layer import Layer, Readings, glorot, zeros
from gnnviz.models.messages import AtNode, NodeMessages, Step, into
from gnnviz.models.ops.dense import linear
from gnnviz.models.ops.edges import Edges
from gnnviz.models.ops.sparse import States
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes.models.monet import MonetSettings


class MonetLayer(Layer[MonetSettings]):
    def __init__(self, settings: MonetSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.weight = glorot(in_width, settings.kernels * width)
        self.bias = zeros(width)
        self.warp, self.warp_bias = nn.Parameter(torch.eye(2)), zeros(2)
        self.means = nn.Parameter(torch.empty(settings.kernels, 2).uniform_(-0.5, 0.5))
        self.inverse_widths = nn.Parameter(torch.ones(settings.kernels, 2))

    def coordinates(self, graph: Structure, edges: Edges) -> Tensor:
        """u, as (edges, 2). Offsets between positions are in units of the whole graph's mean edge length."""

        def build() -> Tensor:
            whole, source, target = (
                graph.whole,
                graph.in_whole(edges.source),
                graph.in_whole(edges.target + edges.first),
            )
            if self.settings.coordinates == "degrees":
                roots = whole.cached("degree^-½", lambda: whole.tensor(_degree_roots(whole)))
                return torch.stack([roots[target], roots[source]], dim=1)
            coarse, fine = whole.cached("positions", lambda: _positions(whole))
            return (coarse[source] - coarse[target]) + (fine[source] - fine[target])

        return graph.cached(("coordinates", self.settings.coordinates, edges.first, edges.num_targets), build)

    def kernel_weights(self, graph: Structure, edges: Edges) -> Tensor:
        """w_j(u), scaled, as (edges, kernels)."""
        # Edges run along the rows, since products that are only a few columns wide are slow.
        u = torch.tanh(torch.addmm(self.warp_bias[:, None], self.warp.T, self.coordinates(graph, edges).T))
        precision = self.inverse_widths.square()
        # −½ Σ p (u − μ)², multiplied out so that nothing of size edges × kernels × 2 is built.
        factors = torch.cat([-0.5 * precision, precision * self.means], dim=1)
        constants = -0.5 * (precision * self.means.square()).sum(1, keepdim=True)
        exponent = torch.addmm(constants, factors, torch.cat([u.square(), u])).T
        if self.settings.kernel_scaling == "softmax":
            return edges.softmax(exponent.contiguous())
        key = ("1 / degree", edges.first, edges.num_targets)
        return exponent.exp() * graph.cached(key, lambda: 1 / edges.degrees[edges.target, None])

    def forward(self, x: States, graph: Structure) -> Tensor:
        z = linear(x, self.weight).view(-1, self.settings.kernels, self.out_width)
        return (
            graph.over_edges(lambda edges: edges.mix(self.kernel_weights(graph, edges), z).sum(0), looped=True)
            + self.bias
        )

    def readings(self, x: States, graph: Structure) -> Readings:
        return {
            "fixed_edges": graph.in_whole(graph.looped.index),
            "kernels": self.kernel_weights(graph, graph.looped),
            "fixed_coordinates": self.coordinates(graph, graph.looped),
            "warp": torch.cat([self.warp, self.warp_bias[None]]),  # (3, 2): A above c
            "gaussians": torch.stack([self.means, self.inverse_widths]),  # (2, kernels, 2)
        }

    def messages(self, x: States, graph: Structure) -> AtNode:
        z = (x @ self.weight).view(-1, self.settings.kernels, self.out_width)
        weights = self.kernel_weights(graph, graph.looped)

        def at(v: int) -> NodeMessages:
            sources, span = into(graph.looped, v)
            messages = (weights[span, :, None] * z[sources]).sum(1)
            return NodeMessages("Σⱼ wⱼ · h Gⱼ", sources, weights[span].mean(1), messages, [Step("bias", self.bias)])

        return at

    def script_data(self, graph: Structure) -> Readings:
        return {"pos": np.asarray(graph.positions, np.float32)} if self.settings.coordinates == "positions" else {}


def _degree_roots(graph: Structure) -> np.ndarray:
    """d^-½ of each node, which has exactly one loop."""
    return (np.diff(graph.adjacency.indptr) + (graph.adjacency.diagonal() == 0)) ** -0.5


def _positions(graph: Structure) -> tuple[Tensor, Tensor]:
    """The positions in mean edge lengths, rounded and what rounding took, so that far from 0 offsets stay exact."""
    assert graph.positions is not None
    target, source = graph.adjacency.nonzero()
    lengths = np.linalg.norm(graph.positions[source] - graph.positions[target], axis=1)
    exact = graph.positions / (lengths[lengths > 0].mean() if lengths.any() else 1.0)
    return graph.tensor(exact), graph.tensor(exact - exact.astype(np.float32))
