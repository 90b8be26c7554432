"""Scenes of a part of a dataset: a gallery of a set's graphs, a large graph's overview, or a neighbourhood."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gnnviz.analysis import coarsening, layout, subgraphs
from gnnviz.analysis.coarsening import Groups
from gnnviz.caching import cached
from gnnviz.figures import portions, scenes
from gnnviz.figures.edges import EdgeStyle, edge_style
from gnnviz.figures.types import Fill, GraphScene, NodeFields
from gnnviz.graphs import Dataset, Graph, molecules
from gnnviz.views.edge_filters import kept_ends
from gnnviz.views.selection import example, selected_rows

NEAREST_NODES = 150


def too_large(dataset: Dataset) -> bool:
    """Whether it is one graph with too many nodes to draw."""
    return not dataset.many and coarsening.is_grouped(dataset.graph)


def gallery_size(dataset: Dataset) -> int:
    """How many graphs a gallery has. Molecules need room for their symbols."""
    return 24 if molecules.is_molecular(dataset.graph) else 40


@cached(8)
def gallery(dataset: Dataset, graphs: tuple[int, ...] | None = None) -> tuple[Graph, np.ndarray, np.ndarray]:
    """Some graphs of a set side by side, by default spread over the whole set: their union, its rows and its positions."""
    spread = np.random.default_rng(0).permutation(dataset.num_graphs)[: gallery_size(dataset)]
    rows, positions = layout.gallery(dataset, np.sort(spread) if graphs is None else np.array(graphs))
    return dataset.graph.subgraph(rows), rows, positions


def gallery_scene(
    dataset: Dataset, fill: Fill, graphs: tuple[int, ...] | None = None, style: EdgeStyle | None = None
) -> tuple[GraphScene, np.ndarray]:
    """The scene of a ``gallery``, and its rows. ``fill`` has a row for every node of the set."""
    assert dataset.membership is not None
    graph, rows, positions = gallery(dataset, graphs)
    member = dataset.membership[rows]
    named = [scenes.detail("molecule", molecules.graph_names(dataset, member))] * molecules.from_smiles(dataset)
    details = [
        scenes.detail("graph", member),
        *named,
        *scenes.target_detail(dataset.target and dataset.target.take(member)),
    ]
    fill, style = scenes.fill_rows(fill, rows), style or edge_style(dataset.graph)
    scene = scenes.graph_scene(graph, positions, fill, style=style, details=details, labels=False)
    return scene | {"note": f"Showing {len(np.unique(member))} of {dataset.num_graphs:,} graphs"}, rows


def overview(
    graph: Graph, groups: Groups | None, selection: Sequence[str], fields: NodeFields, style: EdgeStyle | None = None
) -> tuple[GraphScene, np.ndarray]:
    """A large graph's groups, or the selection's neighbourhood, and the row that a click on each point selects.

    Without groups, it shows some neighbourhood.
    """
    nodes = selected_rows(graph, selection).tolist()
    if groups and not nodes:
        edges = kept_ends(graph, style) if style else graph.edges
        groups = coarsening.relinked(groups, edges) if style and style.filters else groups
        return portions.overview_scene(graph, groups, fields, edges.shape[1]), groups.hubs
    shown, rows = around(graph, nodes or [example(graph)], fields, NEAREST_NODES, style)
    return shown | {
        "note": f"{shown['note']}{'. Click beside them for the overview' * bool(groups)}",
        "dims": False,
    }, rows


def around(
    graph: Graph, nodes: Sequence[int], fields: NodeFields, most: int, style: EdgeStyle | None = None
) -> tuple[GraphScene, np.ndarray]:
    """The scene of some nodes' neighbourhood, and its rows."""
    rows = nearest(graph, tuple(dict.fromkeys(nodes)), most)
    note = f"The {len(rows)} nearest of {graph.num_nodes:,} nodes"
    return part(
        graph, rows, fields, note if len(nodes) <= most else f"{most} of the {len(nodes):,} selected nodes", style
    )


@cached(16)
def nearest(graph: Graph, nodes: tuple[int, ...], most: int) -> tuple[int, ...]:
    return tuple(subgraphs.neighbourhood(graph, nodes, most).tolist())


def part(
    graph: Graph, rows: tuple[int, ...], fields: NodeFields, note: str, style: EdgeStyle | None = None
) -> tuple[GraphScene, np.ndarray]:
    """The scene of a few ascending ``rows``, and those as an array."""
    return portions.part_scene(graph, np.array(rows), *_laid_out(graph, rows), fields, note, style=style), np.array(
        rows
    )


@cached(16)
def _laid_out(graph: Graph, rows: tuple[int, ...]) -> tuple[Graph, np.ndarray]:
    subgraph = graph.subgraph(np.array(rows))
    return subgraph, layout.layout(subgraph)
