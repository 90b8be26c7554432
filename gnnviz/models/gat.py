"""GAT (Veličković 2018) and GATv2 (Brody 2022): h'_v = Σ_u α_vu W h_u + b, over v's neighbours and v itself.

α_v· is a softmax of LeakyReLU(aᵀ[W h_v ‖ W h_u]), or in GATv2 of aᵀ LeakyReLU(W' h_v + W h_u). Hidden layers put
their heads side by side, and the last averages them.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from gnnviz.models.layer import Layer, glorot, zeros
from gnnviz.models.sparse import States, dropout
from gnnviz.models.structure import Edges, Structure
from gnnviz.recipes.models import Gat

SLOPE = 0.2
_SLOPE_READING = np.array(SLOPE)


class GatLayer(Layer):
    def __init__(self, settings: Gat, in_width: int, width: int, last: bool) -> None:
        super().__init__()
        self.settings, self.width, self.last = settings, width, last
        self.heads = settings.output_heads if last else settings.heads
        self.out_width = width if last else self.heads * width
        self.weight = glorot(in_width, self.heads * width)
        self.source_vector = glorot(self.heads, width)
        if settings.scoring == "gat":
            self.target_vector = glorot(self.heads, width)
        else:
            self.target_weight = glorot(in_width, self.heads * width)
        self.bias = zeros(self.out_width)

    def scores(self, x: States, z: Tensor, edges: Edges) -> Tensor:
        """(edges, heads), before the softmax. ``z`` is W h, as (nodes, heads × width)."""
        if self.settings.scoring == "gatv2":
            pairs = edges.at_source(z).add_(edges.at_target(x @ self.target_weight))
            return _dot_by_head(leaky_relu(pairs, SLOPE, inplace=True), self.source_vector)
        # aᵀ[z_v ‖ z_u] is a term of v plus a term of u, so each is computed once for a node, not once for an edge.
        source, target = _dot_by_head(z, self.source_vector), _dot_by_head(z, self.target_vector)
        return leaky_relu(edges.at_source(source).add_(edges.at_target(target)), SLOPE, inplace=True)

    def forward(self, x: States, graph: Structure) -> Tensor:
        edges, z = graph.looped, x @ self.weight
        attention = edges.softmax(self.scores(x, z, edges))
        attention = dropout(attention, self.settings.attention_dropout * self.training)
        out = edges.mix(attention, z.view(-1, self.heads, self.width))  # (heads, nodes, width)
        return (out.mean(0) if self.last else out.transpose(0, 1).flatten(1)) + self.bias

    def readings(self, x: States, graph: Structure) -> dict[str, Any]:
        """With the attention come the numbers behind it: GAT's two terms for each node, or GATv2's score of each edge."""
        edges, z = graph.looped, x @ self.weight
        scores = self.scores(x, z, edges)
        found = {"fixed_edges": edges.index, "attention": edges.softmax(scores)}
        if self.settings.scoring == "gatv2":
            return found | {"scores": scores}
        source, target = _dot_by_head(z, self.source_vector), _dot_by_head(z, self.target_vector)
        return found | {"source_terms": source, "target_terms": target, "fixed_slope": _SLOPE_READING}


def _dot_by_head(z: Tensor, vectors: Tensor) -> Tensor:
    """(rows, heads × width), (heads, width) → (rows, heads), as one product with a block-diagonal matrix."""
    return z @ torch.diag_embed(vectors.T).transpose(0, 1).flatten(0, 1)
