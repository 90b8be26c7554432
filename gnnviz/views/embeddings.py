"""Where a run's layers place the nodes, or the graphs of a set, beside the graph itself."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from gnnviz.analysis import embeddings, folds, projection
from gnnviz.analysis.embeddings import INPUT
from gnnviz.figures import colouring, palette, run_scenes, scenes, tables
from gnnviz.figures import embeddings as figures
from gnnviz.figures.edges import edge_style
from gnnviz.figures.types import Fill, GraphScene
from gnnviz.files import Arrays
from gnnviz.graphs.molecules import graph_names
from gnnviz.jobs.work import embeddings as embedding_jobs
from gnnviz.runs import Run, Snapshot
from gnnviz.views import timeline
from gnnviz.views.board import Board, Canvas, Changes, Columns, Element, Event, Progress, Space, Text, caption, tall
from gnnviz.views.controls import Popover, Toggle, choice, layer_choice
from gnnviz.views.layout import Layout, lay_out, target_fill
from gnnviz.views.projection import METHODS, Frame, Method, MethodName, frame
from gnnviz.views.selection import finder, node_canvas, node_table, selected_rows
from gnnviz.views.timeline import RESERVED
from gnnviz.views.view import Context, Options, View

_PERPLEXITIES = {value: str(value) for value in (2, 5, 10, 15, 20, 30, 50, 75, 100)}
_SEEDS = {value: str(value) for value in range(10)}


class EmbeddingOptions(Options):
    per_run = ("input_measured",)

    method: MethodName = "tsne"
    layer: int | None = None  # from 0, or ``INPUT``
    colour: colouring.Colouring | None = None
    edges: bool = False
    perplexity: int = 30
    seed: int = 0
    # The input takes a job, so it isn't asked for until it is shown. From then on it is measured with the layers.
    input_measured: bool = False


@dataclass(frozen=True)
class _Shown:
    """The options as they apply to this run."""

    selection: tuple[str, ...]
    layer: int
    colour: colouring.Colouring
    method: Method
    edges: bool
    with_input: bool
    newest: bool  # it follows a run that is training


def _board(context: Context, options: EmbeddingOptions) -> Board:
    run, dataset = context.the_run, context.dataset
    controls, shown = _controls(run, options)
    toolbar, placed = [*controls, Space(), finder(dataset)], lay_out(context, dataset)
    if not placed.ready:
        return Board(placed.unfolding("unfolding", target_fill(dataset), tall(RESERVED)), toolbar)

    def draw(snapshot: Snapshot) -> list[Element]:
        return [(_whole if snapshot.rows is None else _sample)(context, snapshot, placed, shown)]

    body = [*placed.progress, *timeline.follow(run, options.epoch, draw)]
    return Board(body, toolbar, live=True, stage=bool(run.snapshot_epochs))


EMBEDDINGS = View("embeddings", EmbeddingOptions, _board, page="embeddings")


def _layer_names(run: Run) -> dict[int, str]:
    return {INPUT: "Input"} | {index: f"Layer {index + 1}" for index in range(run.recipe.model.depth)}


def _controls(run: Run, options: EmbeddingOptions) -> tuple[list[Element], _Shown]:
    method = choice("method", "Projection", METHODS, options.method, style="buttons")
    sampled = bool((first := run.snapshot(0)) and first.rows is not None)
    layers = {index: label for index, label in _layer_names(run).items() if index != INPUT or not sampled}
    layer = layer_choice(layers, options.layer, embeddings.usual_layer(run))
    if layer.value == INPUT:
        layer = replace(layer, on_change=lambda index: {"layer": index, "input_measured": True})
    colours = {option: f"Colour: {option[1]}" for option in colouring.colourings(run)}
    colour = choice("colour", "Colour by", colours, options.colour, width=165)
    edges = [] if run.dataset.many or sampled else [Toggle("edges", "Draw the edges", options.edges)]
    perplexity = choice("perplexity", "Perplexity", _PERPLEXITIES, options.perplexity, 30, style="slider")
    seed = choice("seed", "Seed", _SEEDS, options.seed, style="slider")
    shown = _Shown(
        options.selection,
        layer.value,
        colour.value,
        Method(method.value, perplexity.value, seed.value),
        edges=bool(edges) and options.edges,
        with_input=layer.value == INPUT or options.input_measured,
        newest=run.status.active and options.epoch is None,
    )
    more = Popover("more", "", "tune", [*edges, perplexity, seed], "Edges, perplexity and seed")
    return [method, layer, colour, more], shown


def _whole(context: Context, snapshot: Snapshot, placed: Layout, shown: _Shown) -> Columns:
    """Of a run that keeps the states of every node."""
    run = context.the_run
    layers = {index: snapshot.embedding(index) for index in range(len(snapshot.layers))}
    inputs = context.ask(embedding_jobs.inputs(run.id)) if shown.with_input else None
    if inputs and inputs.result:
        layers = {INPUT: inputs.result["vectors"]} | layers
    layer = shown.layer if shown.layer in layers else 0
    fill, vectors = colouring.fill(run, snapshot, shown.colour), embeddings.of_points(run, layers[layer])
    rows = projection.sample_rows(len(vectors))
    made = frame(context, run, snapshot.epoch, layer, vectors[rows], shown.method, newest=shown.newest)
    if inputs and layer != shown.layer:
        said: Element = Progress(inputs, "Preparing the input (this is layer 1)", compact=True)
    else:
        found = inputs.result if inputs and layer == INPUT else None
        said = _about(made, _scores(run, vectors[rows], made.points), found and _input_note(run, found))
    left = [_points(run, layers[layer], vectors[rows], rows, made, fill, shown), said]
    how = "Click a node or lasso a group, in either picture."
    right = [
        _graph(placed, fill, shown.selection, tall(RESERVED, 0.55, less=9)),
        _selection_table(run, layers, layer, fill, shown.selection),
        caption(
            _whose(run), "Click a point to open its graph, then lasso a part of that." if run.dataset.many else how
        ),
    ]
    return Columns([7, 5], [left, right])


def _sample(context: Context, snapshot: Snapshot, placed: Layout, shown: _Shown) -> Columns:
    """Of a run that keeps the states of only some nodes."""
    run, dataset, (rows, states) = context.the_run, context.dataset, snapshot.held(shown.layer)
    drawn = projection.sample_rows(len(rows))
    rows, states = rows[drawn], states[drawn]
    # The t-SNE of a set is of its graphs, which can't be pooled from a sample of their nodes.
    method = Method("pca") if dataset.many and shown.method.name == "tsne" else shown.method
    made = frame(context, run, snapshot.epoch, shown.layer, states, method, newest=shown.newest)
    fill = colouring.fill(run, snapshot, shown.colour)
    scene = _scene(run, rows, made, fill, of_nodes=True)
    left = [
        node_canvas("embedding", scene, dataset.graph.ids[rows], shown.selection, tall(RESERVED)),
        _about(made, snapshot.note, _whose(run)),
    ]
    selected = selected_rows(dataset.graph, shown.selection)
    absent = len(selected) and not np.isin(selected, rows).any()
    said = "The selection is not in the sample." if absent else "Click a point to see where it is in the graph."
    return Columns([7, 5], [left, [_graph(placed, fill, shown.selection, tall(RESERVED)), Text(said)]])


def _scene(run: Run, rows: np.ndarray, made: Frame, fill: Fill, *, of_nodes: bool = False) -> GraphScene:
    membership = run.dataset.membership
    return run_scenes.embedding_scene(run.dataset, rows, made.points[:, :2], run.id, of_nodes=of_nodes) | {
        "fill": scenes.fill_rows(fill, membership[rows] if of_nodes and membership is not None else rows),
        "depth": made.points[:, 2] if made.points.shape[1] > 2 else None,
    }


def _about(made: Frame, *sentences: object) -> Element:
    """How the points were placed, or how far the t-SNE is that will take their place."""
    if made.pending:
        return Progress(made.pending, "t-SNE" + " (this is PCA)" * made.linear, compact=True)
    return caption(made.how, *sentences)


def _whose(run: Run) -> str:
    return "Points must share one space, so all are by fold 1, which trained on most." * folds.has_folds(run)


def _graph(placed: Layout, fill: Fill, selection: tuple[str, ...], height: str) -> Canvas:
    membership = placed.dataset.membership
    scene, rows = placed.scene(
        fill if membership is None else scenes.fill_rows(fill, membership), selection, opened=True
    )
    scene |= {"legend": False, "title": "The graph"}
    return node_canvas("graph", scene, placed.dataset.graph.ids[rows], selection, height)


def _points(
    run: Run, states: np.ndarray, vectors: np.ndarray, rows: np.ndarray, made: Frame, fill: Fill, shown: _Shown
) -> Canvas:
    """The projection of ``vectors``, which are the ``rows`` of a layer's node ``states``, or of their graphs'."""
    dataset, selected = run.dataset, selected_rows(run.dataset.graph, shown.selection)
    scene = _scene(run, rows, made, fill) | {"dims": len(selected) > 1 and not dataset.many}
    if not dataset.many:
        del scene["labels"]
    if len(selected) == 1 and not dataset.many and selected[0] in rows:
        joined_to = np.flatnonzero(np.isin(rows, dataset.graph.neighbours(selected)))
        ends = np.stack([np.full(len(joined_to), np.searchsorted(rows, selected[0])), joined_to])
        scene["links"] = {"ends": ends, "color": palette.UNKNOWN, "name": "its edges"}
    if shown.edges:
        part = dataset.graph if len(rows) == dataset.graph.num_nodes else dataset.graph.subgraph(rows)
        edges, left_out = scenes.drawn_edges(part, scenes.LIVE_EDGES, edge_style(dataset.graph))
        scene |= {"edges": edges, "note": "; ".join(filter(None, [scene["note"], left_out]))}
    if _is_group(run, selected):
        at = embeddings.place(_pooled(run, states, selected), vectors, made.points, linear=made.linear)
        scene["landmark"] = {"at": at, "name": "pooled" if made.linear else "pooled (by its nearest)"}
    if (membership := dataset.membership) is None:
        return node_canvas("embedding", scene, dataset.graph.ids[rows], shown.selection, tall(RESERVED))

    def open_graphs(event: Event) -> Changes:
        if event.get("identity") != run.id:
            return {}
        return {"selection": tuple(dataset.graph.ids[dataset.nodes_of(rows[event["selection"]])])}

    scene["selection"] = np.flatnonzero(np.isin(rows, membership[selected])).tolist()
    return Canvas("embedding", scene, tall(RESERVED), open_graphs)


def _is_group(run: Run, selected: np.ndarray) -> bool:
    """Several nodes, and in a set of graphs a part of one of them."""
    if (membership := run.dataset.membership) is None or len(selected) < 2:
        return len(selected) > 1
    graphs = np.unique(membership[selected])
    return len(graphs) == 1 and len(selected) < len(run.dataset.nodes_of(graphs))


def _pooled(run: Run, states: np.ndarray, selected: np.ndarray) -> np.ndarray:
    return embeddings.pool(states[selected], np.zeros(len(selected), dtype=int), embeddings.readout(run))[0]


def _selection_table(
    run: Run, layers: dict[int, np.ndarray], layer: int, fill: Fill, selection: tuple[str, ...]
) -> Canvas:
    """One node's neighbours, a group's pooled embedding, or else the smoothness of every layer."""
    dataset, states = run.dataset, layers[layer]
    graph, membership, selected = dataset.graph, dataset.membership, selected_rows(dataset.graph, selection)
    if len(selected) == 1:
        node_fill = fill if membership is None else scenes.fill_rows(fill, membership)
        scene = figures.neighbours_table(graph, node_fill, states, int(selected[0]))
    elif len(selected) and (membership is None or np.ptp(membership[selected]) == 0):
        pooled, vectors = _pooled(run, states, selected), embeddings.of_points(run, states)
        near = embeddings.nearest(vectors, pooled)[0][:5]
        names = (graph_names(dataset, near) if dataset.many else graph.shown_names[near]).tolist()
        colors = tables.colors_of(fill, near)
        scene = figures.pooled_table(pooled, embeddings.readout(run), len(selected), names, colors, vectors[near])
    else:
        scene = figures.smoothness_table(graph, {_layer_names(run)[index]: each for index, each in layers.items()})
    return node_table("about", scene, tall(RESERVED, 0.45))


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


def _input_note(run: Run, found: Arrays) -> str:
    if run.recipe.inputs.features in ("one-hot", "learned"):
        return "The inputs are ids, all equally far apart, so this layout is arbitrary."
    kept = found["vectors"].shape[1]
    return f"The {found['width']:,} features are cut to their {kept} strongest directions." * bool(
        kept < found["width"]
    )
