"""The baseline without edges: H' = H W + b."""

from __future__ import annotations

from torch import Tensor

from gnnviz.models.layer import Layer, glorot, zeros
from gnnviz.models.ops.sparse import States, first_rows
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes.models import Mlp


class MlpLayer(Layer):
    def __init__(self, settings: Mlp, in_width: int, width: int, last: bool) -> None:
        super().__init__()
        self.out_width = width
        self.weight, self.bias = glorot(in_width, width), zeros(width)

    def forward(self, x: States, graph: Structure) -> Tensor:
        return first_rows(x, self.weight, graph.num_targets) + self.bias
