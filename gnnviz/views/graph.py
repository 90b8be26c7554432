"""The graph as it is, before any training: its picture, its key numbers and its distributions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gnnviz.analysis.coarsening import is_grouped
from gnnviz.caching import cached
from gnnviz.figures import colouring, scenes
from gnnviz.figures.distributions import degree_distribution, target_distribution
from gnnviz.figures.types import Fill
from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.statistics import components, degrees
from gnnviz.views import graph_facts, subgraphs
from gnnviz.views.board import Board, Box, Canvas, Columns, Element, Markdown, Text, tall
from gnnviz.views.controls import choice
from gnnviz.views.layout import graph_picture, target_fill
from gnnviz.views.selection import selected_rows
from gnnviz.views.text import plain
from gnnviz.views.view import Context, Options, View

_COLUMN = "column:"
_COLOURED_COMPONENTS = 10
_LISTED_NAMES = 10


class GraphOptions(Options):
    colour: str | None = None  # "target", "degree", "component", or "column:" and a node column's name


def _board(context: Context, options: GraphOptions) -> Board:
    dataset = context.dataset
    colour = choice("colour", "Colour by", _colourings(dataset), options.colour, width=210)
    picture = graph_picture(context, "graph", _fill(dataset, colour.value), options.selection, tall(165))
    facts = [
        *graph_facts.key_numbers(context),
        _selected(dataset.graph, options.selection),
        *graph_facts.leak_warnings(dataset.notes),
    ]
    report = [graph_facts.import_report(dataset.notes)] if dataset.notes else []
    top = Columns([7, 2], [[*picture, Text(dataset.about or dataset.name)], facts], "medium")
    return Board([top, *report, _distributions(dataset)], [colour])


GRAPH = View("graph", GraphOptions, _board, page="graph")


def preview(reserved: int = 205) -> View[Options]:
    """The picture alone, in the colours of the labels, under ``reserved`` pixels of a page that has nothing else yet."""

    def build(context: Context, options: Options) -> Board:
        return Board(graph_picture(context, "graph", target_fill(context.dataset), options.selection, tall(reserved)))

    return View("preview", Options, build, page="graph")


def _colourings(dataset: Dataset) -> dict[str, str]:
    names = {"target": dataset.target.name} if dataset.target else {}
    names |= {name: name for name in (["degree"] if subgraphs.too_large(dataset) else ["degree", "component"])}
    names |= {_COLUMN + name: name for name in dataset.graph.columns}
    return {value: f"Colour: {name}" for value, name in names.items()}


@cached(4)
def _fill(dataset: Dataset, colour: str) -> Fill:
    graph = dataset.graph
    if colour == "target":
        return target_fill(dataset)
    if colour == "degree":
        return scenes.value_fill("degree", degrees(graph))
    if colour != "component":
        return colouring.column_fill(graph, colour.removeprefix(_COLUMN))
    component = components(graph)
    rank = np.argsort(np.argsort(-np.bincount(component), kind="stable"))[component]
    names = [f"{place + 1}" for place in range(min(rank.max() + 1, _COLOURED_COMPONENTS))]
    index = np.where(rank < _COLOURED_COMPONENTS, rank, -1)
    return scenes.class_fill("component, largest first", names, index, "smaller")


def _selected(graph: Graph, selection: Sequence[str]) -> Element:
    """The selected node with its neighbours, or the selected group, or how to select."""
    rows = selected_rows(graph, selection)
    if not len(rows):
        first = "Click a disc to open a neighbourhood in it." if is_grouped(graph) else "Click a node to select it."
        return Text(f"{first} Drag to pan, scroll to zoom, and Shift-drag to select many.")
    if len(rows) > 1:
        heading, said = f"**{len(rows):,} nodes selected**", _listed(graph.shown_names[rows])
    else:
        target, neighbours = graph.target, graph.shown_names[graph.neighbours(rows)]
        label = f" · {plain(target.labels(target.values[rows])[0])}" if target and target.known[rows[0]] else ""
        heading = f"**Node {plain(graph.shown_names[rows[0]])}**{label}"
        said = f"Joined to {_listed(neighbours)}." if len(neighbours) else "It is joined to no other node."
    return Box([Markdown(heading), Text(said)], "selected", border=True)


def _listed(names: np.ndarray) -> str:
    more = len(names) - _LISTED_NAMES
    return ", ".join(names[:_LISTED_NAMES]) + f" and {more:,} more" * (more > 0)


@cached(4)
def _distributions(dataset: Dataset) -> Columns:
    target = dataset.target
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
