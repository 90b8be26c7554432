"""A graph that has too many nodes to draw is shown as an overview, or as the neighbourhood of what is selected."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gnnviz.analysis import excerpt, grouping, layout
from gnnviz.analysis.grouping import Groups
from gnnviz.caching import cached, while_alive
from gnnviz.figures import portions
from gnnviz.figures.types import Scene
from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.statistics import degrees
from gnnviz.jobs.work import graphs as graph_jobs
from gnnviz.runs import Store
from gnnviz.ui import state, work

NEAREST_NODES = 150
_EXAMPLE_DEGREE = 5


def needed(dataset: Dataset) -> bool:
    return not dataset.many and grouping.is_grouped(dataset.graph)


def selected(graph: Graph) -> np.ndarray:
    """The rows of the selected nodes that this graph has."""
    return np.array([graph.index[node] for node in state.session().selection if node in graph.index], dtype=np.int64)


@while_alive
def example(graph: Graph) -> int:
    """A node with few enough neighbours to follow."""
    return int(np.abs(degrees(graph) - _EXAMPLE_DEGREE).argmin())


def groups(dataset: Dataset, place: str) -> Groups | None:
    """``None`` while its progress is shown here. Call it outside any fragment."""
    return work.result(graph_jobs.groups(Store().keep(dataset)), "Make the overview", place=place)


def scene(graph: Graph, found: Groups | None, fields: Scene) -> tuple[Scene, np.ndarray]:
    """The scene, and the row that a click on each of its points selects. Without groups, it shows some neighbourhood."""
    nodes = selected(graph).tolist()
    if found and not nodes:
        return portions.overview_scene(graph, found, fields), found.hubs
    shown, rows = around(graph, nodes or [example(graph)], fields, NEAREST_NODES)
    return shown | {"note": shown["note"] + ". Click beside them for the overview" * bool(found), "dims": False}, rows


def around(graph: Graph, nodes: Sequence[int], fields: Scene, most: int) -> tuple[Scene, np.ndarray]:
    """The scene of some nodes' neighbourhood, and its rows."""
    rows = nearest(graph, tuple(dict.fromkeys(nodes)), most)
    note = f"The {len(rows)} nearest of {graph.num_nodes:,} nodes"
    return part(graph, rows, fields, note if len(nodes) <= most else f"{most} of the {len(nodes):,} selected nodes")


@cached(16)
def nearest(graph: Graph, nodes: tuple[int, ...], most: int) -> tuple[int, ...]:
    return tuple(excerpt.neighbourhood(graph, nodes, most).tolist())


def part(graph: Graph, rows: tuple[int, ...], fields: Scene, note: str) -> tuple[Scene, np.ndarray]:
    """The scene of a few ascending ``rows``, and those as an array."""
    return portions.part_scene(graph, np.array(rows), *_laid_out(graph, rows), fields, note), np.array(rows)


@cached(16)
def _laid_out(graph: Graph, rows: tuple[int, ...]) -> tuple[Graph, np.ndarray]:
    subgraph = graph.subgraph(np.array(rows))
    return subgraph, layout.layout(subgraph)
