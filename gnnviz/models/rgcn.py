"""R-GCN (Schlichtkrull 2018): h'_v = W₀ h_v + Σ_r mean over the r-neighbours u of W_r h_u + b.

With bases, W_r = Σ_b a_rb V_b. Each message then has a weight on each base, as it has on each kernel in MoNet.
"""

from __future__ import annotations

import torch
from torch import Tensor

from gnnviz.graphs.relations import PLAIN_EDGE
from gnnviz.models.layer import Layer, Readings, glorot, zeros
from gnnviz.models.messages import AtNode, NodeMessages, Step, into
from gnnviz.models.ops.dense import first_rows
from gnnviz.models.ops.sparse import Pattern, SparseMatrix, States, take_rows
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes.models.rgcn import RgcnSettings


class RgcnLayer(Layer[RgcnSettings]):
    def __init__(self, settings: RgcnSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.own_weight, self.bias = glorot(in_width, width), zeros(width)
        self.take_relations((PLAIN_EDGE,))

    def take_relations(self, names: tuple[str, ...]) -> None:
        (in_width, width), bases = self.own_weight.shape, self.settings.bases
        self.relations = names
        self.weight = glorot(in_width, bases or len(names), width, fans=in_width + width)
        self.shares = glorot(len(names), bases) if bases else None

    def forward(self, x: States, graph: Structure) -> Tensor:
        z = (x @ self.weight.flatten(1)).view(-1, *self.weight.shape[1:])  # (sources, relations or bases, channels)
        if self.shares is None:
            heard = self._spread(graph) @ z.flatten(0, 1)
        else:
            weights = (graph.relations(self.relations) @ self.shares) * graph.matrix.values[:, None]
            heard = graph.edges.mix(weights, z).sum(0)
        return heard + first_rows(x, self.own_weight, len(heard)) + self.bias

    def _spread(self, graph: Structure) -> SparseMatrix:
        """The means, as one matrix with a column for each source and relation."""
        means, matrix, count = graph.relations(self.relations), graph.matrix.pattern, len(self.relations)

        def spread() -> tuple[Pattern, Tensor]:
            entry = means.pattern.rows()
            columns = matrix.columns.index_select(0, entry) * count + means.pattern.columns
            offsets = means.pattern.offsets.index_select(0, matrix.offsets)
            return Pattern(offsets, columns, (matrix.shape[0], matrix.shape[1] * count)), entry

        pattern, entry = graph.cached(("spread", self.relations), spread)
        return SparseMatrix(pattern, means.values * graph.operator().values.index_select(0, entry))

    def readings(self, x: States, graph: Structure) -> Readings:
        def summed() -> SparseMatrix:
            means = graph.relations(self.relations)
            return SparseMatrix(graph.matrix.pattern, (means @ means.values.new_ones(means.shape[1], 1))[:, 0])

        return graph.coefficients(graph.cached(("summed", self.relations), summed))

    def messages(self, x: States, graph: Structure) -> AtNode:
        def at(v: int) -> NodeMessages:
            sources, span = into(graph.edges, v)
            means = graph.relations(self.relations)[torch.arange(span.start, span.stop)].to_dense()
            entry, relation = (means * graph.matrix.values[span, None]).nonzero().T
            weights, messages = (means * graph.matrix.values[span, None])[entry, relation], []
            for r in relation.unique().tolist():
                matrix = self.weight[:, r] if self.shares is None else self.weight.transpose(1, 2) @ self.shares[r]
                messages.append(take_rows(x, sources[entry[relation == r]]) @ matrix)
            order = relation.argsort(stable=True)
            sent = torch.cat([self.bias.new_zeros(0, self.out_width), *messages]) * weights[order, None]
            own = Step("own term h W₀", (take_rows(x, torch.tensor([v])) @ self.own_weight)[0], "own")
            names = [self.relations[r] for r in relation[order].tolist()] * (len(self.relations) > 1)
            steps = [own, Step("bias", self.bias)]
            return NodeMessages("h W_r ÷ |N_r(v)|", sources[entry[order]], weights[order], sent, steps, relations=names)

        return at
