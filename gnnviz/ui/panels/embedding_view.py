"""Where a run's layers place the nodes, or the graphs of a set, beside the graph itself."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from gnnviz.analysis import embeddings, folds, projection
from gnnviz.analysis.embeddings import INPUT
from gnnviz.figures import colouring, palette, run_scenes, scenes, tables
from gnnviz.figures import embeddings as figures
from gnnviz.figures.types import Scene
from gnnviz.jobs.work import embeddings as embedding_jobs
from gnnviz.runs import Run, Snapshot
from gnnviz.ui import canvas, state, text
from gnnviz.ui.panels import asking, exploring, exporting, projecting, run_controls, selecting, timeline
from gnnviz.ui.panels.timeline import RESERVED


@dataclass(frozen=True)
class Choice:
    layer: int
    colour: colouring.Colouring
    method: projecting.Method
    edges: bool = False


def embedding_view(run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        run_controls.picker(width=200)
        choice = controls(run)
        st.space("stretch")
        selecting.finder(run.dataset.graph)
        if run.snapshot_epochs:
            exporting.download(run, "embeddings", None if choice.layer == INPUT else choice.layer)
    stage = selecting.Stage(run.dataset)
    if stage.ready:
        timeline.follow(run, lambda snapshot: draw(run, snapshot, stage, choice))


def _layer_names(run: Run) -> dict[int, str]:
    return {INPUT: "Input"} | {index: f"Layer {index + 1}" for index in range(run.recipe.model.depth)}


def controls(run: Run) -> Choice:
    quiet: dict[str, Any] = {"label_visibility": "collapsed"}
    name = state.choice(st.segmented_control, "Projection", "projection", [*projecting.METHODS], required=True, **quiet)
    sampled = bool((first := run.snapshot(0)) and first.rows is not None)
    layers = {index: label for index, label in _layer_names(run).items() if index != INPUT or not sampled}
    layer = selecting.layer("embedding-layer", layers, embeddings.usual_layer(run))
    colour = state.choice(
        st.selectbox,
        "Colour by",
        "embedding-colour",
        colouring.colourings(run),
        format_func=lambda option: f"Colour: {option[1]}",
        width=165,
        **quiet,
    )
    with st.popover("", icon=":material/tune:", help="Edges, perplexity and seed", key="more"), st.container(width=320):
        edges = not (run.dataset.many or sampled) and state.controlled(
            st.toggle,
            "Draw the edges",
            "embedding-edges",
            state.remembered("embedding-edges", False),
            lambda on: state.remember("embedding-edges", on),
        )
        perplexity = state.choice(st.select_slider, "Perplexity", "perplexity", [2, 5, 10, 15, 20, 30, 50, 75, 100], 30)
        seed = state.choice(st.select_slider, "Seed", "tsne-seed", list(range(10)))
    return Choice(layer, colour, projecting.Method(name, perplexity, seed), edges)


def draw(run: Run, snapshot: Snapshot, stage: selecting.Stage, choice: Choice) -> bool:
    """The whole view. Returns whether it waits for a job."""
    if snapshot.rows is not None:
        return _draw_sample(run, snapshot, stage, choice)
    layers = {index: snapshot.embedding(index) for index in range(len(snapshot.layers))}
    # The input takes a job, so it isn't asked for until it is wanted. From then on it is measured with the layers.
    if choice.layer == INPUT:
        state.remember("inputs-of", run)
    inputs = asking.ask(embedding_jobs.inputs(run.id)) if state.remembered("inputs-of", None) == run else None
    if inputs and inputs.result:
        layers = {INPUT: inputs.result["vectors"]} | layers
    layer = choice.layer if choice.layer in layers else 0
    fill = colouring.fill(run, snapshot, choice.colour)
    left, right = st.columns([7, 5], gap="small")
    with left:
        frame, vectors = picture(run, snapshot.epoch, layer, layers[layer], fill, choice, canvas.tall(RESERVED))
        pending = inputs if layer != choice.layer else frame.pending
        if pending:
            label = "Preparing the input (this is layer 1)" if pending is inputs else "t-SNE"
            pending.progress(label + " (this is PCA)" * (frame.linear and pending is not inputs))
        else:
            found = inputs.result if inputs and layer == INPUT else None
            text.caption(frame.how, _scores(run, vectors, frame.points), found and _input_note(run, found))
    with right:
        _graph(stage, fill, f"calc({canvas.tall(RESERVED, 0.55)} - 9px)")
        about_selection(run, layers, layer, fill, canvas.tall(RESERVED, 0.45))
        text.caption(
            _whose(run),
            "Click a point to open its graph, then lasso a part of that."
            if run.dataset.many
            else "Click a node or lasso a group, in either picture.",
        )
    return bool(pending and pending.waiting)


def _whose(run: Run) -> str:
    return "Points must share one space, so all are by fold 1, which trained on most." * folds.has_folds(run)


def _graph(stage: selecting.Stage, fill: Scene, height: str) -> None:
    membership = stage.dataset.membership
    scene, rows = stage.scene(fill if membership is None else scenes.fill_rows(fill, membership), opened=True)
    canvas.show_nodes(scene | {"legend": False, "title": "The graph"}, stage.dataset.graph.ids[rows], "graph", height)


def _draw_sample(run: Run, snapshot: Snapshot, stage: selecting.Stage, choice: Choice) -> bool:
    """Of a run that keeps the states of only some nodes."""
    dataset, (rows, states) = run.dataset, snapshot.held(choice.layer)
    shown = projection.sample_rows(len(rows))
    rows, states = rows[shown], states[shown]
    # The t-SNE of a set is of its graphs, which can't be pooled from a sample of their nodes.
    method = projecting.Method("PCA") if dataset.many and choice.method.name == "t-SNE" else choice.method
    frame = projecting.frame(run, snapshot.epoch, choice.layer, states, method)
    fill = colouring.fill(run, snapshot, choice.colour)
    scene = run_scenes.embedding_scene(dataset, rows, frame.points[:, :2], run.id, of_nodes=True) | {
        "fill": scenes.fill_rows(fill, rows if dataset.membership is None else dataset.membership[rows]),
        "depth": frame.points[:, 2] if frame.points.shape[1] > 2 else None,
    }
    left, right = st.columns([7, 5], gap="small")
    with left:
        canvas.show_nodes(scene, dataset.graph.ids[rows], "embedding", canvas.tall(RESERVED))
        if frame.pending:
            frame.pending.progress("t-SNE" + " (this is PCA)" * frame.linear)
        else:
            text.caption(frame.how, snapshot.note, _whose(run))
    with right:
        _graph(stage, fill, canvas.tall(RESERVED))
        selected = exploring.selected(dataset.graph)
        absent = len(selected) and not np.isin(selected, rows).any()
        st.caption(
            "The selection is not in the sample." if absent else "Click a point to see where it is in the graph."
        )
    return bool(frame.pending and frame.pending.waiting)


def picture(
    run: Run, epoch: int, layer: int, states: np.ndarray, fill: Scene, choice: Choice, height: str
) -> tuple[projecting.Frame, np.ndarray]:
    """Draws the points of a layer's node ``states``. Returns their frame, and the vectors that they stand for."""
    dataset, vectors = run.dataset, embeddings.of_points(run, states)
    rows, selected = projection.sample_rows(len(vectors)), exploring.selected(dataset.graph)
    frame = projecting.frame(run, epoch, layer, vectors := vectors[rows], choice.method)
    scene = run_scenes.embedding_scene(dataset, rows, frame.points[:, :2], run.id) | {
        "fill": scenes.fill_rows(fill, rows),
        "depth": frame.points[:, 2] if frame.points.shape[1] > 2 else None,
        "labels": False if dataset.many else None,
        "dims": len(selected) > 1 and not dataset.many,
    }
    if len(selected) == 1 and not dataset.many and selected[0] in rows:
        joined_to = np.flatnonzero(np.isin(rows, dataset.graph.neighbours(selected)))
        ends = np.stack([np.full(len(joined_to), np.searchsorted(rows, selected[0])), joined_to])
        scene["links"] = {"ends": ends, "color": palette.UNKNOWN, "name": "its edges"}
    if choice.edges:
        shown = dataset.graph if len(rows) == dataset.graph.num_nodes else dataset.graph.subgraph(rows)
        joined = scenes.graph_scene(shown, frame.points[:, :2], fill, most_edges=scenes.LIVE_EDGES)
        scene |= {"edges": joined["edges"], "note": "; ".join(filter(None, [scene["note"], joined["note"]]))}
    if _is_group(run, selected):
        at = embeddings.place(_pooled(run, states, selected), vectors, frame.points, linear=frame.linear)
        scene["landmark"] = {"at": at, "name": "pooled" if frame.linear else "pooled (by its nearest)"}
    if (membership := dataset.membership) is None:
        canvas.show_nodes(scene, dataset.graph.ids[rows], "embedding", height)
        return frame, vectors

    def open_graphs(event: dict[str, Any]) -> None:
        if event.get("identity") == run.id:
            state.session().selection = tuple(dataset.graph.ids[dataset.nodes_of(rows[event["selection"]])])

    opened = np.flatnonzero(np.isin(rows, membership[selected])).tolist()
    canvas.show(scene | {"selection": opened}, "embedding", height, open_graphs)
    return frame, vectors


def _is_group(run: Run, selected: np.ndarray) -> bool:
    """Several nodes, and in a set of graphs a part of one of them."""
    if (membership := run.dataset.membership) is None or len(selected) < 2:
        return len(selected) > 1
    graphs = np.unique(membership[selected])
    return len(graphs) == 1 and len(selected) < len(run.dataset.nodes_of(graphs))


def _pooled(run: Run, states: np.ndarray, selected: np.ndarray) -> np.ndarray:
    return embeddings.pool(states[selected], np.zeros(len(selected), dtype=int), embeddings.readout(run))[0]


def about_selection(run: Run, layers: dict[int, np.ndarray], layer: int, fill: Scene, height: str) -> None:
    """One node's neighbours, a group's pooled embedding, or else the smoothness of every layer."""
    dataset, states = run.dataset, layers[layer]
    graph, membership, selected = dataset.graph, dataset.membership, exploring.selected(dataset.graph)
    if len(selected) == 1:
        node_fill = fill if membership is None else scenes.fill_rows(fill, membership)
        scene = figures.neighbours_table(graph, node_fill, states, int(selected[0]))
    elif len(selected) and (membership is None or np.ptp(membership[selected]) == 0):
        pooled, vectors = _pooled(run, states, selected), embeddings.of_points(run, states)
        near = embeddings.nearest(vectors, pooled)[0][:5]
        names = [f"graph {row}" if dataset.many else graph.shown_names[row] for row in near]
        colors = tables.colors_of(fill, near)
        scene = figures.pooled_table(pooled, embeddings.readout(run), len(selected), names, colors, vectors[near])
    else:
        scene = figures.smoothness_table(graph, {_layer_names(run)[index]: each for index, each in layers.items()})
    canvas.show_table(scene, "about", height)


def _scores(run: Run, vectors: np.ndarray, points: np.ndarray) -> str:
    if not points.any():
        return ""
    target = run.dataset.target
    scores = {"Trustworthiness": embeddings.trustworthiness(vectors, points)}
    if target and target.classes:
        labels = target.values[projection.sample_rows(len(target.values))]
        scores["silhouette of the classes"] = embeddings.silhouette(vectors, labels)
    said = ", ".join(f"{name} {score:.2f}" for name, score in scores.items() if score is not None)
    return said and said + f", from {embeddings.PROBES} points" * (len(vectors) > embeddings.PROBES) + "."


def _input_note(run: Run, found: dict[str, np.ndarray]) -> str:
    if run.recipe.inputs.features in ("one-hot", "learned"):
        return "The inputs are ids, all equally far apart, so this layout is arbitrary."
    kept = found["vectors"].shape[1]
    return f"The {found['width']:,} features are cut to their {kept} strongest directions." * bool(
        kept < found["width"]
    )
