"""The selected nodes, which all views share: their rows, the canvases that change them, and the search box."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice
from typing import cast

import numpy as np

from gnnviz.caching import while_alive
from gnnviz.figures.types import MatrixScene, NodeScene, Scene, TableScene
from gnnviz.graphs import Dataset, Graph, molecules
from gnnviz.graphs.statistics import degrees
from gnnviz.views.board import Canvas, Changes, Event
from gnnviz.views.controls import Picker

_LISTED_NODES = 3000
_EXAMPLE_DEGREE = 5


def selected_rows(graph: Graph, selection: Sequence[str]) -> np.ndarray:
    """The rows of the selected nodes that this graph has."""
    return np.array([graph.index[node] for node in selection if node in graph.index], dtype=np.int64)


@while_alive
def example(graph: Graph) -> int:
    """The row of a node with few enough neighbours to follow."""
    return int(np.abs(degrees(graph) - _EXAMPLE_DEGREE).argmin())


def selected_or_example(graph: Graph, selection: Sequence[str]) -> int:
    rows = selected_rows(graph, selection)
    return int(rows[0]) if len(rows) else example(graph)


def node_canvas(
    name: str, scene: NodeScene | MatrixScene, ids: np.ndarray, selection: Sequence[str], height: str
) -> Canvas:
    """A canvas whose points are the nodes with these ids. It shows the selection, and changes it."""
    chosen = set(selection)
    rows = [row for row, node in enumerate(ids) if node in chosen] if chosen else []

    def select(event: Event) -> Changes:
        if event.get("identity") != scene["identity"]:
            return {}
        return {"selection": tuple(ids[row] for row in event["selection"] if 0 <= row < len(ids))}

    return Canvas(name, cast(Scene, {**scene, "selection": rows}), height, select, ids)


def node_table(name: str, scene: TableScene, height: str) -> Canvas:
    """A table whose ``keys`` are node ids. A click on a row selects that node."""
    return Canvas(name, scene, height, lambda event: {"selection": (str(event["key"]),)})


def find(graph: Graph, words: str) -> list[int]:
    """The row of the node with this id, or else the rows of all whose name or id holds the words, the closest first."""
    if words in graph.index:
        return [graph.index[words]]
    wanted, names = words.strip().casefold(), graph.shown_names
    rows = [
        row for row, name in enumerate(names) if wanted in name.casefold() or wanted == graph.own_ids[row].casefold()
    ]
    return sorted(rows, key=lambda row: len(names[row]))


def _labels(graph: Graph, rows: Sequence[int]) -> dict[str, str]:
    """By id."""
    ids, names = graph.ids, graph.shown_names
    return {ids[row]: ids[row] if names[row] == ids[row] else f"{names[row]} ({ids[row]})" for row in rows}


@while_alive
def _listed(graph: Graph) -> dict[str, str]:
    """Of a large graph only the best-connected nodes are listed; any other can be typed."""
    return _labels(graph, np.sort(np.argsort(-degrees(graph), kind="stable")[:_LISTED_NODES]).tolist())


def node_search(
    graph: Graph,
    name: str,
    label: str,
    on_pick: Callable[[int], Changes],
    width: int = 160,
    among: np.ndarray | None = None,
) -> Picker[str]:
    """A search box that reports a node's row. It offers all nodes, or those that ``among`` marks."""
    labels = _listed(graph) if among is None else _labels(graph, np.flatnonzero(among)[:_LISTED_NODES].tolist())

    def found(words: str) -> dict[str, str]:
        return _labels(graph, [row for row in find(graph, words) if among is None or among[row]])

    matches = found if (graph.num_nodes if among is None else among.sum()) > len(labels) else None
    return Picker(name, label, labels, lambda node: on_pick(graph.index[node]), width, search=True, matches=matches)


@while_alive
def _molecules(dataset: Dataset) -> dict[str, str]:
    """Each molecule's name and number, by the id of its first atom."""
    names = molecules.graph_names(dataset, np.arange(dataset.num_graphs))
    firsts = dataset.graph.ids[molecules.first_nodes(dataset)]
    return {node: f"{name} ({row})" for row, (node, name) in enumerate(zip(firsts, names, strict=True))}


def finder(dataset: Dataset) -> Picker[str]:
    if molecules.from_smiles(dataset):
        every = _molecules(dataset)

        def matches(words: str) -> dict[str, str]:
            return {node: name for node, name in every.items() if words.strip().casefold() in name.casefold()}

        first = dict(islice(every.items(), _LISTED_NODES))
        return Picker("finder", "Find a molecule", first, lambda node: {"selection": (node,)}, 170, True, matches)
    graph = dataset.graph
    return node_search(graph, "finder", "Find a node", lambda row: {"selection": (graph.ids[row],)})
