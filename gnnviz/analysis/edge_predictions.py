"""The predictions of a run on edges' labels, as a table in the user's own terms."""

from __future__ import annotations

import numpy as np

from gnnviz.analysis.tables import Table
from gnnviz.files import Arrays
from gnnviz.graphs import Graph
from gnnviz.graphs.attributes import text_array
from gnnviz.runs import Run, Snapshot


def edge_arrays(run: Run, snapshot: Snapshot | None) -> Arrays | None:
    """``edge_output`` and any ``edge_cutoff``: the snapshot's if it has them, and else the best epoch's, once known."""
    own = snapshot.layers[-1] if snapshot else {}
    best = snapshot is None or snapshot.epoch == run.status.best_epoch
    return next((each for each in ((run.result, own) if best else (own, run.result)) if "edge_output" in each), None)


def record_columns(graph: Graph, rows: np.ndarray | slice = slice(None)) -> Table:
    """The type and the time of some records, which tell apart those that join one pair."""
    table, found = graph.records, {}
    if table.types:
        found["type"] = table.types.labels()[rows]
    if table.times is not None and table.dated:
        times = table.times[rows]
        unit = "s" if np.nan_to_num(table.times % 86_400).any() else "D"
        dates = np.nan_to_num(times).astype("datetime64[s]").astype(f"datetime64[{unit}]").astype(str)
        found["time"] = np.where(np.isnan(times), "", text_array(date.replace("T", " ") for date in dates))
    elif table.times is not None:
        found["time"] = table.times[rows]
    return found
