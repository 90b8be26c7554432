"""A run as it trains: its predictions and attention on the graph, its embedding, and its curves."""

from __future__ import annotations

import numpy as np
import streamlit as st

from gnnviz.analysis import embeddings, folds, projection
from gnnviz.analysis.grouping import Groups
from gnnviz.figures import charts, run_scenes, scenes
from gnnviz.figures.types import Scene
from gnnviz.graphs import Dataset
from gnnviz.recipes import Recipe
from gnnviz.runs import Run, Snapshot
from gnnviz.ui import canvas, state, text, work
from gnnviz.ui.panels import exploring, graph_view, links, timeline, watching

RESERVED = 215


def live_view(dataset: Dataset, recipe: Recipe, run: Run | None) -> None:
    """``dataset`` and ``recipe`` are the visitor's present choices. A run is always shown with its own."""
    shown, recipe = (run.dataset, run.recipe) if run else (dataset, recipe)

    def draw(places: np.ndarray | Groups | None) -> None:
        snapshot = run.snapshot(state.session().epoch) if run else None
        with st.container(
            key="status", horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
        ):
            with st.container(key="equation", width="content"):
                st.latex(recipe.model.equation(), width="content")
            st.markdown(watching.status_line(run) if run else text.plain(recipe.model.about), width="content")
        left, right = st.columns([11, 9], gap="small")
        with left:
            _graph(shown, places, run, snapshot)
        with right:
            _embedding(shown, run, snapshot)
            _curves(recipe, run, snapshot)

    # Training doesn't wait for a large graph's layout, so it is shown on the graph as that unfolds.
    if shown.many or exploring.needed(shown):
        groups = None if shown.many else exploring.groups(shown, "live")
        watching.watch(run, lambda: draw(groups))
    elif (positions := work.positions(shown, draw)) is not None:
        watching.watch(run, lambda: draw(positions))


def _graph(dataset: Dataset, places: np.ndarray | Groups | None, run: Run | None, snapshot: Snapshot | None) -> None:
    height = f"calc({canvas.tall(RESERVED)} - {timeline.ROOM if snapshot else 0}px)"
    fill, missing = graph_view.target_fill(dataset), links.shown(run, snapshot)
    if dataset.many:
        scene, graph = graph_view.gallery_scene(dataset, fill)
        if snapshot:
            scene |= run_scenes.gallery_predictions(dataset, snapshot, graph_view.gallery(dataset)[1])
        canvas.show_nodes(scene, graph.ids, "graph", height)
    elif not isinstance(places, np.ndarray):
        results = run_scenes.result_fields(run, snapshot, missing.found) if run and snapshot else {}
        scene, rows = exploring.scene(dataset.graph, places, {"fill": fill} | results)
        canvas.show_nodes(scene, dataset.graph.ids[rows], "graph", height)
    else:
        scene = scenes.graph_scene(dataset.graph, places, fill, most_edges=scenes.LIVE_EDGES)
        if run and snapshot:
            scene = run_scenes.with_results(scene, run, snapshot, missing.found)
        canvas.show_nodes(scene, dataset.graph.ids, "graph", height)
    if run and snapshot:
        timeline.slider(run, snapshot, waiting=missing.waiting)
    text.caption((missing.caption or run_scenes.how_to_read(run, snapshot)) if run and snapshot else _invitation())


def _invitation() -> str:
    if (current := state.session()).set_aside and not current.run:
        return "Press Train to try these choices. Your last run is kept under 'Earlier runs'."
    return "Press Train to see the predictions form."


def _embedding(dataset: Dataset, run: Run | None, snapshot: Snapshot | None) -> None:
    height = f"calc({canvas.tall(RESERVED, 0.55)} - 9px)"
    scene: Scene = scenes.points_scene("waiting", np.array([], dtype=object), np.zeros((0, 2)), scenes.plain_fill(0))
    if not (run and snapshot):
        canvas.show(scene | {"title": "Embedding", "note": "Appears when training starts"}, "embedding", height)
        return
    layer = embeddings.usual_layer(run)
    graphs = snapshot.pooled is not None
    held, vectors = (
        snapshot.held(layer) if snapshot.pooled is None else (np.arange(dataset.num_graphs), snapshot.pooled)
    )
    shown = projection.sample_rows(len(vectors))
    rows = held[shown]
    # Each frame is turned to lie like the one before, so that the points drift and never flip.
    points = projection.pca(vectors[shown], like=state.remembered("live-embedding", None))
    state.remember("live-embedding", points)
    what = "Graph embeddings" if graphs else f"Embedding after layer {layer + 1}"
    scene = run_scenes.embedding_scene(dataset, rows, points, run.id, of_nodes=not graphs) | {
        "title": f"{what} (PCA, true colours)",
        "legend": False,
    }
    if graphs:
        canvas.show(scene, "embedding", height)
    else:
        canvas.show_nodes(scene, dataset.graph.ids[rows], "embedding", height)


def _curves(recipe: Recipe, run: Run | None, snapshot: Snapshot | None) -> None:
    history, status, height = run.history if run else [], run and run.status, canvas.tall(RESERVED, 0.45)
    # The axis grows in steps, since a run may stop long before its last epoch.
    room = min(max(recipe.training.epochs, len(history)), 200 * 2 ** (len(history) // 200).bit_length())
    epochs = room if not status or status.active else max(len(history), 1)
    name = "median best" if run and folds.has_folds(run) else "best"
    best = {"x": status.best_epoch, "name": name} if status and status.best_epoch is not None else None
    if snapshot and state.session().epoch is not None and (not best or snapshot.epoch != best["x"]):
        best = {"x": snapshot.epoch, "name": "shown"}
    metric = (
        status.metric
        if status and status.metric
        else {"regression": "r2", "link": "auc"}.get(recipe.task.name, "accuracy")
    )
    kinds = ["loss"] if recipe.task.name == "embed" else ["loss", "score"]
    level = folds.best_validation(run) if run else None
    for kind, cell in zip(kinds, st.columns(len(kinds), gap="small"), strict=True):
        with cell:
            scene = charts.curves(history, "loss" if kind == "loss" else "score", metric, epochs, level, marker=best)
            canvas.show(scene, kind, height)
    st.caption(
        ("The loss that your loop reports." if recipe.own else "Labels play no part in this loss.")
        if recipe.task.name == "embed"
        else "When validation parts from training, the model is memorising."
    )
