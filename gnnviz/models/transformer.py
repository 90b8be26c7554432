"""The graph transformer (Shi 2021): h'_v = W h_v + b + Σ_u α_vu V h_u, over v's neighbours.

α_v· is a softmax of (Q h_v)ᵀ K h_u / √d, and each of Q, K and V has a bias. Heads are joined as in GAT.
"""

from __future__ import annotations

from torch import Tensor

from gnnviz.models.layer import Layer, Readings
from gnnviz.models.messages import AtNode, NodeMessages, Step, into
from gnnviz.models.ops.attention import attention
from gnnviz.models.ops.dense import first_rows
from gnnviz.models.ops.edges import Edges
from gnnviz.models.ops.sparse import States
from gnnviz.models.ops.structure import Structure
from gnnviz.models.wrapping import Dense
from gnnviz.recipes.models.transformer import TransformerSettings


class TransformerLayer(Layer[TransformerSettings]):
    def __init__(self, settings: TransformerSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.width, self.heads = width, settings.output_heads if self.last else settings.heads
        self.out_width = width if self.last else self.heads * width
        self.query, self.key, self.value = (Dense(in_width, self.heads * width) for _ in range(3))
        self.own = Dense(in_width, self.out_width)

    def _by_head(self, x: States) -> list[Tensor]:
        """The queries, keys and values, each as (nodes, heads, width)."""
        return [each(x).view(-1, self.heads, self.width) for each in (self.query, self.key, self.value)]

    def forward(self, x: States, graph: Structure) -> Tensor:
        queries, keys, values = self._by_head(x)
        queries, share = queries * self.width**-0.5, self.settings.attention_dropout * self.training

        def attend(edges: Edges) -> Tensor:
            out = attention(edges, lambda each: each.dots(queries, keys), values, share)  # (heads, targets, width)
            return out.mean(0) if self.last else out.transpose(0, 1).flatten(1)

        own = first_rows(x, self.own.weight, graph.num_targets) + self.own.bias
        return graph.over_edges(attend, looped=False) + own

    def readings(self, x: States, graph: Structure) -> Readings:
        (queries, keys, _), edges = self._by_head(x), graph.edges
        scores = edges.dots(queries, keys) * self.width**-0.5
        return {"fixed_edges": graph.in_whole(edges.index), "attention": edges.softmax(scores), "scores": scores}

    def messages(self, x: States, graph: Structure) -> AtNode:
        (queries, keys, values), own = self._by_head(x), self.own(x)
        heads = "" if self.heads == 1 else ", mean of heads" if self.last else ", heads side by side"

        def at(v: int) -> NodeMessages:
            sources = into(graph.edges, v)[0]
            alpha = ((queries[v] * keys[sources]).sum(2) * self.width**-0.5).softmax(0)
            by_head = alpha[:, :, None] * values[sources]
            messages = by_head.mean(1) if self.last else by_head.flatten(1)
            return NodeMessages(
                "α · h V" + heads, sources, alpha.mean(1), messages, [Step("own term h W + b", own[v], "own")]
            )

        return at
