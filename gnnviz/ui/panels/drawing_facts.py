"""The numbers and the lowest eigenvalues of a drawing, which follow each edit."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import streamlit as st
from scipy.sparse.csgraph import connected_components

from gnnviz import spectral
from gnnviz.errors import GraphError
from gnnviz.figures import drawings
from gnnviz.graphs import Graph
from gnnviz.graphs.drafts import Draft
from gnnviz.jobs.work import own_graphs
from gnnviz.runs import Store
from gnnviz.ui import canvas, text, work
from gnnviz.ui.panels import editor, graph_facts

_INSTANT_NODES = 400
_ABOVE_ZERO = 6  # eigenvalues shown beyond the zeros


@lru_cache(maxsize=8)
def _lowest(graph: Graph, count: int) -> np.ndarray:
    return spectral.spectrum(graph, lowest=count).eigenvalues


def facts(draft: Draft) -> None:
    if not draft.drawing.nodes:
        st.caption("Once there is a node, the graph's numbers and its spectrum appear here, and follow every edit.")
        return
    graph = draft.dataset.graph
    with st.container(key="drawing-spectrum"):
        try:
            _spectrum(graph)
        except GraphError as error:
            text.info(error)
    graph_facts.key_numbers(draft.dataset)
    if kept := len(draft.drawing.kept_features):
        st.caption(f"The graph's own {kept:,} features are kept, but are too many to edit. A new node has zeros.")


def _spectrum(graph: Graph) -> None:
    adjacency, notes = spectral.undirected(graph)
    zeros = connected_components(adjacency)[0]
    count = min(zeros + _ABOVE_ZERO, graph.num_nodes)
    if graph.num_nodes <= _INSTANT_NODES:
        values = _lowest(graph, count)
    else:
        stored = Store().keep(editor.bare(graph))
        found = work.result(own_graphs.lowest_eigenvalues(stored, count), "Solve the spectrum")
        if found is None:
            return
        values = found
    canvas.show(drawings.low_spectrum(values, zeros), "low-spectrum", canvas.tall(165, 0.42))
    text.caption(
        f"The normalised Laplacian has {zeros:,} zero eigenvalue{'s' * (zeros > 1)}: one for each component.",
        f"The next is {values[zeros]:.3g}." if zeros < len(values) else "",
        "An edge of weight 0 joins nothing." if graph.weights is not None and not graph.weights.all() else "",
        *notes,
    )
