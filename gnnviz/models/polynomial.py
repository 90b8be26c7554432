"""What a layer that is a polynomial of one operator records, so that ``analysis.frequency_response`` can draw its filter."""

from __future__ import annotations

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
