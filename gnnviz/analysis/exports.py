"""A run's attention, embeddings and predictions as CSV, with the user's own ids. Layers and heads count from 1."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gnnviz.analysis import attention, embeddings
from gnnviz.analysis.predictions import end_columns, id_columns, run_predictions
from gnnviz.exceptions import GnnvizError, StoreError
from gnnviz.files import Arrays
from gnnviz.runs import Run, Snapshot

if TYPE_CHECKING:
    import pandas as pd

KINDS = ("attention", "embeddings", "predictions")


def export(
    run: Run,
    kind: str,
    epoch: int | None = None,
    layer: int | None = None,
    *,
    snapshot: Snapshot | None = None,
    links: Arrays | None = None,
) -> bytes:
    """A table of this ``kind``, as the bytes of a CSV file.

    Of this ``snapshot``, or of the kept one nearest to ``epoch``, by default the best. ``layer`` is an index, from 0.

    ``links`` are those predicted at that epoch, where it isn't the best.
    """
    snapshot = snapshot or run.snapshot(epoch)
    if snapshot is None:
        raise StoreError(f"The run {run.id} has nothing to export, because it never began. Train it again.")
    if layer is not None and not 0 <= layer < len(snapshot.layers):
        raise GnnvizError(f"This run has no layer {layer + 1}. Choose one from 1 to {len(snapshot.layers)}.")
    if kind == "attention":
        table = attention_table(run, snapshot, layer)
    elif kind == "embeddings":
        table = embedding_table(run, snapshot, embeddings.usual_layer(run) if layer is None else layer)
    else:
        table = run_predictions(run, snapshot, links)
    return as_csv(table)


def as_csv(table: pd.DataFrame) -> bytes:
    """Headings go without quotes, unless they hold the user's own words, which follow a colon."""
    from gnnviz.graphs.writers import csv_bytes

    text = csv_bytes(table)
    headings, rest = text.split(b"\n", 1)
    return text if any(": " in str(name) for name in table) else headings.replace(b'"', b"") + b"\n" + rest


def attention_table(run: Run, snapshot: Snapshot, layer: int | None = None) -> pd.DataFrame:
    """A row for each message of one layer, or of all. A model without attention gives its own edge weights."""
    import pandas as pd

    parts = []
    for index in (snapshot.weighted_layers or [0]) if layer is None else [layer]:
        if (weights := attention.weights_of(snapshot, index)) is None:
            model = "Your model" if run.recipe.own else f"This {run.recipe.model.label}"
            whose = f"Layer {index + 1}" if snapshot.weighted_layers else model
            raise GnnvizError(
                f"{whose} puts no weights on its edges, so it has no attention to export. "
                "Train a GAT, or export its embeddings or predictions."
            )
        ends = end_columns(run.dataset.graph, np.tile(weights.edges, weights.heads))
        head = np.repeat(np.arange(weights.heads) + 1, len(weights.values))
        columns = {"head": head, **ends, "weight": weights.values.T.ravel()}
        parts.append(pd.DataFrame({"layer": np.full(len(head), index + 1), **columns}))
    return pd.concat(parts, ignore_index=True)


def embedding_table(run: Run, snapshot: Snapshot, layer: int) -> pd.DataFrame:
    """A row for each node that the snapshot holds, or for each graph of a set, unless it holds only a sample."""
    import pandas as pd

    dataset, (rows, vectors) = run.dataset, snapshot.held(layer)
    names = id_columns(dataset.graph, rows)
    if dataset.many and snapshot.rows is None:
        names, vectors = {"graph": np.arange(dataset.num_graphs)}, embeddings.of_points(run, vectors)
    return pd.DataFrame(names | {f"z{index}": channel for index, channel in enumerate(vectors.T)})
