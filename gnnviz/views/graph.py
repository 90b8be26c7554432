"""The graph as it is, before any training: its picture, its key numbers and its distributions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gnnviz.analysis.coarsening import is_grouped
from gnnviz.caching import cached
from gnnviz.figures import colouring, edges, scenes
from gnnviz.figures.distributions import degree_distribution, target_distribution
from gnnviz.figures.edges import EdgeColour, EdgeStyle, edge_style
from gnnviz.figures.types import Fill, NodeFields
from gnnviz.graphs import Dataset, Graph, Target
from gnnviz.graphs.statistics import components, degrees
from gnnviz.views import edge_filters, graph_facts, subgraphs
from gnnviz.views.board import Board, Box, Canvas, Columns, Element, Markdown, Text, tall
from gnnviz.views.controls import choice
from gnnviz.views.layout import graph_picture, target_fill
from gnnviz.views.selection import selected_rows
from gnnviz.views.text import plain
from gnnviz.views.view import Context, Options, View

_COLUMN, _TARGET = "column:", "target:"
_COLOURED_COMPONENTS = 10
_LISTED_NAMES = 10


class GraphOptions(Options):
    per_graph = ("types", "times")

    # "target", "kind", "none", "degree", "component", "target:" and one of a group of targets, or "column:" and a node column
    colour: str | None = None
    edge_colour: EdgeColour | None = None
    types: tuple[str, ...] = ()  # the names of the only types of edge that are drawn, if there are any
    times: tuple[float, float] | None = None  # the earliest and the latest that are drawn, as the edges hold them


def _board(context: Context, options: GraphOptions) -> Board:
    dataset, graph = context.dataset, context.dataset.graph
    colour = choice("colour", "Colour by", _colourings(dataset), options.colour, width=210)
    style = edge_style(graph, options.edge_colour, options.types, options.times)
    filters = edge_filters.controls(graph, style)
    height, fill = tall(197 + edge_filters.ROOM * bool(filters)), _fill(dataset, colour.value)
    picture = graph_picture(context, "graph", fill, options.selection, height, _faded(graph, style), style)
    if filters:
        picture.append(Box([Columns([1] * len(filters), [[one] for one in filters], "medium")], "edge-filters"))
    facts = [
        *graph_facts.key_numbers(context),
        _selected(graph, options.selection, style),
        *graph_facts.leak_warnings(dataset.notes),
    ]
    report = [graph_facts.import_report(dataset.notes)] if dataset.notes else []
    top = Columns([7, 2], [[*picture, Text(dataset.about or dataset.name)], facts], "medium")
    return Board(
        [top, *report, _distributions(dataset, _target(dataset, colour.value))], [colour, *_edge_colour(graph, style)]
    )


GRAPH = View("graph", GraphOptions, _board, page="graph")


def preview(reserved: int = 205) -> View[Options]:
    """The picture alone, in the colours of the labels, under ``reserved`` pixels of a page that has nothing else yet."""

    def build(context: Context, options: Options) -> Board:
        return Board(graph_picture(context, "graph", target_fill(context.dataset), options.selection, tall(reserved)))

    return View("preview", Options, build, page="graph")


def _colourings(dataset: Dataset) -> dict[str, str]:
    target = dataset.target
    names = {"target": target.name} if target else {}
    if target and target.group:
        names |= {_TARGET + name: name for name in target.group.names if name != target.name}
    names |= {"kind": "kind"} if dataset.graph.kinds else {}
    names |= {"none": "none"} if edges.colourings(dataset.graph)[0] != "none" else {}  # so that the edges' stand out
    names |= {name: name for name in (["degree"] if subgraphs.too_large(dataset) else ["degree", "component"])}
    names |= {_COLUMN + name: name for name in dataset.graph.columns}
    return {value: f"Colour: {name}" for value, name in names.items()}


def _edge_colour(graph: Graph, style: EdgeStyle) -> list[Element]:
    target = graph.edge_table.target if graph.edge_table else None
    words = {"none": "one colour", "target": target.name if target else ""}
    labels = {by: f"Edges: {words.get(by, by)}" for by in edges.colourings(graph)}
    return [choice("edge_colour", "Colour of the edges", labels, style.by, width=180)] if len(labels) > 1 else []


def _faded(graph: Graph, style: EdgeStyle) -> NodeFields:
    """A node that the filters leave no edge turns grey."""
    if not style.filters:
        return {}
    confidence = np.zeros(graph.num_nodes, dtype=np.uint8)
    confidence[edge_filters.kept_ends(graph, style)] = 255
    return {"confidence": confidence, "note": None if confidence.all() else "Pale nodes have no edge left"}


@cached(2)
def _target(dataset: Dataset, colour: str) -> Target | None:
    """The one of a group that is the colour, or else the dataset's own."""
    group = dataset.target.group if dataset.target else None
    return group.target(colour.removeprefix(_TARGET)) if group and colour.startswith(_TARGET) else dataset.target


@cached(4)
def _fill(dataset: Dataset, colour: str) -> Fill:
    graph = dataset.graph
    if colour == "target" or colour.startswith(_TARGET):
        return target_fill(dataset, _target(dataset, colour))
    if colour == "none":
        return scenes.one_colour(graph)
    if colour == "kind":
        return scenes.kind_fill(graph)
    if colour == "degree":
        return scenes.value_fill("degree", degrees(graph))
    if colour != "component":
        return colouring.column_fill(graph, colour.removeprefix(_COLUMN))
    component = components(graph)
    rank = np.argsort(np.argsort(-np.bincount(component), kind="stable"))[component]
    names = [f"{place + 1}" for place in range(min(rank.max() + 1, _COLOURED_COMPONENTS))]
    index = np.where(rank < _COLOURED_COMPONENTS, rank, -1)
    return scenes.class_fill("component, largest first", names, index, "smaller")


def _selected(graph: Graph, selection: Sequence[str], style: EdgeStyle) -> Element:
    """The selected node with its neighbours, or the selected group, or how to select."""
    rows = selected_rows(graph, selection)
    if not len(rows):
        first = "Click a disc to open a neighbourhood in it." if is_grouped(graph) else "Click a node to select it."
        return Text(f"{first} Drag to pan, scroll to zoom, and Shift-drag to select many.")
    if len(rows) > 1:
        heading, said = f"**{len(rows):,} nodes selected**", _listed(graph.shown_names[rows])
    else:
        target, neighbours = graph.target, graph.shown_names[_neighbours(graph, rows[0], style)]
        label = f" · {plain(target.labels(target.values[rows])[0])}" if target and target.known[rows[0]] else ""
        kind = f" · {plain(graph.kinds.names[graph.kinds.codes[rows[0]]])}" if graph.kinds else ""
        name = (graph.own_ids if graph.names is None else graph.names)[rows[0]]
        heading = f"**Node {plain(name)}**{kind}{label}"
        said = f"Joined to {_listed(neighbours)}." if len(neighbours) else "It is joined to no other node."
        said += " Only the chosen types and times count here." * style.filters
    return Box([Markdown(heading), Text(said)], "selected", border=True)


def _neighbours(graph: Graph, row: int, style: EdgeStyle) -> np.ndarray:
    ends = edge_filters.kept_ends(graph, style)
    return np.setdiff1d(ends[:, (ends == row).any(axis=0)], row)


def _listed(names: np.ndarray) -> str:
    more = len(names) - _LISTED_NAMES
    return ", ".join(names[:_LISTED_NAMES]) + f" and {more:,} more" * (more > 0)


@cached(4)
def _distributions(dataset: Dataset, target: Target | None) -> Columns:
    left: list[Element] = [
        Canvas("degrees", degree_distribution(degrees(dataset.graph)), "280px"),
        Text("How many nodes have each number of edges. A long tail means hubs."),
    ]
    if target is None or not target.known.any():
        return Columns([1, 1], [left, []])
    said = (
        "Always guessing the largest class sets the score that a model has to beat."
        if target.classes
        else "The values that a regression has to predict."
    )
    scene = target_distribution(target, "graphs" if dataset.many else "nodes")
    return Columns([1, 1], [left, [Canvas("target", scene, "280px"), Text(said)]])
