"""What every layer has in common."""

from __future__ import annotations

import math
from typing import ClassVar, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from gnnviz.models.messages import AtNode
from gnnviz.models.ops.sparse import SparseMatrix, States
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes import ModelSettings

S = TypeVar("S", bound=ModelSettings)

# Named arrays that a layer hands over, on any device.
Readings = dict[str, Tensor | np.ndarray]


class Layer(nn.Module, Generic[S]):
    """One layer of a model: the ``index``-th of ``settings.depth``, from 0. Only ``forward`` is required.

    The names of its parameters are stored format. ``out_width`` is what it really returns, which heads widen.
    """

    finish_label: ClassVar[str] = "then"  # what Inspect calls the step that ``finish`` takes
    # Whether ``forward`` and ``messages`` are also given the input layer's output. Its model must have ``needs_ends``.
    reads_first: ClassVar[bool] = False
    undecayed: ClassVar[tuple[str, ...]] = ()  # the names of parameters that weight decay leaves alone

    def __init__(self, settings: S, in_width: int, width: int, index: int) -> None:
        super().__init__()
        self.settings, self.out_width = settings, width
        self.edge_names: tuple[str, ...] = ()
        self.last = index == settings.depth - 1 and not settings.has_ends  # nothing follows it in the network

    def forward(self, x: States, graph: Structure) -> Tensor:
        """The new states, before the activation: (sources, in_width) → (targets, out_width)."""
        raise NotImplementedError

    def take_edge_features(self, names: tuple[str, ...]) -> None:
        """Make the weights with which it reads these of the edges' features, if its model ``reads_edge_features``."""
        raise NotImplementedError

    def take_relations(self, names: tuple[str, ...]) -> None:
        """Make the weights for each of these relations, if its model ``reads_relations``."""
        raise NotImplementedError

    def finish(self, h: Tensor) -> Tensor:
        """Any step that follows the activation."""
        return h

    def as_product(self, graph: Structure) -> tuple[SparseMatrix, Tensor, Tensor] | None:
        """A fixed P, with W and b, if all that the layer does is P x W + b. A residual block is then faster."""
        return None

    def readings(self, x: States, graph: Structure) -> Readings:
        """What the layer can show of its work on this input: see ``Snapshot``."""
        return {}

    def messages(self, x: States, graph: Structure) -> AtNode:
        """The same work as ``forward``, written out message by message for Inspect."""
        raise NotImplementedError

    @property
    def writes_messages(self) -> bool:
        """Whether its class has ``messages``."""
        return type(self).messages is not Layer.messages

    def script_data(self, graph: Structure) -> Readings:
        """What its template reads of ``data``, besides the features and the edges."""
        return {}


def glorot(*shape: int, fans: int | None = None) -> nn.Parameter:
    """Uniform weights that keep a signal's variance (Glorot 2010). ``fans`` is fan-in plus fan-out."""
    bound = math.sqrt(6 / (fans or shape[-2] + shape[-1]))
    return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))


def zeros(*shape: int) -> nn.Parameter:
    """A parameter that starts at 0, such as a bias."""
    return nn.Parameter(torch.zeros(shape))
