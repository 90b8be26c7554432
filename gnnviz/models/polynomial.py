"""What a layer that is a polynomial of one operator records, so that ``analysis.frequency_response`` can draw its filter."""

from __future__ import annotations

import torch
from torch import Tensor

from gnnviz.files import json_array
from gnnviz.models.layer import Readings
from gnnviz.models.ops.sparse import SparseMatrix
from gnnviz.models.ops.structure import Structure


def polynomial_readings(
    graph: Structure, operator: SparseMatrix, axis: str, offset: float, scale: float, *, listed: bool = False
) -> Readings:
    """The operator, and the ``axis`` on which its eigenvalue s is drawn at ``offset + scale · s``.

    ``listed`` says that the layer's edge weights are this operator already. Nothing here changes with the epoch.
    """

    def read() -> Readings:
        described = {"axis": axis, "offset": offset, "scale": scale, "undirected": graph.whole.symmetric}
        entries = {} if listed or graph is not graph.whole else graph.coefficients(operator)
        renamed = {name.replace("fixed_", "fixed_operator_"): values for name, values in entries.items()}
        return {"fixed_polynomial": json_array(described), **renamed}

    return graph.cached(("polynomial", operator), read)


def blended_row(operator: SparseMatrix, blend: Tensor, node: int) -> tuple[Tensor, Tensor]:
    """The nodes in one row of Σₖ blendₖ Pᵏ, and their weights. P is symmetric, so a row is its answer to an impulse."""
    rows = [(torch.arange(operator.shape[0]) == node).float()[:, None]]
    while len(rows) < len(blend):
        rows.append(operator @ rows[-1])
    reach = torch.cat(rows, dim=1)
    sources = reach.any(1).nonzero()[:, 0]
    return sources, reach[sources] @ blend
