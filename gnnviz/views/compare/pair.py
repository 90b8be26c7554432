"""Two runs side by side: their embeddings, the settings that differ, and the nodes on which they disagree."""

from __future__ import annotations

from typing import Literal

import numpy as np

from gnnviz.analysis import disagreement, embeddings
from gnnviz.analysis.disagreement import Disagreement
from gnnviz.analysis.projection import aligned, pca
from gnnviz.caching import cached
from gnnviz.figures import run_pairs, run_scenes, scenes
from gnnviz.runs import Run, Snapshot
from gnnviz.scoring.metrics import format_score
from gnnviz.views import projection
from gnnviz.views.board import Board, Canvas, Columns, Element, JobAnswer, Progress, Text, caption, tall
from gnnviz.views.controls import choice
from gnnviz.views.layout import lay_out, target_fill
from gnnviz.views.selection import node_canvas, node_table
from gnnviz.views.view import Context, Options, View

_TOP, _BOTTOM = tall(185, 0.56), tall(185, 0.42)

Method = Literal["pca", "tsne"]
_METHODS: dict[Method, str] = {"pca": "PCA", "tsne": "t-SNE"}


class PairOptions(Options):
    method: Method = "pca"


def disagreements(a: Run, b: Run) -> Disagreement | None:
    """Where the runs disagree as they stand now. ``None`` if they are of different nodes, or one has no snapshot."""
    if not disagreement.comparable(a, b):
        return None
    moments = tuple((snapshot.epoch, run.status.active) if (snapshot := run.snapshot()) else None for run in (a, b))
    return _between(a, b, moments)


@cached(4)
def _between(a: Run, b: Run, moments: tuple[object, ...]) -> Disagreement | None:
    first, second = a.snapshot(), b.snapshot()
    return disagreement.between(a, b, (first, second)) if first and second else None


def _board(context: Context, options: PairOptions) -> Board:
    toolbar = [choice("method", "Projection", _METHODS, options.method, style="buttons")]
    if len(context.compared) != 2 or not all(run.exists for run in context.compared):
        return Board([Text("It takes two stored runs to compare.", "info")], toolbar)
    a, b = context.compared
    placed = lay_out(context, a.dataset) if disagreement.comparable(a, b) else None
    if placed and not placed.ready:
        return Board(placed.unfolding("unfolding", target_fill(a.dataset), tall(215)), toolbar)
    found, pictures = disagreements(a, b), list[list[Element]]()
    like, pending = None, None
    for side, run in zip("AB", (a, b), strict=True):
        if snapshot := run.snapshot():
            picture, like, waits = _embedding(context, options, side, run, snapshot, found, like if placed else None)
            pictures.append([picture])
            pending = pending or waits
        else:
            pictures.append(
                [Text(f"{side} is starting." if run.status.active else f"{side} kept no snapshot.", "info")]
            )
    listed: list[Element] = []
    if placed and found:
        fill, membership = run_pairs.disagreement_fill(found, a), a.dataset.membership
        fill = fill if membership is None else scenes.fill_rows(fill, membership)
        scene, rows = placed.scene(fill, options.selection, opened=True)
        pictures.append([node_canvas("disputed", scene, a.dataset.graph.ids[rows], options.selection, _TOP)])
        listed = [node_table("disagreements", run_pairs.disagreement_table(found, a, b), _BOTTOM)]
    elif placed:
        pictures.append([])
    else:
        listed = [Text("These runs are of different nodes, so there are none for them to disagree on.", "info")]
    unscored = a.recipe.task.probed or b.recipe.task.probed
    curves = run_pairs.overlay({"A": a, "B": b}, "training_loss" if unscored else "validation_score")
    differences = Canvas("differences", run_pairs.differences_table(a, b), _BOTTOM)
    said = caption(
        f"Each run's embedding by {_METHODS[options.method]}, coloured by the true labels.",
        found and found.kind == "classes" and "Rings mark those on which they disagree.",
        "Select in any picture.",
    )
    body = [
        *(placed.progress if placed else ()),
        Columns([1] * len(pictures), pictures),
        Columns([1] * 3, [[differences], [Canvas("pair-curves", curves, _BOTTOM)], listed]),
        Progress(pending, "t-SNE", compact=True) if pending else said,
    ]
    active = a.status.active, b.status.active
    return Board(body, toolbar, live=any(active), stage=(active, found is None))


PAIR = View("pair", PairOptions, _board, page="compare", section="pair")


def _embedding(
    context: Context,
    options: PairOptions,
    side: str,
    run: Run,
    snapshot: Snapshot,
    found: Disagreement | None,
    like: np.ndarray | None,
) -> tuple[Canvas, np.ndarray, JobAnswer | None]:
    """One run's canvas, its points, and the t-SNE that it waits for.

    The points are turned to lie as close as they can to ``like``, so that the eye compares shapes, not angles.
    """
    dataset, trimmed, name = run.dataset, snapshot.rows is not None, f"embedding-{side}"
    rows, vectors = disagreement.points(run, snapshot)
    if trimmed or run.status.active or options.method == "pca":
        frame = projection.Frame(pca(vectors), "PCA.")
    else:
        frame = projection.frame(
            context, run, snapshot.epoch, embeddings.usual_layer(run), vectors, projection.Method()
        )
    points = aligned(frame.points, like)
    scene = run_scenes.embedding_scene(dataset, rows, points, f"{side}-{run.id}", of_nodes=trimmed)
    tested = "" if run.test is None else f", test {format_score(run.metric, run.test)}"
    scene |= {"title": f"{side}: {run.recipe.model.label}{tested}", "legend": False}
    graphs = dataset.many and not trimmed
    if found and found.kind == "classes" and graphs == dataset.many:
        scene["marks"] = {"index": scenes.RING * (found.amount[rows] > 0), "ring": "disputed"}
    if graphs or not found:
        return Canvas(name, scene, _TOP), points, frame.pending
    return node_canvas(name, scene, dataset.graph.ids[rows], options.selection, _TOP), points, frame.pending
