"""Change the graph around one node, and see which predictions change without retraining."""

from __future__ import annotations

import numpy as np

from gnnviz.analysis import folds
from gnnviz.analysis import what_if as analysis
from gnnviz.analysis.what_if import Change
from gnnviz.caching import cached
from gnnviz.exceptions import GnnvizError
from gnnviz.figures import inspection as figures
from gnnviz.figures import run_scenes, scenes
from gnnviz.figures.edges import PLAIN, edge_style
from gnnviz.files import Arrays
from gnnviz.graphs import Graph
from gnnviz.jobs.work import inspection
from gnnviz.runs import Run, Snapshot
from gnnviz.scoring.decisions import decided
from gnnviz.views.board import Changes, Columns, Element, Markdown, Progress, Row, Text, caption, tall
from gnnviz.views.controls import Button, Number, Picker, choice
from gnnviz.views.layout import surroundings, target_fill
from gnnviz.views.selection import node_canvas, node_search, node_table
from gnnviz.views.text import plain
from gnnviz.views.timeline import RESERVED
from gnnviz.views.view import Context

_LISTED = 2000


def what_if(
    context: Context,
    snapshot: Snapshot,
    node: int,
    selection: tuple[str, ...],
    changes: tuple[Change, ...],
    feature: int | None,
) -> Columns:
    """The graph after the ``changes``, beside the controls that make more of them around ``node``."""
    run = context.the_run
    answer = context.ask(inspection.what_if(run.id, inspection.epoch_key(run, snapshot.epoch), changes))
    right = _controls(run, node, changes, feature)
    if not changes:
        right.append(Text("Nothing is changed yet. The run and its graph stay as they are, whatever is tried here."))
    elif answer.result:
        right += [
            node_table("shifts", figures.shifts_table(run, answer.result, snapshot.cutoff), tall(RESERVED, less=170)),
            caption("What if:", "; ".join(figures.described(run.dataset.graph, change) for change in changes) + "."),
        ]
    else:
        right.append(Progress(answer, "Predicting", compact=True))
    return Columns([7, 5], [_picture(context, snapshot, node, selection, changes, answer.result), right])


def _ends(changes: tuple[Change, ...]) -> list[int]:
    return [end for change in changes if change.kind != "feature" for end in (change.node, change.other)]


def _picture(
    context: Context,
    snapshot: Snapshot,
    node: int,
    selection: tuple[str, ...],
    changes: tuple[Change, ...],
    found: Arrays | None,
) -> list[Element]:
    run, dataset = context.the_run, context.dataset
    of_node = np.arange(dataset.graph.num_nodes) if dataset.membership is None else dataset.membership
    fill, said, marks = target_fill(dataset), "The graph as it is.", None
    if snapshot.output is not None:
        output = found["after"] if found else snapshot.output
        fill = scenes.fill_rows(run_scenes.prediction_fill(decided(output, snapshot.cutoff), dataset.target), of_node)
        said = f"Colour is the prediction at {folds.moment(run, snapshot.epoch)}"
        said += ", by the fold that held the graph out." if dataset.many else "."
    if found and changes:
        classifies = figures.classes_of(run) is not None
        moved, flipped, _ = analysis.shifts(found["before"], found["after"], classifies, snapshot.cutoff)
        if classifies:
            marks = scenes.RING * flipped[of_node]
        else:
            fill, said = scenes.value_fill("moved by", moved[of_node]), "Colour is how far the change moved each node."
    scene, rows = surroundings(context, fill, [node, *_ends(changes)])
    if changes or edge_style(dataset.graph) != PLAIN:  # a change is to the simple graph, so that is what is drawn
        edited = analysis.changed_within(dataset.graph, rows, changes)
        scene = scene | {"edges": scenes.drawn_edges(edited, scenes.LIVE_EDGES, PLAIN)[0]}
    if changes:
        scene = figures.changed_edges(scene, rows, changes) | {"dims": False}
    if marks is not None:
        scene["marks"] = {"index": marks[rows], "ring": "changed class"}
    picture = node_canvas("graph", scene, dataset.graph.ids[rows], selection, tall(RESERVED))
    merged = (
        dataset.graph.num_records > dataset.graph.num_edges and "An edge here is all those that join its two nodes."
    )
    return [picture, caption(said, "Nothing is retrained.", merged)]


@cached(4)
def _at_node(graph: Graph, node: int, changes: tuple[Change, ...]) -> tuple[list[tuple[int, int]], np.ndarray]:
    """The node's edges and its features, after the changes."""
    rows = np.union1d(graph.neighbours(np.array([node]))[:_LISTED], [node, *_ends(changes)])
    near = analysis.changed_within(graph, rows, changes)
    edges = rows[near.edges]
    values = analysis.feature_row(near, int(np.searchsorted(rows, node))) if graph.num_features else np.zeros(0)
    return [(source, target) for source, target in edges[:, (edges == node).any(axis=0)].T.tolist()], values


def _controls(run: Run, node: int, changes: tuple[Change, ...], feature: int | None) -> list[Element]:
    graph, membership = run.dataset.graph, run.dataset.membership
    names, (edges, values) = graph.shown_names, _at_node(graph, node, changes)

    def make(change: Change) -> Changes:
        return {"changes": (*changes, change)}

    def add(other: int) -> Changes:
        if membership is not None and membership[other] != membership[node]:
            raise GnnvizError("An edge can't join two graphs of the set. Choose a node of the same graph.")
        if ((other, node) in edges and not graph.directed) or (node, other) in edges:
            raise GnnvizError(f"{names[node]} and {names[other]} are already joined.")
        return make(Change("add", node, other))

    heading = [
        Markdown(f"**Around node {plain(names[node])}**", width="stretch"),
        Button("undo", "Undo", {"changes": changes[:-1]}, disabled=not changes, quiet=True),
        Button("reset", "Reset", {"changes": ()}, disabled=not changes, quiet=True),
    ]
    joined = {edge: f"{names[edge[0]]} {'→' if graph.directed else '–'} {names[edge[1]]}" for edge in edges}
    remove = Picker("remove-edge", "Remove an edge", joined, lambda edge: make(Change("remove", *edge)), 220)
    rows: list[Element] = [
        Row(heading),
        Row([remove, node_search(graph, "add-edge", "Add an edge to", add, 220)], align="top"),
    ]
    if run.recipe.inputs.features != "given":
        return [*rows, Text("This run makes up its own features, so there are none to change.")]
    listed = np.argsort(values == 0, kind="stable")[:_LISTED].tolist()  # those that the node has come first
    column = choice("feature", "Feature", {i: graph.feature_names[i] for i in listed}, feature, style="list", width=220)
    value = Number(
        "value",
        "Its value",
        None if np.isnan(values[column.value]) else float(f"{values[column.value]:.7g}"),
        220,
        on_change=lambda new: {} if new is None else make(Change("feature", node, column.value, new)),
    )
    return [*rows, Row([column, value], align="bottom")]
