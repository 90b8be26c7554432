"""Change the graph around one node, and see which predictions change without retraining."""

from __future__ import annotations

from functools import partial

import numpy as np
import streamlit as st

from gnnviz.analysis import folds
from gnnviz.analysis import what_if as analysis
from gnnviz.analysis.what_if import Change
from gnnviz.caching import cached
from gnnviz.figures import inspection as figures
from gnnviz.figures import run_scenes, scenes
from gnnviz.figures.types import Scene
from gnnviz.files import Arrays
from gnnviz.graphs import Graph
from gnnviz.jobs.work import inspection
from gnnviz.runs import Run, Snapshot
from gnnviz.ui import actions, canvas, state, text
from gnnviz.ui.panels import asking, graph_view, selecting
from gnnviz.ui.panels.timeline import RESERVED

_LISTED = 2000


def _changes(run: Run) -> tuple[Change, ...]:
    """A slide keeps them as plain tuples."""
    return tuple(map(Change._make, state.remembered(f"changes-{run.id}", ())))


def _keep(run: Run, changes: tuple[Change, ...]) -> None:
    state.remember(f"changes-{run.id}", changes)


def what_if(run: Run, snapshot: Snapshot, node: int) -> bool:
    graph, changes = run.dataset.graph, _changes(run)
    answer = asking.ask(inspection.what_if(run.id, inspection.epoch_key(run, snapshot.epoch), changes))
    left, right = st.columns([7, 5], gap="small")
    with left:
        _picture(run, snapshot, node, answer.result)
    with right:
        _controls(run, node)
        if not changes:
            st.caption("Nothing is changed yet. The run and its graph stay as they are, whatever is tried here.")
        elif answer.result:
            canvas.show_table(
                figures.shifts_table(run, answer.result), "shifts", f"calc({canvas.tall(RESERVED)} - 170px)"
            )
            text.caption("What if:", "; ".join(figures.described(graph, change) for change in changes) + ".")
        else:
            answer.progress("Predicting")
    return answer.waiting


def _picture(run: Run, snapshot: Snapshot, node: int, found: Arrays | None) -> None:
    dataset, changes, classes = run.dataset, _changes(run), figures.classes_of(run)
    of_node = np.arange(dataset.graph.num_nodes) if dataset.membership is None else dataset.membership
    fill: Scene = graph_view.target_fill(dataset)
    said, marks = "The graph as it is.", None
    if snapshot.output is not None:
        output = found["after"] if found else snapshot.output
        fill = scenes.fill_rows(run_scenes.prediction_fill(output, dataset.target), of_node)
        said = f"Colour is the prediction at {folds.moment(run, snapshot.epoch)}"
        said += ", by the fold that held the graph out." if dataset.many else "."
    if found and changes:
        moved, flipped, _ = analysis.shifts(found["before"], found["after"], classes is not None)
        if classes:
            marks = scenes.RING * flipped[of_node]
        else:
            fill, said = scenes.value_fill("moved by", moved[of_node]), "Colour is how far the change moved each node."
    ends = [end for change in changes if change.kind != "feature" for end in (change.node, change.other)]
    scene, rows = selecting.surroundings(dataset, fill, [node, *ends])
    if changes:
        edited = analysis.changed_within(dataset.graph, rows, changes)
        scene["edges"] = scenes.graph_scene(edited, np.zeros((len(rows), 2)), fill, most_edges=scenes.LIVE_EDGES)[
            "edges"
        ]
        scene = figures.changed_edges(scene, rows, changes) | {"dims": False}
    if marks is not None:
        scene["marks"] = {"index": marks[rows], "ring": "changed class"}
    canvas.show_nodes(scene, dataset.graph.ids[rows], "graph", canvas.tall(RESERVED), dataset.graph.ids[node])
    text.caption(said, "Nothing is retrained.")


@cached(4)
def _at_node(graph: Graph, node: int, changes: tuple[Change, ...]) -> tuple[list[tuple[int, ...]], np.ndarray]:
    """The node's edges and its features, after the changes."""
    ends = [end for change in changes if change.kind != "feature" for end in (change.node, change.other)]
    rows = np.union1d(graph.neighbours(np.array([node]))[:_LISTED], [node, *ends])
    near = analysis.changed_within(graph, rows, changes)
    edges = rows[near.edges]
    values = analysis.feature_row(near, int(np.searchsorted(rows, node))) if graph.num_features else np.zeros(0)
    return [tuple(edge) for edge in edges[:, (edges == node).any(axis=0)].T.tolist()], values


def _controls(run: Run, node: int) -> None:
    graph, changes, membership = run.dataset.graph, _changes(run), run.dataset.membership
    names, (edges, values) = graph.shown_names, _at_node(graph, node, changes)

    def make(change: Change) -> None:
        _keep(run, (*_changes(run), change))

    def add(other: int) -> None:
        if membership is not None and membership[other] != membership[node]:
            state.tell("An edge can't join two graphs of the set. Choose a node of the same graph.")
        elif ((other, node) in edges and not graph.directed) or (node, other) in edges:
            state.tell(f"{names[node]} and {names[other]} are already joined.")
        else:
            make(Change("add", node, other))

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Around node {text.plain(names[node])}**", width="stretch")
        for label, kept in (("Undo", changes[:-1]), ("Reset", ())):
            keep = partial(_keep, run, kept)
            actions.button(label, keep, f"what-if-{label}", repeatable=True, disabled=not changes, type="tertiary")
    with st.container(horizontal=True):
        state.controlled(
            st.selectbox,
            "Remove an edge",
            "remove-edge",
            None,
            lambda edge: make(Change("remove", *edge)) if edge else None,
            options=edges,
            index=None,
            format_func=lambda edge: f"{names[edge[0]]} {'→' if graph.directed else '–'} {names[edge[1]]}",
            placeholder="Remove an edge",
            label_visibility="collapsed",
            width=220,
        )
        selecting.node_box(run.dataset.graph, "Add an edge to", "add-edge", add, width=220)
    if run.recipe.inputs.features != "given":
        st.caption("This run makes up its own features, so there are none to change.")
        return
    listed = np.argsort(values == 0, kind="stable")[:_LISTED].tolist()  # those that the node has come first
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = state.choice(
            st.selectbox, "Feature", "what-if-feature", listed, format_func=graph.feature_names.__getitem__, width=220
        )
        state.controlled(
            st.number_input,
            "Its value",
            "what-if-value",
            None if np.isnan(values[column]) else float(f"{values[column]:.7g}"),
            lambda value: None if value is None else make(Change("feature", node, column, value)),
            min_value=-1e30,
            max_value=1e30,
            step=1.0,
            format="%g",
            width=220,
        )
