"""The selected nodes, which all views share: their rows, the canvases that change them, and the search box."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from gnnviz.caching import while_alive
from gnnviz.errors import GnnvizError
from gnnviz.figures.types import MatrixScene, NodeScene, Scene, TableScene
from gnnviz.graphs import Graph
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


def find(graph: Graph, words: str) -> int | None:
    """The row of the node with this id, or else with this name, or else the first whose name contains the words."""
    if words in graph.index:
        return graph.index[words]
    wanted, names = words.strip().casefold(), [name.casefold() for name in graph.shown_names]
    return names.index(wanted) if wanted in names else next((i for i, name in enumerate(names) if wanted in name), None)


@while_alive
def _listed(graph: Graph) -> tuple[dict[str, int], dict[str, str]]:
    """Rows by label, and the labels. Of a large graph only the best-connected nodes are listed; any other can be typed."""
    listed = np.sort(np.argsort(-degrees(graph), kind="stable")[:_LISTED_NODES]).tolist()
    ids, names = graph.ids, graph.shown_names
    rows = {ids[row] if names[row] == ids[row] else f"{names[row]} ({ids[row]})": row for row in listed}
    return rows, {label: label for label in rows}


def node_search(
    graph: Graph, name: str, label: str, on_pick: Callable[[int], Changes], width: int = 160
) -> Picker[str]:
    """A search box that reports a node's row."""
    rows, labels = _listed(graph)

    def pick(words: str) -> Changes:
        if (row := rows[words] if words in rows else find(graph, words)) is None:
            raise GnnvizError(f"No node is called '{words}'. Try a part of its name.")
        return on_pick(row)

    return Picker(name, label, labels, pick, width, search=True, takes_text=graph.num_nodes > len(rows))


def finder(graph: Graph) -> Picker[str]:
    return node_search(graph, "finder", "Find a node", lambda row: {"selection": (graph.ids[row],)})
