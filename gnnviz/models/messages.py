"""What one layer does at one node, written out message by message, as ``Layer.messages`` returns it.

``forward`` computes the same thing with sparse products, in which no single message ever exists. The two share no
arithmetic, so that each checks the other.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from torch import Tensor

from gnnviz.models.ops.edges import Edges
from gnnviz.models.ops.sparse import SparseMatrix


@dataclass(frozen=True)
class Step:
    """One step of the update that follows the aggregate.

    A ``term`` is added to the running total, and so is an ``own`` one, which is made of the node's own state. A
    ``result`` takes the total's place.
    """

    label: str
    vector: Tensor
    kind: Literal["term", "own", "result"] = "term"


@dataclass(frozen=True)
class NodeMessages:
    """The messages that one node receives, and the steps from their aggregate to the layer's output."""

    formula: str  # of the message from u to v
    sources: Tensor  # (messages,)
    weights: Tensor | None  # (messages,), where a message has a number to its name
    messages: Tensor  # (messages, channels)
    steps: Sequence[Step] = ()
    combined: str = "sum"
    aggregate: Tensor | None = None  # where it isn't their sum
    relations: Sequence[str] = ()  # that each message came by, if the layer tells them apart


# A layer's work on one input, as a function of the receiving node.
AtNode = Callable[[int], NodeMessages]


def row(matrix: SparseMatrix, node: int) -> tuple[Tensor, Tensor]:
    """The sources of a node's messages under an operator, and their weights."""
    span = slice(*matrix.pattern.offsets[node : node + 2].tolist())
    return matrix.pattern.columns[span].long(), matrix.values[span]


def into(edges: Edges, node: int) -> tuple[Tensor, slice]:
    """The sources of a node's messages, and where those are among the edges."""
    span = slice(*np.searchsorted(edges.index[1], [node, node + 1]).tolist())
    return edges.source[span].long(), span


def weighted(formula: str, sources: Tensor, weights: Tensor, z: Tensor, steps: Sequence[Step]) -> NodeMessages:
    """Messages that are each a weight times the source's row of ``z``."""
    return NodeMessages(formula, sources, weights, weights[:, None] * z[sources], steps)
