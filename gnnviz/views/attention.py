"""A run's weights on its edges: on the graph, in summary, and for the selected node."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gnnviz.analysis import attention, folds, message_relations
from gnnviz.analysis.attention import MEAN, ROLLOUT, EdgeWeights
from gnnviz.figures import attention as figures
from gnnviz.figures import run_scenes
from gnnviz.figures.attention import WeightFilter
from gnnviz.figures.types import GraphScene
from gnnviz.graphs import Dataset
from gnnviz.jobs.work import inspection
from gnnviz.runs import Run, Snapshot
from gnnviz.views import subgraphs, timeline
from gnnviz.views.board import (
    Board,
    Canvas,
    Columns,
    Element,
    JobAnswer,
    Markdown,
    Progress,
    Space,
    Text,
    caption,
    tall,
)
from gnnviz.views.controls import Popover, choice, layer_choice
from gnnviz.views.layout import Layout, lay_out, target_fill
from gnnviz.views.selection import finder, node_canvas, node_table, selected_rows
from gnnviz.views.view import Context, Options, View

EVERY_HEAD = -2
_COURSES = 6
_WORKED_OUT = 200
_HEIGHT, _HALF = tall(timeline.RESERVED), tall(timeline.RESERVED, 0.5, less=4.5)

Scale = Literal["raw", "relative"]
_SCALES: dict[Scale, str] = {"raw": "Raw", "relative": "Relative"}


class AttentionOptions(Options):
    layer: int | None = None  # from 0, or ``ROLLOUT``
    head: int = MEAN  # from 0, or ``MEAN`` or ``EVERY_HEAD``
    scale: Scale | None = None
    threshold: float = 0
    relative_threshold: float = 0
    top: int = 0  # of each node's messages; 0 is all


@dataclass(frozen=True)
class _Shown:
    """The options as they apply to this run."""

    selection: tuple[str, ...]
    layer: int = 0
    head: int = MEAN
    every_head: bool = False
    weight_filter: WeightFilter = WeightFilter()  # noqa: RUF009, as it is frozen


def has_weights(run: Run) -> bool:
    snapshot = run.snapshot()
    return bool(snapshot.weighted_layers) if snapshot else run.status.active


def _board(context: Context, options: AttentionOptions) -> Board:
    run, dataset = context.the_run, context.dataset
    controls, shown = _controls(first, dataset, options) if (first := run.snapshot(0)) else ([], _Shown(()))
    toolbar, placed = [*controls, Space(), finder(dataset)], lay_out(context, dataset)
    if not placed.ready:
        return Board(placed.unfolding("unfolding", target_fill(dataset), _HEIGHT), toolbar)

    def draw(snapshot: Snapshot) -> list[Element]:
        snapshot, pending = _with_selection(context, snapshot, shown)
        if (weights := attention.weights_of(snapshot, shown.layer)) is None:
            return [Text("This layer has no edge weights at this epoch.", "info")]
        left = _on_graph(placed, weights, shown, _whose(run, snapshot, weights))
        if pending:
            return [Columns([7, 5], [left, [Progress(pending, "Working out the selection's weights", compact=True)]])]
        return [Columns([7, 5], [left, _side_panel(run, snapshot, weights, shown)])]

    return Board([*placed.progress, *timeline.follow(run, options.epoch, draw)], toolbar, live=True)


ATTENTION = View("attention", AttentionOptions, _board, page="attention")


def _controls(first: Snapshot, dataset: Dataset, options: AttentionOptions) -> tuple[list[Element], _Shown]:
    layers = {index: f"Layer {index + 1}" for index in first.weighted_layers or [0]}
    unbroken = len(layers) == len(first.layers) > 1 and first.rows is None
    layer = layer_choice(layers | ({ROLLOUT: "Roll-out"} if unbroken else {}), options.layer)
    weights, heads = attention.weights_of(first, layer.value) if layer.value != ROLLOUT else None, []
    if weights and weights.heads > 1:
        labels = head_labels(weights)
        heads = [replace(choice("head", "Head", labels, options.head, width=150), searchable=False)]
    usual: Scale = "relative" if subgraphs.too_large(dataset) else "raw"
    scale = choice("scale", "Scale", _SCALES, options.scale, usual, style="buttons")
    relative = scale.value == "relative"
    steps = {step: str(step) for step in (index / (10 if relative else 50) for index in range(51))}
    least = (
        choice("relative_threshold", "Threshold (× uniform)", steps, options.relative_threshold, style="slider")
        if relative
        else choice("threshold", "Threshold (weight)", steps, options.threshold, style="slider")
    )
    counts = {count: str(count or "all") for count in [*range(1, 11), 0]}
    top = choice("top", "Top k for each node", counts, options.top, 0, style="slider")
    head, weight_filter = heads[0].value if heads else MEAN, WeightFilter(relative, least.value, top.value)
    shown = _Shown(options.selection, layer.value, max(head, MEAN), head == EVERY_HEAD, weight_filter)
    return [layer, *heads, scale, Popover("filter", "Filter", "filter_alt", [least, top])], shown


def head_labels(weights: EdgeWeights) -> dict[int, str]:
    part = figures.PARTS[weights.kind]
    each = {index: f"{part.capitalize()} {index + 1}" for index in range(weights.heads)}
    return {MEAN: f"Mean of {part}s", EVERY_HEAD: f"All {part}s"} | each


def _whose(run: Run, snapshot: Snapshot, weights: EdgeWeights) -> str:
    if not folds.has_folds(run) or weights.kind == "coefficients":
        return ""
    if folds.first_only(run, snapshot):
        return "This run kept only fold 1's, though other folds predict most graphs."
    return "From each graph's test fold."


def _with_selection(context: Context, snapshot: Snapshot, shown: _Shown) -> tuple[Snapshot, JobAnswer | None]:
    """A run that keeps a sample of its nodes has the selected ones worked out by a job, which may still be pending."""
    run, rows = context.the_run, np.sort(selected_rows(context.dataset.graph, shown.selection)[:_WORKED_OUT])
    if snapshot.rows is None or run.recipe.own or np.isin(rows, snapshot.rows).all():
        return snapshot, None
    epoch = inspection.epoch_key(
        run, (run.snapshot(snapshot.epoch) or snapshot).epoch
    )  # only a kept one can be rebuilt
    answer = context.ask(inspection.readings(run.id, epoch, rows.tolist()))
    return (_WorkedOut.from_arrays(answer.result), None) if answer.result else (snapshot, answer)


class _WorkedOut(Snapshot):
    @property
    def note(self) -> str:
        return f"Worked out for {len(self.held(0)[0]):,} of {self.num_nodes:,} nodes."


def _senders(dataset: Dataset, weights: EdgeWeights, nodes: np.ndarray) -> tuple[GraphScene, np.ndarray, EdgeWeights]:
    """Of a graph too large to draw: the selected nodes or else some others, their senders, and what they receive."""
    received, most, whose = (
        np.bincount(weights.edges[1], minlength=weights.count),
        subgraphs.NEAREST_NODES,
        "the selection",
    )
    if not len(nodes):
        nodes, whose = np.random.default_rng(0).permutation(np.flatnonzero(received)), "a few random nodes"
    nodes = nodes[: max(1, np.searchsorted(np.cumsum(received[nodes] + 1), most))]
    own = weights.into(nodes)
    rows = tuple(np.union1d(nodes, own.edges[0, :most]).tolist())
    some = f"{most} of the {len(own.values):,}" if len(own.values) > most else "The"
    return *subgraphs.part(dataset.graph, rows, {"fill": target_fill(dataset)}, f"{some} messages into {whose}"), own


def _on_graph(placed: Layout, weights: EdgeWeights, shown: _Shown, whose: str) -> list[Element]:
    dataset, weight_filter = placed.dataset, shown.weight_filter
    nodes, large = selected_rows(dataset.graph, shown.selection), subgraphs.too_large(dataset)
    if large:
        scene, rows, weights = _senders(dataset, weights, nodes)
    else:
        scene, rows = placed.scene(target_fill(dataset), shown.selection)
    selected, within = np.flatnonzero(np.isin(rows, nodes)), figures.within(weights, rows)
    if shown.every_head:
        heads = figures.overview(scene, within, weight_filter) | {"selection": selected.tolist()}
        picture = Canvas("heads", heads, _HEIGHT, lambda event: {"head": event["picked"]})
    else:
        drawn = figures.on_graph(scene, within.head(shown.head), weight_filter, selected)
        drawn["note"] = drawn["note"] or (scene["note"] if dataset.many or large else None)
        picture = node_canvas("attention", drawn, dataset.graph.ids[rows], shown.selection, _HEIGHT)
    rolled = f"A thicker arrow brings a node more of an input: each layer's {figures.NAMES[weights.kind]}, multiplied."
    said = caption(
        rolled if shown.layer == ROLLOUT else run_scenes.WEIGHT_MEANINGS[weights.kind],
        whose,
        weight_filter.relative and "Thickest is 4× uniform.",
        (weight_filter.least or weight_filter.top) and "Filtered.",
        shown.every_head and "Click one to open it.",
        weights.note,
    )
    return [picture, said]


def _side_panel(run: Run, snapshot: Snapshot, weights: EdgeWeights, shown: _Shown) -> list[Element]:
    """Two small panels: about the selected node, or else about the selected group or the whole graph."""
    selected = selected_rows(run.dataset.graph, shown.selection)
    own = weights.into(selected) if len(selected) else weights
    gaussians = _gaussians(run, snapshot, weights, selected, shown)
    if len(selected) == 1 and len(own.values):
        return [_ranking(run, snapshot, own, shown), *_course(run, snapshot, own, shown), *gaussians]
    if len(selected) and snapshot.rows is not None and not np.isin(selected, snapshot.rows).any():
        return [Text(f"{snapshot.note} The selection is not among them.", "info"), *gaussians]
    spread, target, tables = attention.entropy(own), run.dataset.graph.target, []
    if spread is not None:
        whose = f" ({len(selected):,} selected)" if len(selected) else ""
        tables.append(Canvas("entropy", figures.entropy_table(own, spread, whose), _HALF))
        if target and target.classes and target.known.any():
            scene = figures.class_table(own.head(shown.head), target, shown.weight_filter.relative)
            tables.append(Canvas("classes", scene, _HALF))
    if shown.layer != ROLLOUT and not run.dataset.many and message_relations.tells_relations(run):
        scene = figures.relation_table(*message_relations.shares(run, own.head(shown.head)))
        tables = [Canvas("relations", scene, _HALF), *tables[-1:]]
    return [*gaussians, *tables, Markdown(f"**{figures.verdict(own, spread)}**")]


def _gaussians(
    run: Run, snapshot: Snapshot, weights: EdgeWeights, selected: np.ndarray, shown: _Shown
) -> list[Element]:
    fold = folds.weighing_fold(run, snapshot, selected)
    if shown.layer == ROLLOUT or not (kernels := attention.gaussians(snapshot, shown.layer, fold)):
        return []
    scene = figures.gaussians_scene(*kernels, shown.head, np.isin(weights.edges[1], selected))
    whose = f"These are fold {fold + 1}'s." * folds.has_folds(run)
    return [
        Canvas("gaussians", scene, _HALF),
        caption("An edge near a Gaussian's centre weighs most. Rings are at ¼, ½ and 1σ.", whose),
    ]


def _ranking(run: Run, snapshot: Snapshot, own: EdgeWeights, shown: _Shown) -> Canvas:
    """``own`` is what one node receives."""
    node, dataset = int(own.edges[1, 0]), run.dataset
    worked = int(own.values.max(axis=0).argmax()) if shown.head == MEAN else shown.head
    steps = {} if shown.layer == ROLLOUT else attention.arithmetic(snapshot, shown.layer, worked, node)
    by = (
        message_relations.written(run, own.edges)
        if shown.layer != ROLLOUT and message_relations.tells_relations(run)
        else None
    )
    scene = figures.ranking_table(
        dataset.graph, target_fill(dataset), node, own, shown.head, shown.weight_filter, steps, worked, by
    )
    return node_table("ranking", scene, _HALF)


def _course(run: Run, snapshot: Snapshot, own: EdgeWeights, shown: _Shown) -> list[Element]:
    if isinstance(snapshot, _WorkedOut):
        return [Text("This node's course over the epochs was not kept. Move the slider to work out another epoch.")]
    sources = own.edges[0, figures.ranked(own, shown.head, shown.weight_filter)]
    epochs, raw, relative = attention.weights_by_epoch(run, shown.layer, shown.head, int(own.edges[1, 0]), sources)
    values, title = (relative, "× uniform") if shown.weight_filter.relative else (raw, figures.NAMES[own.kind])
    names = run.dataset.graph.shown_names[sources[:_COURSES]].tolist()
    return [
        Canvas("course", figures.history_chart(names, epochs, values, title, snapshot.epoch), _HALF),
        Text("Each line is one neighbour's weight. Click a row to go to that node."),
    ]
