"""What every layer has in common."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor, nn

from gnnviz.models.ops.sparse import States
from gnnviz.models.ops.structure import Structure


class Layer(nn.Module):
    """Built as ``Layer(settings, in_width, width, last)``. ``out_width`` is what it really returns, which heads widen."""

    out_width: int

    def forward(self, x: States, graph: Structure) -> Tensor:
        """(sources, in_width) → (targets, out_width), before the activation."""
        raise NotImplementedError

    def finish(self, h: Tensor) -> Tensor:
        """Any step that follows the activation."""
        return h

    def readings(self, x: States, graph: Structure) -> dict[str, Any]:
        """What the layer can show of its work on this input: see ``Snapshot``."""
        return {}


def glorot(*shape: int, fans: int | None = None) -> nn.Parameter:
    """Uniform weights that keep a signal's variance (Glorot 2010). ``fans`` is fan-in plus fan-out."""
    bound = math.sqrt(6 / (fans or shape[-2] + shape[-1]))
    return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))


def zeros(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.zeros(shape))
