"""Where a dataset's nodes are drawn, whatever its size, and the picture of a graph that many views share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gnnviz.analysis import layout
from gnnviz.analysis.coarsening import Groups
from gnnviz.caching import cached
from gnnviz.figures import portions, scenes
from gnnviz.figures.edges import EdgeStyle
from gnnviz.figures.types import Fill, GraphScene, NodeFields
from gnnviz.graphs import Dataset, Target, molecules
from gnnviz.jobs.work import graphs as graph_jobs
from gnnviz.runs import Store
from gnnviz.views import edge_filters, subgraphs
from gnnviz.views.board import Canvas, Element, Progress
from gnnviz.views.selection import node_canvas, selected_rows
from gnnviz.views.view import Context

_NEAREST_NODES = 70
_OPENED_GRAPHS = 12

instant_positions = cached(16)(lambda dataset: layout.layout(dataset.graph))
_subgraph = cached(1)(lambda graph, rows: graph.subgraph(np.array(rows)))


def is_instant(dataset: Dataset) -> bool:
    """Whether its positions need no job."""
    return dataset.graph.positions is not None or dataset.graph.num_nodes <= layout.INSTANT_NODES


def target_fill(dataset: Dataset, target: Target | None = None) -> Fill:
    """Each node in the colour of its own label, or of its graph's, or else of its kind. By default of the dataset's target."""
    if (target := target or dataset.target) is None:
        return scenes.kind_fill(dataset.graph)
    fill = scenes.target_fill(target, len(target.values))
    return fill if dataset.membership is None else scenes.fill_rows(fill, dataset.membership)


@dataclass(frozen=True)
class Layout:
    """Positions for a graph that is drawn whole, groups for one that is too large, and neither for a set of graphs."""

    dataset: Dataset
    positions: np.ndarray | None = None  # so far, if it isn't ``ready``
    groups: Groups | None = None
    progress: Sequence[Progress] = ()  # of the job that makes either
    ready: bool = True  # a graph that is too large can be shown without its groups
    rows: np.ndarray | None = None  # if the ``positions`` are those of an excerpt

    def excerpt(self, fields: NodeFields) -> tuple[GraphScene, np.ndarray]:
        """The scene of the excerpt, and its rows. ``fields`` have a row for every node."""
        assert self.rows is not None and self.positions is not None
        graph, rows = self.dataset.graph, self.rows
        note = f"Showing {len(rows):,} of {graph.num_nodes:,} nodes" * (len(rows) < graph.num_nodes)
        part = _subgraph(graph, tuple(rows.tolist()))
        return portions.part_scene(graph, rows, part, self.positions, fields, note, scenes.STILL_EDGES), rows

    def unfolding(self, name: str, fill: Fill, height: str) -> list[Element]:
        """What stands in for the picture until it is ``ready``."""
        if self.positions is None:
            return [*self.progress]
        scene = scenes.graph_scene(self.dataset.graph, self.positions, fill, most_edges=scenes.LIVE_EDGES, moving=True)
        return [Canvas(name, scene, height), *self.progress]

    def scene(self, fill: Fill, selection: Sequence[str], *, opened: bool = False) -> tuple[GraphScene, np.ndarray]:
        """The scene, and the rows of its nodes. ``fill`` has a row for every node.

        Of a set it shows a gallery, or the graphs of the selection if the gallery lacks them or they are to be
        ``opened``. Of a graph that is too large, a point of the overview has the row of a node.
        """
        dataset = self.dataset
        if self.rows is not None:
            return self.excerpt({"fill": fill})
        if subgraphs.too_large(dataset):
            return subgraphs.overview(dataset.graph, self.groups, selection, {"fill": fill})
        if dataset.membership is None:
            assert self.positions is not None
            scene = scenes.graph_scene(dataset.graph, self.positions, fill, most_edges=scenes.LIVE_EDGES)
            return scene, np.arange(dataset.graph.num_nodes)
        chosen, graphs = selected_rows(dataset.graph, selection), None
        if len(chosen) and (opened or not np.isin(chosen, subgraphs.gallery(dataset, None)[1]).all()):
            graphs = tuple(np.unique(dataset.membership[chosen])[:_OPENED_GRAPHS].tolist())
        scene, rows = subgraphs.gallery_scene(dataset, fill, graphs)
        if graphs and len(graphs) == 1:
            name = molecules.graph_names(dataset, np.array(graphs))[0]
            scene["note"] = name if molecules.from_smiles(dataset) else f"Graph {graphs[0]} of the set"
        return scene, rows


def lay_out(context: Context, dataset: Dataset) -> Layout:
    if dataset.many:
        return Layout(dataset)
    if context.excerpt:
        return Layout(dataset, context.excerpt.positions, rows=context.excerpt.rows)
    if subgraphs.too_large(dataset):
        grouped = context.ask(graph_jobs.groups(Store().keep(dataset)))
        if grouped.result:
            return Layout(dataset, groups=grouped.result)
        return Layout(dataset, progress=[Progress(grouped, "Make the overview")])
    if is_instant(dataset):
        return Layout(dataset, instant_positions(dataset))
    answer = context.ask(graph_jobs.layout(Store().keep(dataset)))
    if answer.result is not None:
        return Layout(dataset, answer.result)
    so_far = answer.partial["positions"] if answer.partial else None
    return Layout(dataset, so_far, progress=[Progress(answer, "Lay out the graph")], ready=False)


def graph_picture(
    context: Context,
    name: str,
    fill: Fill,
    selection: Sequence[str],
    height: str,
    more: NodeFields | None = None,
    style: EdgeStyle | None = None,
) -> list[Element]:
    """The context's graph in these colours, with ``more`` fields of its scene. A large one is seen to unfold."""
    dataset, graph, more = context.dataset, context.dataset.graph, more or {}
    placed = lay_out(context, dataset)
    height = f"calc({height} - 50px)" if placed.progress else height
    if not placed.ready:
        return placed.unfolding(f"{name}-unfolding", fill, height)
    columns = [
        scenes.detail(label, values) for label, values in list(graph.columns.items())[:4] if label != fill.get("title")
    ]
    if dataset.many:
        scene, rows = subgraphs.gallery_scene(dataset, fill, style=style)
        scene, ids = _with_more(scene, scenes.fill_rows(more, rows)), graph.ids[rows]
    elif placed.positions is None:
        fields: NodeFields = {"fill": fill, "details": columns, **more}
        scene, rows = subgraphs.overview(graph, placed.groups, selection, fields, style)
        ids = graph.ids[rows]
    else:
        scene = _with_more(scenes.graph_scene(graph, placed.positions, fill, style=style, details=columns), more)
        ids = graph.ids
    if style and style.filters:
        scene = scene | {"note": ". ".join(filter(None, [edge_filters.described(graph, style), scene.get("note")]))}
    return [*placed.progress, node_canvas(name, scene, ids, selection, height)]


def _with_more(scene: GraphScene, more: NodeFields) -> GraphScene:
    """With these fields, and their note after its own."""
    note = ". ".join(filter(None, [scene["note"], more.get("note")]))
    return scenes.with_fields(scene, more) | {"note": note or None}


def surroundings(context: Context, fill: Fill, nodes: Sequence[int]) -> tuple[GraphScene, np.ndarray]:
    """A scene around some nodes, and its rows: a small graph whole, or the nodes' own graphs, or their neighbourhood."""
    dataset, graph = context.dataset, context.dataset.graph
    if dataset.many or graph.num_nodes <= layout.INSTANT_NODES:
        return lay_out(context, dataset).scene(fill, graph.ids[list(nodes)].tolist(), opened=True)
    return subgraphs.around(graph, nodes, {"fill": fill}, _NEAREST_NODES)
