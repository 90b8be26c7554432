"""A run's weights on its edges, by layer and head."""

from __future__ import annotations

import numpy as np
import streamlit as st

from gnnviz.figures import run_scenes, scenes
from gnnviz.runs import Run
from gnnviz.ui import canvas, state, text, work
from gnnviz.ui.panels import graph_view, run_controls, watching


def has_weights(run: Run) -> bool:
    snapshot = run.snapshot()
    return snapshot.edge_weights(0) is not None if snapshot else run.status.active


def attention_view(run: Run) -> None:
    dataset, first = run.dataset, run.snapshot(0)
    layer, head = 0, -1
    with st.container(horizontal=True, vertical_alignment="center"):
        run_controls.picker()
        if first:
            quiet = {"required": True, "label_visibility": "collapsed"}
            layers = list(range(len(first.layers)))
            layer = state.choice(
                st.segmented_control, "Layer", "layer", layers, format_func=lambda i: f"Layer {i + 1}", **quiet
            )
            if (weights := first.edge_weights(layer)) and (heads := weights[2].shape[1]) > 1:
                names = {-1: "Mean"} | {i: str(i + 1) for i in range(heads)}
                head = state.choice(st.segmented_control, "Head", "head", list(names), format_func=names.get, **quiet)
    positions = None if dataset.many else work.positions(dataset)
    if positions is None and not dataset.many:
        return

    def draw() -> None:
        snapshot = run.snapshot()
        if snapshot and not first:
            st.rerun()
        st.markdown(watching.status_line(run))
        if not snapshot or not (weights := snapshot.edge_weights(layer)):
            return
        kind, edges, values = weights
        values = values.mean(axis=1) if head < 0 else values[:, head]
        if positions is None:
            scene, graph = graph_view.gallery_scene(dataset, graph_view.target_fill(dataset))
            place = np.full(dataset.graph.num_nodes, -1)
            place[graph_view.gallery(dataset)[1]] = np.arange(graph.num_nodes)
            edges, values = place[edges[:, place[edges[0]] >= 0]], values[place[edges[0]] >= 0]
        else:
            scene, graph = scenes.graph_scene(dataset.graph, positions, graph_view.target_fill(dataset)), dataset.graph
        scene = scenes.with_edge_weights(scene, edges, values / max(1, values.max(initial=0)))
        canvas.show_nodes(scene, graph.ids, "attention", canvas.tall(205))
        text.caption(run_scenes.WEIGHT_MEANINGS[kind], "Click a node to see only what it receives.")

    watching.watch(run, draw)
