"""A run's embedding by PCA, as the views show it that are about something else."""

from __future__ import annotations

import numpy as np

from gnnviz.analysis import embeddings, projection
from gnnviz.figures import run_scenes, scenes
from gnnviz.figures.types import Fill
from gnnviz.runs import Run, Snapshot
from gnnviz.views.board import Canvas, Changes, Event
from gnnviz.views.selection import node_canvas, selected_rows
from gnnviz.views.view import Context, Projection


def embedding_title(run: Run, snapshot: Snapshot, method: str) -> str:
    what = f"Embedding after layer {embeddings.usual_layer(run) + 1}" if snapshot.pooled is None else "Graph embeddings"
    return f"{what} ({method}{', true colours' * (run.dataset.target is not None)})"


def small_embedding(
    context: Context, snapshot: Snapshot, selection: tuple[str, ...], height: str, fill: Fill | None = None
) -> Canvas:
    """In the true colours, or in a ``fill`` with a row for each node, or for each graph of a set."""
    dataset, run, pooled = context.dataset, context.the_run, snapshot.pooled
    held, vectors = snapshot.held(embeddings.usual_layer(run)) if pooled is None else (np.arange(len(pooled)), pooled)
    shown = projection.sample_rows(len(vectors))
    # Each frame is turned to lie like the one before, so that the points drift and never flip.
    before = context.memory.projections.get((run.id, "2d"))
    points = projection.pca(np.nan_to_num(vectors[shown]), like=before.points if before else None)
    context.memory.projections[run.id, "2d"] = Projection(points)
    rows, membership = held[shown], dataset.membership
    scene = run_scenes.embedding_scene(dataset, rows, points, run.id, of_nodes=pooled is None)
    scene |= {"title": "Embedding (PCA)" if fill else embedding_title(run, snapshot, "PCA"), "legend": False}
    if fill:
        scene["fill"] = scenes.fill_rows(fill, membership[rows] if pooled is None and membership is not None else rows)
    if pooled is None or membership is None:
        return node_canvas("embedding", scene, dataset.graph.ids[rows], selection, height)

    def open_graphs(event: Event) -> Changes:
        if event.get("identity") != run.id:
            return {}
        return {"selection": tuple(dataset.graph.ids[dataset.nodes_of(rows[event["selection"]])])}

    scene["selection"] = np.flatnonzero(np.isin(rows, membership[selected_rows(dataset.graph, selection)])).tolist()
    return Canvas("embedding", scene, height, open_graphs)
