"""The baseline without edges: H' = H W + b."""

from __future__ import annotations

import torch
from torch import Tensor

from gnnviz.models.layer import Layer, glorot, zeros
from gnnviz.models.messages import AtNode, NodeMessages, Step
from gnnviz.models.ops.dense import first_rows
from gnnviz.models.ops.sparse import States
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes.models.mlp import MlpSettings


class MlpLayer(Layer[MlpSettings]):
    def __init__(self, settings: MlpSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        self.weight, self.bias = glorot(in_width, width), zeros(width)

    def forward(self, x: States, graph: Structure) -> Tensor:
        return first_rows(x, self.weight, graph.num_targets) + self.bias

    def messages(self, x: States, graph: Structure) -> AtNode:
        z = x @ self.weight
        return lambda v: NodeMessages("h W", torch.tensor([v]), None, z[[v]], [Step("bias", self.bias)])
