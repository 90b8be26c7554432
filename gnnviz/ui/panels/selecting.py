"""Choosing what to look at in a run: a node by its name, a layer, and a picture of the graph that holds the selection."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from gnnviz.analysis import layout
from gnnviz.caching import while_alive
from gnnviz.figures import scenes
from gnnviz.figures.types import Scene
from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.statistics import degrees
from gnnviz.ui import canvas, state, work
from gnnviz.ui.panels import exploring, graph_view, timeline

_LISTED_NODES = 3000
_NEAREST_NODES = 70
OPENED_GRAPHS = 12


def find(graph: Graph, words: str) -> int | None:
    """The node with this id, or else with this name, or else the first whose name contains the words."""
    if words in graph.index:
        return graph.index[words]
    wanted, names = words.strip().casefold(), [name.casefold() for name in graph.shown_names]
    return names.index(wanted) if wanted in names else next((i for i, name in enumerate(names) if wanted in name), None)


@while_alive
def _listed(graph: Graph) -> dict[str, int]:
    """Rows by label. Of a large graph only the best-connected nodes are listed; any other can still be typed."""
    listed = np.sort(np.argsort(-degrees(graph), kind="stable")[:_LISTED_NODES]).tolist()
    ids, names = graph.ids, graph.shown_names
    return {ids[row] if names[row] == ids[row] else f"{names[row]} ({ids[row]})": row for row in listed}


def node_box(graph: Graph, label: str, key: str, chosen: Callable[[int], None], width: int = 160) -> None:
    """A search box that reports a node's row, and is then empty again."""
    listed = _listed(graph)

    def changed(words: str | None) -> None:
        if words and (row := listed[words] if words in listed else find(graph, words)) is not None:
            chosen(row)
        elif words:
            state.tell(f"No node is called '{words}'. Try a part of its name.")

    state.controlled(
        st.selectbox,
        label,
        key,
        None,
        changed,
        options=list(listed),
        index=None,
        accept_new_options=graph.num_nodes > len(listed),
        filter_mode="contains",
        placeholder=label,
        label_visibility="collapsed",
        icon=":material/search:",
        width=width,
    )


def finder(graph: Graph) -> None:
    node_box(graph, "Find a node", "finder", lambda row: setattr(state.session(), "selection", (graph.ids[row],)))


def layer(name: str, labels: dict[int, str], default: int | None = None) -> int:
    """A remembered choice of layer: buttons while they fit, and a list for a deep network."""
    more: dict[str, Any] = {"format_func": labels.get, "label_visibility": "collapsed"}
    if len(labels) <= 4:
        return state.choice(st.segmented_control, "Layer", name, list(labels), default, required=True, **more)
    return state.choice(st.selectbox, "Layer", name, list(labels), default, width=130, **more)


class Stage:
    """Where a dataset's nodes are drawn. Make it outside any fragment, as a large graph is first laid out by a job."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.explored = dataset, exploring.needed(dataset)
        self.groups = exploring.groups(dataset, "stage") if self.explored else None
        in_part = dataset.many or self.explored
        self.positions = None if in_part else work.positions(dataset, self._unfolding)
        self.ready = in_part or self.positions is not None

    def _unfolding(self, positions: np.ndarray) -> None:
        graph, fill = self.dataset.graph, graph_view.target_fill(self.dataset)
        scene = scenes.graph_scene(graph, positions, fill, most_edges=scenes.LIVE_EDGES, moving=True)
        canvas.show(scene, "unfolding", canvas.tall(timeline.RESERVED))

    def scene(self, fill: Scene, *, opened: bool = False, around: np.ndarray | None = None) -> tuple[Scene, np.ndarray]:
        """The scene, and the rows of its nodes. ``fill`` has a row for every node.

        Of a set it shows a gallery, or the graphs of the selection (or of the nodes ``around``) if the gallery lacks
        them or they are to be ``opened``. Of a graph that is ``explored``, a point of the overview has the row of a node.
        """
        dataset = self.dataset
        if self.explored:
            return exploring.scene(dataset.graph, self.groups, {"fill": fill})
        if dataset.membership is None:
            assert self.positions is not None
            scene = scenes.graph_scene(dataset.graph, self.positions, fill, most_edges=scenes.LIVE_EDGES)
            return scene, np.arange(dataset.graph.num_nodes)
        chosen, graphs = exploring.selected(dataset.graph) if around is None else around, None
        if len(chosen) and (opened or not np.isin(chosen, graph_view.gallery(dataset, None)[1]).all()):
            graphs = tuple(np.unique(dataset.membership[chosen])[:OPENED_GRAPHS].tolist())
        scene = graph_view.gallery_scene(dataset, fill, graphs)[0]
        if graphs and len(graphs) == 1:
            scene["note"] = f"Graph {graphs[0]} of the set"
        return scene, graph_view.gallery(dataset, graphs)[1]


def surroundings(dataset: Dataset, fill: Scene, nodes: Sequence[int]) -> tuple[Scene, np.ndarray]:
    """A scene around some nodes, and its rows: a small graph whole, or the nodes' own graphs, or their neighbourhood."""
    graph = dataset.graph
    if dataset.many or graph.num_nodes <= layout.INSTANT_NODES:
        return Stage(dataset).scene(fill, opened=True, around=np.array(nodes))
    return exploring.around(graph, nodes, {"fill": fill}, _NEAREST_NODES)
