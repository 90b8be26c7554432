"""The graph as it is, before any training."""

from __future__ import annotations

import numpy as np
import streamlit as st

from gnnviz.analysis import layout
from gnnviz.caching import cached
from gnnviz.figures import colouring, scenes
from gnnviz.figures.types import Scene
from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.statistics import components, degrees
from gnnviz.ui import canvas, state, work
from gnnviz.ui.panels import exploring

GALLERY_GRAPHS = 40


def color_choice(dataset: Dataset) -> Scene:
    """Offer what the nodes can be coloured by, and return the chosen fill."""
    graph = dataset.graph
    options = [("target", dataset.target.name)] if dataset.target else []
    options += [("graph", name) for name in (["degree"] if exploring.needed(dataset) else ["degree", "component"])]
    options += [("column", name) for name in graph.columns]
    kind, name = state.choice(
        st.selectbox,
        "Colour by",
        "graph-colour",
        options,
        format_func=lambda option: f"Colour: {option[1]}",
        label_visibility="collapsed",
        width=210,
    )
    if kind == "target":
        return target_fill(dataset)
    if kind == "column":
        return colouring.column_fill(graph, name)
    if name == "degree":
        return scenes.value_fill("degree", degrees(graph))
    component = components(graph)
    rank = np.argsort(np.argsort(-np.bincount(component), kind="stable"))[component]
    names = [f"{place + 1}" for place in range(min(rank.max() + 1, 10))]
    return scenes.class_fill("component, largest first", names, np.where(rank < 10, rank, -1), "smaller")


def target_fill(dataset: Dataset) -> Scene:
    """Each node in the colour of its own label, or of its graph's."""
    if dataset.membership is None or dataset.target is None:
        return scenes.target_fill(dataset.target, dataset.graph.num_nodes)
    return scenes.fill_rows(scenes.target_fill(dataset.target, dataset.num_graphs), dataset.membership)


@cached(8)
def gallery(dataset: Dataset, graphs: tuple[int, ...] | None = None) -> tuple[Graph, np.ndarray, np.ndarray]:
    """Some graphs of a set side by side, by default spread over the whole set: their union, its rows and its positions."""
    spread = np.random.default_rng(0).permutation(dataset.num_graphs)[:GALLERY_GRAPHS]
    rows, positions = layout.gallery(dataset, np.sort(spread) if graphs is None else np.array(graphs))
    return dataset.graph.subgraph(rows), rows, positions


def gallery_scene(
    dataset: Dataset, fill: Scene, graphs: tuple[int, ...] | None = None, **more: object
) -> tuple[Scene, Graph]:
    """``fill`` has a row for every node of the set."""
    assert dataset.membership is not None
    graph, rows, positions = gallery(dataset, graphs)
    member = dataset.membership[rows]
    details = [scenes.detail("graph", member), *scenes.target_detail(dataset.target and dataset.target.take(member))]
    scene = scenes.graph_scene(graph, positions, scenes.fill_rows(fill, rows), details=details, labels=False) | more
    return scene | {"note": f"Showing {len(np.unique(member))} of {dataset.num_graphs:,} graphs"}, graph


def draw(dataset: Dataset, fill: Scene, name: str, height: str, **more: object) -> None:
    """The graph in these colours, with ``more`` fields of its scene. A large one is seen to unfold as it is laid out."""
    graph = dataset.graph
    if dataset.many:
        scene, shown = gallery_scene(dataset, fill)
        canvas.show_nodes(scene | more, shown.ids, name, height)
        return

    columns = [
        scenes.detail(label, values) for label, values in list(graph.columns.items())[:4] if label != fill.get("title")
    ]
    if exploring.needed(dataset):
        found = exploring.groups(dataset, name)
        scene, rows = exploring.scene(graph, found, {"fill": fill, "details": columns} | more)
        canvas.show_nodes(scene, graph.ids[rows], name, height if found else f"calc({height} - 50px)")
        return

    def unfolding(positions: np.ndarray) -> None:
        scene = scenes.graph_scene(graph, positions, fill, most_edges=scenes.LIVE_EDGES, moving=True)
        canvas.show(scene, f"{name}-unfolding", f"calc({height} - 50px)")

    if (positions := work.positions(dataset, unfolding, name)) is not None:
        canvas.show_nodes(scenes.graph_scene(graph, positions, fill, details=columns) | more, graph.ids, name, height)
