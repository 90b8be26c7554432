"""What one layer does at one node, written out message by message.

The layers compute the same thing with sparse products, in which no single message ever exists.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import singledispatch

import numpy as np
import torch
from torch import Tensor

from gnnviz.models.cheb import ChebLayer
from gnnviz.models.gat import GatLayer
from gnnviz.models.gcn import GcnLayer
from gnnviz.models.gin import GinLayer
from gnnviz.models.layer import Layer
from gnnviz.models.mlp import MlpLayer
from gnnviz.models.monet import MonetLayer
from gnnviz.models.ops.edges import Edges
from gnnviz.models.ops.sparse import SparseMatrix, States
from gnnviz.models.ops.structure import Structure
from gnnviz.models.sage import MaxPool, SageLayer
from gnnviz.models.spectral import SpectralLayer

Step = tuple[str, Tensor]


@dataclass(frozen=True)
class NodeMessages:
    formula: str  # of the message from u to v
    sources: Tensor  # (messages,)
    weights: Tensor | None  # (messages,), where a message has a number to its name
    messages: Tensor  # (messages, channels)
    combined: str = "sum"
    aggregate: Tensor | None = None  # where it isn't their sum
    # The update. A step whose label begins with + is added to the running total, and any other takes its place.
    steps: list[Step] = field(default_factory=list)


AtNode = Callable[[int], NodeMessages]


@singledispatch
def written_messages(layer: Layer, x: States, graph: Structure) -> AtNode:
    """The layer's work on this input, as a function of the receiving node."""
    raise NotImplementedError(type(layer).__name__)


def _row(matrix: SparseMatrix, node: int) -> tuple[Tensor, Tensor]:
    span = slice(*matrix.pattern.offsets[node : node + 2].tolist())
    return matrix.pattern.columns[span].long(), matrix.values[span]


def _into(edges: Edges, node: int) -> tuple[Tensor, slice]:
    span = slice(*np.searchsorted(edges.index[1], [node, node + 1]).tolist())
    return edges.source[span].long(), span


def _weighted(formula: str, sources: Tensor, weights: Tensor, z: Tensor, steps: list[Step]) -> NodeMessages:
    return NodeMessages(formula, sources, weights, weights[:, None] * z[sources], steps=steps)


@written_messages.register
def _gcn(layer: GcnLayer, x: States, graph: Structure) -> AtNode:
    z, own = x @ layer.weight, {}
    if layer.own_weight is not None:
        own = {"+ own term h B": x @ layer.own_weight}
    elif layer.residual:
        own = {"+ residual h": x.to_dense()}
    return lambda v: _weighted(
        "P[v, u] · h W",
        *_row(layer.operator(graph), v),
        z,
        [*((k, h[v]) for k, h in own.items()), ("+ bias", layer.bias)],
    )


@written_messages.register
def _gat(layer: GatLayer, x: States, graph: Structure) -> AtNode:
    edges, z = graph.looped, x @ layer.weight
    attention = edges.softmax(layer.scores(x, z, edges))

    def at(v: int) -> NodeMessages:
        sources, span = _into(edges, v)
        by_head = attention[span, :, None] * z[sources].view(-1, layer.heads, layer.width)
        heads = "" if layer.heads == 1 else ", mean of heads" if layer.last else ", heads side by side"
        messages = by_head.mean(1) if layer.last else by_head.flatten(1)
        return NodeMessages(
            "α · h W" + heads, sources, attention[span].mean(1), messages, steps=[("+ bias", layer.bias)]
        )

    return at


@written_messages.register
def _monet(layer: MonetLayer, x: States, graph: Structure) -> AtNode:
    z, weights = (
        (x @ layer.weight).view(-1, layer.settings.kernels, layer.out_width),
        layer.kernel_weights(graph, graph.looped),
    )

    def at(v: int) -> NodeMessages:
        sources, span = _into(graph.looped, v)
        messages = (weights[span, :, None] * z[sources]).sum(1)
        return NodeMessages("Σⱼ wⱼ · h Gⱼ", sources, weights[span].mean(1), messages, steps=[("+ bias", layer.bias)])

    return at


@written_messages.register
def _sage(layer: SageLayer, x: States, graph: Structure) -> AtNode:
    own, aggregator = x @ layer.own_weight, layer.aggregate
    if aggregator is None:
        z = x @ layer.neighbour_weight
        return lambda v: _weighted(
            "weight · h W", *_row(layer.operator(graph), v), z, [("+ own term h W′", own[v]), ("+ bias", layer.bias)]
        )
    aggregates = aggregator(x, graph)
    if isinstance(aggregator, MaxPool):
        formula, combined, z = "ReLU(h Q + c)", "max", torch.relu(x @ aggregator.weight + aggregator.bias)
    else:
        formula, combined, z = "the LSTM's input gates", "LSTM", x @ aggregator.input_weight + aggregator.bias

    def at(v: int) -> NodeMessages:
        sources = _row(layer.operator(graph), v)[0]
        steps = [
            ("times W", aggregates[v] @ layer.neighbour_weight),
            ("+ own term h W′", own[v]),
            ("+ bias", layer.bias),
        ]
        return NodeMessages(formula, sources, None, z[sources], combined, aggregates[v], steps)

    return at


@written_messages.register
def _gin(layer: GinLayer, x: States, graph: Structure) -> AtNode:
    z = x @ layer.inner_weight

    def at(v: int) -> NodeMessages:
        (sources, weights), own = _row(layer.operator(graph), v), (1 + layer.epsilon) * z[v]
        hidden = torch.relu(weights @ z[sources] + own + layer.inner_bias)
        inner = [("+ own term (1 + ε) h W₁", own), ("+ inner bias", layer.inner_bias), ("ReLU", hidden)]
        outer = [("times W₂", hidden @ layer.weight), ("+ bias", layer.bias)]
        return _weighted("h W₁", sources, weights, z, inner + outer)

    return at


@written_messages.register
def _mlp(layer: MlpLayer, x: States, graph: Structure) -> AtNode:
    z = x @ layer.weight
    return lambda v: NodeMessages("h W", torch.tensor([v]), None, z[[v]], steps=[("+ bias", layer.bias)])


@written_messages.register
def _cheb(layer: ChebLayer, x: States, graph: Structure) -> AtNode:
    z, scaled = torch.stack([x @ weight for weight in layer.weight], dim=1), layer.operator(graph)

    def at(v: int) -> NodeMessages:
        # L̃ is symmetric, so row v of T_k(L̃) is T_k(L̃) applied to an impulse at v.
        terms = [(torch.arange(len(z)) == v).float()[:, None]]
        for k in range(layer.settings.order):
            terms.append(2 * (scaled @ terms[-1]) - terms[-2] if k else scaled @ terms[0])
        rows = torch.cat(terms, dim=1)
        sources = rows.any(1).nonzero()[:, 0]
        messages = (rows[sources, :, None] * z[sources]).sum(1)
        return NodeMessages("Σₖ Tₖ[v, u] · h Wₖ", sources, None, messages, steps=[("+ bias", layer.bias)])

    return at


@written_messages.register
def _spectral(layer: SpectralLayer, x: States, graph: Structure) -> AtNode:
    z, u, gains = x @ layer.weight, layer.basis(graph)[1], layer.filter(graph)
    everyone = torch.arange(len(z))
    return lambda v: _weighted("(U g Uᵀ)[v, u] · h W", everyone, u @ (gains * u[v]), z, [("+ bias", layer.bias)])
