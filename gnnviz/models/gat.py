"""GAT (Veličković 2018) and GATv2 (Brody 2022): h'_v = Σ_u α_vu W h_u + b, over v's neighbours and v itself.

α_v· is a softmax of LeakyReLU(aᵀ[W h_v ‖ W h_u]), or in GATv2 of aᵀ LeakyReLU(W' h_v + W h_u). Hidden layers put
their heads side by side, and the last averages them. Features e on the edges add E e_uv inside the LeakyReLU.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from gnnviz.models.layer import Layer, Readings, glorot, zeros
from gnnviz.models.messages import AtNode, NodeMessages, Step, into
from gnnviz.models.ops.attention import AdditiveScores, attention
from gnnviz.models.ops.dense import linear
from gnnviz.models.ops.edges import Edges
from gnnviz.models.ops.sparse import States
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes.models.gat import GatSettings

SLOPE = 0.2
_SLOPE_READING = np.array(SLOPE)


class GatLayer(Layer[GatSettings]):
    def __init__(self, settings: GatSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.width = width
        self.heads = settings.output_heads if self.last else settings.heads
        self.out_width = width if self.last else self.heads * width
        self.weight = glorot(in_width, self.heads * width)
        self.source_vector = glorot(self.heads, width)
        if settings.scoring == "gat":
            self.target_vector = glorot(self.heads, width)
        else:
            self.target_weight = glorot(in_width, self.heads * width)
        self.bias = zeros(self.out_width)

    def take_edge_features(self, names: tuple[str, ...]) -> None:
        width = self.heads if self.settings.scoring == "gat" else self.heads * self.width
        self.edge_names, self.edge_weight = names, glorot(len(names), width)

    def _additive(self, source: Tensor, target: Tensor, graph: Structure) -> Callable[[Edges], Tensor]:
        if not self.edge_names:
            return AdditiveScores(source, target, SLOPE)

        def scores(edges: Edges) -> Tensor:
            own = graph.edge_features(self.edge_names, edges.pattern) @ self.edge_weight
            return leaky_relu(edges.at_source(source) + edges.at_target(target) + own, SLOPE)

        return scores

    def terms(self, z: Tensor) -> tuple[Tensor, Tensor]:
        """The source's and the target's term of a score, as (nodes, heads).

        aᵀ[z_v ‖ z_u] is a term of u plus a term of v, so each is computed once for a node, not once for an edge.
        """
        both = linear(z, torch.cat([_by_head(self.source_vector), _by_head(self.target_vector)], dim=1))
        return both[:, : self.heads].contiguous(), both[:, self.heads :].contiguous()

    def scoring(self, x: States, z: Tensor, graph: Structure) -> Callable[[Edges], Tensor]:
        """The scores of any edges, as (edges, heads), before the softmax. ``z`` is W h, as (nodes, heads × width)."""
        if self.settings.scoring == "gat":
            return self._additive(*self.terms(z), graph)
        pairs = self._additive(z, x @ self.target_weight, graph)
        return lambda edges: pairs(edges) @ _by_head(self.source_vector)

    def forward(self, x: States, graph: Structure) -> Tensor:
        z = linear(x, self.weight)
        scores, share = self.scoring(x, z, graph), self.settings.attention_dropout * self.training

        def attend(edges: Edges) -> Tensor:
            out = attention(edges, scores, z.view(-1, self.heads, self.width), share)  # (heads, targets, width)
            return out.mean(0) if self.last else out.transpose(0, 1).flatten(1)

        return graph.over_edges(attend, looped=True) + self.bias

    def readings(self, x: States, graph: Structure) -> Readings:
        """The attention, and the numbers behind it: two terms for each node, or else the score of each edge."""
        edges, z = graph.looped, x @ self.weight
        scores = self.scoring(x, z, graph)(edges)
        found: Readings = {"fixed_edges": graph.in_whole(edges.index), "attention": edges.softmax(scores)}
        if self.settings.scoring == "gatv2" or self.edge_names or graph is not graph.whole:
            return found | {"scores": scores}
        source, target = self.terms(z)
        return found | {"source_terms": source, "target_terms": target, "fixed_slope": _SLOPE_READING}

    def messages(self, x: States, graph: Structure) -> AtNode:
        edges, z = graph.looped, x @ self.weight
        alpha = edges.softmax(self.scoring(x, z, graph)(edges))
        heads = "" if self.heads == 1 else ", mean of heads" if self.last else ", heads side by side"

        def at(v: int) -> NodeMessages:
            sources, span = into(edges, v)
            by_head = alpha[span, :, None] * z[sources].view(-1, self.heads, self.width)
            messages = by_head.mean(1) if self.last else by_head.flatten(1)
            return NodeMessages("α · h W" + heads, sources, alpha[span].mean(1), messages, [Step("bias", self.bias)])

        return at


def _by_head(vectors: Tensor) -> Tensor:
    """(heads, width) → (heads × width, heads): a product with it takes each head's dot product with its own vector."""
    return torch.diag_embed(vectors.T).transpose(0, 1).flatten(0, 1)
