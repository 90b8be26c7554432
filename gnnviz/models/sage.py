"""GraphSAGE (Hamilton 2017): h'_v = W [h_v ‖ AGG(h_u : u a sampled neighbour of v)] + b.

After the activation, the state is divided by its length. W is kept as its two halves.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn

from gnnviz.heartbeat import heartbeat
from gnnviz.models.layer import Layer, Readings, glorot, zeros
from gnnviz.models.messages import AtNode, NodeMessages, Step, row, weighted
from gnnviz.models.ops.dense import first_rows, propagate
from gnnviz.models.ops.edges import Edges
from gnnviz.models.ops.sparse import SparseMatrix, States
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes.models.sage import SageSettings


class SageLayer(Layer[SageSettings]):
    finish_label = "÷ its length"

    def __init__(self, settings: SageSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.aggregate: MaxPool | Lstm | None = None
        if settings.aggregator in ("max-pool", "lstm"):
            self.aggregate = (Lstm if settings.aggregator == "lstm" else MaxPool)(in_width, settings.width)
        self.own_weight = glorot(in_width, width)
        self.neighbour_weight = glorot(settings.width if self.aggregate else in_width, width)
        self.bias = zeros(width)

    def operator(self, graph: Structure) -> SparseMatrix:
        if self.settings.aggregator == "sum":
            return graph.operator()
        return graph.operator(_row_means)

    def forward(self, x: States, graph: Structure) -> Tensor:
        if self.aggregate:
            neighbours = self.aggregate(x, graph) @ self.neighbour_weight
        else:
            neighbours = propagate(self.operator(graph), x, self.neighbour_weight)
        return neighbours.add_(first_rows(x, self.own_weight, graph.num_targets)).add_(self.bias)

    def finish(self, h: Tensor) -> Tensor:
        return h * (h.square().sum(1, keepdim=True) + 1e-12).rsqrt() if self.settings.l2_normalize else h

    def readings(self, x: States, graph: Structure) -> Readings:
        return {} if self.aggregate else graph.coefficients(self.operator(graph))

    def messages(self, x: States, graph: Structure) -> AtNode:
        own, aggregator = x @ self.own_weight, self.aggregate

        def update(v: int) -> list[Step]:
            return [Step("own term h W′", own[v], "own"), Step("bias", self.bias)]

        if aggregator is None:
            z = x @ self.neighbour_weight
            return lambda v: weighted("weight · h W", *row(self.operator(graph), v), z, update(v))
        aggregates = aggregator(x, graph)
        if isinstance(aggregator, MaxPool):
            formula, combined, z = "ReLU(h Q + c)", "max", torch.relu(x @ aggregator.weight + aggregator.bias)
        else:
            formula, combined, z = "the LSTM's input gates", "LSTM", x @ aggregator.input_weight + aggregator.bias

        def at(v: int) -> NodeMessages:
            sources = row(self.operator(graph), v)[0]
            steps = [Step("times W", aggregates[v] @ self.neighbour_weight, "result"), *update(v)]
            return NodeMessages(formula, sources, None, z[sources], steps, combined, aggregates[v])

        return at


def _row_means(matrix: SparseMatrix) -> SparseMatrix:
    totals = matrix @ matrix.values.new_ones(matrix.shape[1], 1)
    return SparseMatrix(matrix.pattern, matrix.values / totals[:, 0].index_select(0, matrix.pattern.rows()))


class MaxPool(nn.Module):
    """The largest ReLU(Q h_u + c) among the neighbours, channel by channel."""

    def __init__(self, in_width: int, width: int) -> None:
        super().__init__()
        self.weight, self.bias = glorot(in_width, width), zeros(width)

    def forward(self, x: States, graph: Structure) -> Tensor:
        z = torch.relu(x @ self.weight + self.bias)
        return graph.over_edges(lambda edges: edges.maximum(edges.at_source(z)), looped=False)


class Lstm(nn.Module):
    """The last state of an LSTM that reads the neighbours: in a random order in training, and by index otherwise.

    The input's share of the gates is computed once for each node, not for each edge, and sparse features stay sparse.
    """

    def __init__(self, in_width: int, width: int) -> None:
        super().__init__()
        self.input_weight, self.state_weight = glorot(in_width, 4 * width), glorot(width, 4 * width)
        self.bias = zeros(4 * width)

    def forward(self, x: States, graph: Structure) -> Tensor:
        z = x @ self.input_weight + self.bias
        return graph.over_edges(lambda edges: self._read(z, graph, edges), looped=False)

    def _read(self, z: Tensor, graph: Structure, edges: Edges) -> Tensor:
        key = ("lstm steps", edges.first, edges.num_targets)
        reading, counts, rank = graph.cached(key, lambda: _steps(edges))
        sources = edges.source
        if self.training:
            chance = torch.randint(2**31, sources.shape, device=graph.device)
            sources = sources[torch.argsort(edges.target.long() * 2**31 + chance)]
        inputs = z.index_select(0, sources[reading])
        state = cell = inputs.new_zeros(edges.num_targets, len(self.state_weight))
        done = []
        for step in inputs.split(counts) if counts else ():
            heartbeat()
            done.append(state[len(step) :])
            gates = torch.addmm(step, state[: len(step)], self.state_weight)
            admit, keep, candidate, emit = gates.chunk(4, dim=1)
            cell = keep.sigmoid() * cell[: len(step)] + admit.sigmoid() * candidate.tanh()
            state = emit.sigmoid() * cell.tanh()
        return torch.cat([state, *reversed(done)]).index_select(0, rank)


def _steps(edges: Edges) -> tuple[Tensor, list[int], Tensor]:
    """With targets in falling order of degree: the edges read at each step, how many they are, and each target's place."""
    degrees, order = edges.degrees.clamp(max=SageSettings.lstm_neighbours).sort(descending=True, stable=True)
    steps = torch.arange(SageSettings.lstm_neighbours, device=order.device)
    counts = [count for count in (len(order) - torch.searchsorted(degrees.flip(0), steps + 1)).tolist() if count]
    starts = edges.pattern.offsets[order]
    reading = torch.cat([starts[:0], *(starts[:count] + step for step, count in enumerate(counts))])
    return reading, counts, order.argsort()
