"""A run as it trains: its predictions and attention on the graph, its embedding, and its curves."""

from __future__ import annotations

import numpy as np

from gnnviz.analysis import folds
from gnnviz.analysis.edge_predictions import edge_arrays
from gnnviz.figures import answers, charts, run_scenes, scenes
from gnnviz.figures.types import GraphScene, Marker, NodeFields
from gnnviz.files import Arrays
from gnnviz.recipes import Recipe, make_recipe
from gnnviz.runs import Run, Snapshot
from gnnviz.views import subgraphs, timeline
from gnnviz.views.board import (
    Board,
    Canvas,
    Columns,
    Element,
    Equation,
    Markdown,
    NetworkDiagram,
    Row,
    RunStatus,
    Text,
    tall,
)
from gnnviz.views.layout import Layout, lay_out, target_fill
from gnnviz.views.links import missing_links
from gnnviz.views.results import RESULTS, TrainingOptions
from gnnviz.views.selection import node_canvas
from gnnviz.views.small_embedding import small_embedding
from gnnviz.views.text import plain
from gnnviz.views.view import Context, View

_RESERVED = 215


def _board(context: Context, options: TrainingOptions) -> Board:
    run, placed = context.run, lay_out(context, context.dataset)
    if not placed.ready and placed.positions is None:
        return Board(placed.progress, live=run is not None)
    recipe = run.recipe if run else context.recipe or make_recipe(context.dataset)
    snapshot = run.snapshot(options.epoch) if run else None
    status = RunStatus(run, width="content") if run else Markdown(plain(recipe.model.about), width="content")
    right = [_embedding(context, snapshot, options), *_curves(context, recipe, snapshot, options)]
    diagram = [NetworkDiagram(recipe.model.diagram())] * recipe.model.has_ends  # else the equation says it all
    pictures = [
        Row([Equation(recipe.equation(context.dataset.graph)), *diagram, status], "status", spread=True),
        Columns([11, 9], [_graph(context, placed, snapshot, options), right]),
    ]
    # Training doesn't wait for a large graph's layout, so it is shown on the graph as that unfolds.
    return Board([*pictures, *placed.progress], live=run is not None)


TRAINING = View("training", TrainingOptions, _board, page="train", below=RESULTS)


def _graph(context: Context, placed: Layout, snapshot: Snapshot | None, options: TrainingOptions) -> list[Element]:
    run, height = context.run, tall(_RESERVED, less=timeline.ROOM if snapshot else 0)
    links, said = missing_links(context, snapshot) if snapshot else (None, "")
    scene, rows = _predictions(placed, run, snapshot, links, options.selection)
    whole = placed.rows is not None or not subgraphs.too_large(context.dataset)
    if run and whole and (found := edge_arrays(run, snapshot)) and (target := run.recipe.task.target_of(run.dataset)):
        output, cutoff = found["edge_output"], found.get("edge_cutoff")
        scene = answers.with_edge_predictions(scene, run.dataset.graph, rows, target, output, cutoff)
        own = snapshot is not None and "edge_output" in snapshot.layers[-1]
        said = f"An edge's colour is its predicted {target.name}{'' if own else ', at the best epoch'}."
    picture = node_canvas("graph", scene, context.dataset.graph.ids[rows], options.selection, height)
    if run and snapshot:
        said = said or run_scenes.how_to_read(run, snapshot)
        return [picture, timeline.slider(run, snapshot, options.epoch), Text(said)]
    if context.set_aside and not run:
        return [picture, Text("Press Train to try these choices. Your last run is kept under 'Earlier runs'.")]
    return [picture, Text("Press Train to see the predictions form.")]


def _predictions(
    placed: Layout, run: Run | None, snapshot: Snapshot | None, links: Arrays | None, selection: tuple[str, ...]
) -> tuple[GraphScene, np.ndarray]:
    """The graph with all that the snapshot has to show on it, and the rows of the nodes that are drawn."""
    dataset, fill = placed.dataset, target_fill(placed.dataset)
    if dataset.many:
        scene, rows = subgraphs.gallery_scene(dataset, fill)
        predicted = run_scenes.gallery_predictions(dataset, snapshot, rows) if snapshot else {}
        return scenes.with_fields(scene, predicted), rows
    if placed.rows is not None or subgraphs.too_large(dataset):
        fields: NodeFields = {"fill": fill}
        fields |= run_scenes.result_fields(run, snapshot, links) if run and snapshot else {}
        if placed.rows is not None:
            return placed.excerpt(fields)
        return subgraphs.overview(dataset.graph, placed.groups, selection, fields)
    scene, rows = placed.scene(fill, selection)
    return run_scenes.with_results(scene, run, snapshot, links) if run and snapshot else scene, rows


def _embedding(context: Context, snapshot: Snapshot | None, options: TrainingOptions) -> Canvas:
    run, height = context.run, tall(_RESERVED, 0.55, less=9)
    if not (run and snapshot):
        empty = scenes.points_scene("waiting", np.array([], dtype=object), np.zeros((0, 2)), scenes.plain_fill(0))
        return Canvas("embedding", empty | {"title": "Embedding", "note": "Appears when training starts"}, height)
    return small_embedding(context, snapshot, options.selection, height)


def _curves(context: Context, recipe: Recipe, snapshot: Snapshot | None, options: TrainingOptions) -> list[Element]:
    run, height = context.run, tall(_RESERVED, 0.45)
    history, status = (run.history, run.status) if run else ([], None)
    # The axis grows in steps, since a run may stop long before its last epoch.
    room = min(max(recipe.training.epochs, len(history)), 200 * 2 ** (len(history) // 200).bit_length())
    epochs = room if not status or status.active else max(len(history), 1)
    marker: Marker | None = None
    if run and status and status.best_epoch is not None:
        marker = {"x": status.best_epoch, "name": "median best" if folds.has_folds(run) else "best"}
    if snapshot and options.epoch is not None and (not marker or snapshot.epoch != marker["x"]):
        marker = {"x": snapshot.epoch, "name": "shown"}
    metric = (status and status.metric) or recipe.task.scored_by(context.dataset)
    loss = Canvas("loss", charts.curves(history, "loss", metric, epochs, marker=marker), height)
    if recipe.task.probed:
        said = "The loss that your loop reports." if recipe.own else "Labels play no part in this loss."
        return [Columns([1], [[loss]]), Text(said)]
    level = folds.best_validation(run) if run else None
    score = Canvas("score", charts.curves(history, "score", metric, epochs, level, marker=marker), height)
    return [Columns([1, 1], [[loss], [score]]), Text("When validation parts from training, the model is memorising.")]
